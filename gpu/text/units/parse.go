package units

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A Base says what a bare letter multiplies by, as the G of "2G" does. Released
// spellings disagree on it, so each place that reads sizes names its own.
type Base float64

// The bases.
const (
	Decimal Base = 1000 // %timeit -bytes, whose result is in GB/s
	Binary  Base = 1024 // the caps on memory
)

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?(?:e\d+)?)\s*(?:([kmgt])(i?))?(b?)$`)

// ParseBytes reads a size such as "4096", "1e9", "512MiB" or "1.5 GB", in either case.
// "GiB" and "Gi" are always powers of 1024, "GB" always of 1000, and "G" of bare.
func ParseBytes(text string, bare Base) (bytes int64, ok bool) {
	m := sizePattern.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return 0, false
	}
	number, letter, base := m[1], m[2], bare
	if m[3] != "" {
		base = Binary
	} else if m[4] != "" {
		base = Decimal
	}
	n, err := strconv.ParseFloat(number, 64)
	if letter != "" {
		n *= math.Pow(float64(base), float64(1+strings.Index("kmgt", letter)))
	}
	return int64(n), err == nil && n < 1<<62
}

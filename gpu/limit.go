package gpu

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A quota caps one kind of memory for the whole process, so that a class can share a card.
type quota struct {
	variable, kind string
	limit          atomic.Int64 // negative for none
	used           atomic.Int64
}

var (
	deviceQuota = &quota{variable: "GPUNB_MAX_DEVICE_MEMORY", kind: "device"}
	pinnedQuota = &quota{variable: "GPUNB_MAX_PINNED_MEMORY", kind: "pinned"}
)

// readLimits reads the caps from the environment, whenever a device is opened.
func readLimits() error {
	for _, q := range []*quota{deviceQuota, pinnedQuota} {
		limit := int64(-1)
		if text := strings.TrimSpace(os.Getenv(q.variable)); text != "" {
			var ok bool
			if limit, ok = parseBytes(text); !ok {
				return fmt.Errorf("%s is %q; give a size such as 512MiB or 2GiB", q.variable, text)
			}
		}
		q.limit.Store(limit)
	}
	return nil
}

func (q *quota) take(bytes int64) bool {
	for {
		used := q.used.Load()
		if limit := q.limit.Load(); limit >= 0 && used+bytes > limit {
			return false
		}
		if q.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

func (q *quota) give(bytes int64) { q.used.Add(-bytes) }

// exceeded returns an error if the cap is what refuses so many bytes.
func (q *quota) exceeded(op string, bytes int64, advice string) *Error {
	limit, used := q.limit.Load(), q.used.Load()
	if limit < 0 || used+bytes <= limit {
		return nil
	}
	return newError(op, driver.OutOfMemory, "out of %s memory: %s are needed, %s are in use, and %s allows %s. %s",
		q.kind, formatBytes(bytes), formatBytes(used), q.variable, formatBytes(limit), advice)
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?(b?)$`)

// parseBytes reads "1048576", "512MiB", "1.5 GB" or "2G". Only KB, MB, GB and TB are powers of 1000.
func parseBytes(text string) (int64, bool) {
	m := sizePattern.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return 0, false
	}
	n, err := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		base := 1024.0
		if m[3] == "" && m[4] != "" {
			base = 1000
		}
		n *= math.Pow(base, float64(1+strings.Index("kmgt", m[2])))
	}
	if err != nil || n >= 1<<62 {
		return 0, false
	}
	return int64(n), true
}

func formatBytes(bytes int64) string {
	n, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	for ; n >= 1024; units = units[1:] {
		n /= 1024
	}
	return strconv.FormatFloat(math.Round(n*10)/10, 'f', -1, 64) + " " + units[0]
}

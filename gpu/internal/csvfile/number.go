package csvfile

import (
	"errors"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxCell is longer than any number that a program writes.
const maxCell = 400

// written matches a number's whole part, fraction and exponent, by its decimal mark. Thousands
// may be grouped in threes, or as in India.
var written = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d*))?([eE][-+]?\d+)?$`),
	',': regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(?:,(\d*))?([eE][-+]?\d+)?$`),
}

// plain returns a cell's number as strconv reads it, or "" if it is none with that decimal mark.
func plain(cell string, mark byte) string {
	if len(cell) > maxCell {
		return ""
	}
	if at, simple := isSimple(cell, mark); simple && (at < 0 || mark == '.') {
		return cell
	} else if simple {
		return cell[:at] + "." + cell[at+1:]
	}
	cell = strings.ReplaceAll(cell, "−", "-")
	sign := ""
	if cell = withoutCurrency(cell); len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' { // as accountants write
		sign, cell = "-", cell[1:len(cell)-1]
	} else if strings.HasPrefix(cell, "-") || strings.HasPrefix(cell, "+") {
		sign, cell = cell[:1], cell[1:]
	}
	switch cell = withoutCurrency(cell); strings.ToLower(cell) {
	case "nan":
		return "NaN"
	case "inf", "infinity":
		return sign + "Inf"
	}
	if !strings.ContainsAny(cell, "0123456789") {
		return ""
	}
	m := written[mark].FindStringSubmatch(cell)
	if m == nil || m[1]+m[2] == "" {
		return ""
	}
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, m[1])
	if m[2] != "" {
		digits += "." + m[2]
	}
	return sign + digits + m[3]
}

// isSimple is the quick way for a number with no grouping or symbols. It returns where its mark is, or -1.
func isSimple(cell string, mark byte) (at int, simple bool) {
	at = -1
	for i := range len(cell) {
		switch c := cell[i]; {
		case '0' <= c && c <= '9':
			simple = true
		case c == '-' && i == 0:
		case c == mark && at < 0:
			at = i
		case (c == 'e' || c == 'E') && simple:
			_, err := strconv.Atoi(cell[i+1:])
			return at, err == nil
		default:
			return at, false
		}
	}
	return at, simple
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func withoutCurrency(cell string) string {
	return strings.TrimSpace(strings.TrimFunc(cell, isCurrency))
}

func isNumber(cell string) bool { return plain(cell, '.') != "" || plain(cell, ',') != "" }

// markOf returns the only decimal mark with which a cell is a number, or else whether the mark changes its value.
func markOf(cell string) (mark byte, ambiguous bool) {
	if !strings.ContainsAny(cell, ".,") {
		return 0, false
	}
	switch point, comma := plain(cell, '.'), plain(cell, ','); {
	case point != "" && comma == "":
		return '.', false
	case point == "" && comma != "":
		return ',', false
	default:
		return 0, point != comma
	}
}

var missing = []string{"", "na", "n/a", "#n/a", "<na>", "n.a.", "null", "none", "nil", `\n`, "missing", "-", "--", "–", "—", "?", "."}

func isMissing(cell string) bool { return slices.Contains(missing, strings.ToLower(cell)) }

var (
	errRange    = errors.New("is out of range")
	errFraction = errors.New("is not a whole number")
)

// set stores a result of plain, unless that would change its value by more than a float's rounding.
func set(v reflect.Value, number string) error {
	if v.CanFloat() {
		f, err := strconv.ParseFloat(number, v.Type().Bits())
		if v.SetFloat(f); err != nil {
			return errRange
		}
		return nil
	}
	number = strings.TrimPrefix(number, "+")
	if strings.ContainsAny(number, ".eEIN") {
		f, _ := strconv.ParseFloat(number, 64)
		if math.Abs(f) > 0x1p65 {
			return errRange
		}
		if math.Abs(f) < 1 { // its exponent may be too long to work out
			number, _, _ = strings.Cut(strings.ToLower(number), "e")
		}
		exact, ok := new(big.Rat).SetString(number)
		if !ok || !exact.IsInt() || math.Abs(f) < 1 && exact.Sign() != 0 {
			return errFraction
		}
		number = exact.RatString()
	}
	var err error
	if v.CanInt() {
		var n int64
		n, err = strconv.ParseInt(number, 10, v.Type().Bits())
		v.SetInt(n)
	} else if strings.Trim(number, "-0") != "" {
		var n uint64
		n, err = strconv.ParseUint(number, 10, v.Type().Bits())
		v.SetUint(n)
	}
	if err != nil {
		return errRange
	}
	return nil
}

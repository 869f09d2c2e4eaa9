// Package units spells and reads numbers, sizes, times and rates, so that a chart, an error
// and a magic all write "16 MiB" and "20.5 µs" alike.
//
// It is exported only because gpunb's kernel lives outside gpu/.
package units

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Number spells v with three significant digits, or all of its whole ones.
func Number(v float64) string { return Digits(v, 3) }

// Digits spells v with n significant digits, or all of its whole ones, and no zeros after the last.
func Digits(v float64, n int) string {
	a := math.Abs(v)
	if a == 0 {
		return "0"
	}
	if !(a >= 1e-5 && a < 1e12) {
		return strconv.FormatFloat(v, 'g', n, 64)
	}
	s := strconv.FormatFloat(v, 'f', max(0, n-1-int(math.Floor(math.Log10(a)))), 64)
	if strings.Contains(s, ".") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

// TimeUnit returns the unit that suits a time in seconds, and that unit's length.
func TimeUnit(seconds float64) (name string, length float64) {
	switch a := math.Abs(seconds) * 1.0005; { // 999.7 µs is spelt 1 ms
	case a >= 1 || a == 0:
		return "s", 1
	case a >= 1e-3:
		return "ms", 1e-3
	case a >= 1e-6:
		return "µs", 1e-6
	}
	return "ns", 1e-9
}

// ByteUnit returns the unit that suits a size, and the bytes in that unit.
func ByteUnit(bytes float64) (name string, size float64) {
	names := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for size = 1; len(names) > 1 && math.Abs(bytes) >= 1023.5*size; size *= 1024 {
		names = names[1:]
	}
	return names[0], size
}

// Seconds spells a time such as "20.5 µs".
func Seconds(s float64) string {
	name, length := TimeUnit(s)
	return Number(s/length) + " " + name
}

// Duration spells a time such as "20.5 µs", or "1m30s".
func Duration(d time.Duration) string {
	if d >= time.Minute {
		return d.Round(time.Second).String()
	}
	return Seconds(d.Seconds())
}

// Bytes spells a size such as "16 MiB".
func Bytes[N int | int64 | float64](n N) string {
	name, size := ByteUnit(float64(n))
	return Number(float64(n)/size) + " " + name
}

// Rate spells a bandwidth such as "25.1 GB/s". It keeps to one unit, so that rates can be compared at a glance.
func Rate(bytesPerSecond float64) string { return Number(bytesPerSecond/1e9) + " GB/s" }

// Count spells a whole number with commas, such as "100,000".
func Count(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Package stats sums up repeated readings of a card.
package stats

import (
	"cmp"
	"slices"
)

// Median returns the middle value, which is the higher of two, or ifNone. It sorts values.
// Unlike the median that package bench reports, it is always one of the readings.
func Median[T cmp.Ordered](values []T, ifNone T) T {
	if len(values) == 0 {
		return ifNone
	}
	slices.Sort(values)
	return values[len(values)/2]
}

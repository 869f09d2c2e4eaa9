package memory

import "github.com/gpunb/gpunb/gpu/internal/record"

// strided reports whether an access leaves holes between its rows.
func strided(a *record.Access) bool { return a.Rows > 1 && a.Pitch > a.Bytes }

// end returns the offset just past an access's last byte.
func end(a *record.Access) uint64 {
	if a.Rows > 1 {
		return a.Offset + (a.Rows-1)*a.Pitch + a.Bytes
	}
	return a.Offset + a.Bytes
}

// Covers reports whether a holds every byte of b.
func Covers(a, b *record.Access) bool {
	return a.Buffer == b.Buffer && !strided(a) && a.Offset <= b.Offset && end(b) <= end(a)
}

// maxRows bounds the work of comparing two 2-D copies of different pitches.
const maxRows = 1 << 14

// Overlap reports whether two accesses share a byte.
func Overlap(a, b *record.Access) bool {
	if a.Buffer != b.Buffer || a.Bytes == 0 || b.Bytes == 0 {
		return false
	}
	switch {
	case !strided(a):
		return touches(b, a.Offset, end(a))
	case !strided(b):
		return touches(a, b.Offset, end(b))
	case a.Pitch == b.Pitch: // rows that meet anywhere also meet at one of the first rows
		return touches(b, a.Offset, a.Offset+a.Bytes) || touches(a, b.Offset, b.Offset+b.Bytes)
	}
	if a.Rows > b.Rows {
		a, b = b, a
	}
	for row := range min(a.Rows, maxRows) {
		if lo := a.Offset + row*a.Pitch; touches(b, lo, lo+a.Bytes) {
			return true
		}
	}
	return false
}

// touches reports whether a holds a byte from lo up to hi.
func touches(a *record.Access, lo, hi uint64) bool {
	if hi <= a.Offset || end(a) <= lo {
		return false
	}
	if !strided(a) || lo <= a.Offset {
		return true
	}
	into := (lo - a.Offset) % a.Pitch
	return into < a.Bytes || lo-into+a.Pitch < hi
}

package machine

import (
	"unicode/utf8"
)

// StringIndex is dst = x[i], for a string x.
func StringIndex(dst, x, index Reg) Step {
	return func(f *Frame) { *at[byte](f, dst) = (*at[string](f, x))[*at[int](f, index)] }
}

// Substring is dst = x[bounds], for a string x.
func Substring(dst, x Reg, b Bounds) Step {
	return func(f *Frame) {
		s := *at[string](f, x)
		*at[string](f, dst) = s[f.intOr(b.Low, 0):f.intOr(b.High, len(s))]
	}
}

// ToString converts a slice of bytes or of runes.
func ToString[T []byte | []rune](dst, x Reg) Step {
	return func(f *Frame) { *at[string](f, dst) = string(*at[T](f, x)) }
}

// FromString converts to a slice of bytes or of runes.
func FromString[T []byte | []rune](dst, x Reg) Step {
	return func(f *Frame) { *at[T](f, dst) = T(*at[string](f, x)) }
}

// RuneToString converts an int.
func RuneToString(dst, x Reg) Step {
	return func(f *Frame) {
		r := *at[int](f, x)
		if uint(r) > utf8.MaxRune {
			r = utf8.RuneError
		}
		*at[string](f, dst) = string(rune(r))
	}
}

type stringCursor struct {
	text string
	next int
}

// RangeString starts a range over a string. The cursor is a pointer register.
func RangeString(cursor, x Reg) Step {
	return func(f *Frame) { *at[*stringCursor](f, cursor) = &stringCursor{text: *at[string](f, x)} }
}

// NextRune advances a range over a string. Index and value may be None.
func NextRune(ok, index, value, cursor Reg) Step {
	return func(f *Frame) {
		c := *at[*stringCursor](f, cursor)
		r, size := utf8.DecodeRuneInString(c.text[c.next:])
		*at[bool](f, ok) = size > 0
		if index != None {
			*at[int](f, index) = c.next
		}
		if value != None {
			*at[rune](f, value) = r
		}
		c.next += size
	}
}

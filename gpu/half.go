package gpu

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/x448/float16"
)

// Half is a 16-bit float of IEEE 754, as CUDA's __half: about 3 digits, up to 65504.
// Make one with [NewHalf], and calculate with its Float32. It prints as its value.
//
// It is a struct, so that no constant, conversion or sum can mistake its bits for
// its value. But == compares the bits, which differ for 0 and -0.
type Half struct{ half uint16 }

// BFloat16 is the upper half of a float32, as CUDA's __nv_bfloat16: about 2 digits,
// over nearly the same range. Make one with [NewBFloat16], and use it like a [Half].
type BFloat16 struct{ bfloat uint16 }

// NewHalf returns the Half nearest to f, as __float2half does: an infinity from 65520 up.
func NewHalf(f float32) Half { return Half{float16.Fromfloat32(f).Bits()} }

// NewBFloat16 returns the BFloat16 nearest to f, as __float2bfloat16 does.
func NewBFloat16(f float32) BFloat16 {
	bits := math.Float32bits(f)
	if f != f {
		return BFloat16{uint16(bits>>16) | 0x40} // rounding could carry a NaN into an infinity
	}
	return BFloat16{uint16((bits + 0x7fff + bits>>16&1) >> 16)}
}

// Float32 returns the value, exactly.
func (h Half) Float32() float32 { return float16.Frombits(h.half).Float32() }

// Float32 returns the value, exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b.bfloat) << 16) }

// Format prints the value as a float32, with any of its verbs.
func (h Half) Format(s fmt.State, verb rune) { formatFloat(s, verb, h.Float32()) }

// Format prints the value as a float32, with any of its verbs.
func (b BFloat16) Format(s fmt.State, verb rune) { formatFloat(s, verb, b.Float32()) }

// MarshalJSON writes the value as a float32 would be written.
func (h Half) MarshalJSON() ([]byte, error) { return json.Marshal(h.Float32()) }

// MarshalJSON writes the value as a float32 would be written.
func (b BFloat16) MarshalJSON() ([]byte, error) { return json.Marshal(b.Float32()) }

// UnmarshalJSON reads a number, and rounds it as [NewHalf] does.
func (h *Half) UnmarshalJSON(text []byte) error {
	f := h.Float32()
	err := json.Unmarshal(text, &f)
	*h = NewHalf(f)
	return err
}

// UnmarshalJSON reads a number, and rounds it as [NewBFloat16] does.
func (b *BFloat16) UnmarshalJSON(text []byte) error {
	f := b.Float32()
	err := json.Unmarshal(text, &f)
	*b = NewBFloat16(f)
	return err
}

func formatFloat(s fmt.State, verb rune, f float32) { fmt.Fprintf(s, fmt.FormatString(s, verb), f) }

var halfType, bfloatType = reflect.TypeFor[Half](), reflect.TypeFor[BFloat16]()

// isShort reports whether t is one of the two 16-bit floats.
func isShort(t reflect.Type) bool { return t == halfType || t == bfloatType }

// shortValue returns the value of a 16-bit float of type t.
func shortValue(t reflect.Type, bits uint16) float64 {
	if t == halfType {
		return float64(Half{bits}.Float32())
	}
	return float64(BFloat16{bits}.Float32())
}

// shortBits returns the 16-bit float of type t that is nearest to f.
func shortBits(t reflect.Type, f float64) uint16 {
	// Rounding twice could make a tie of what was none. Of the two float32s around f, the odd one cannot.
	single := float32(f)
	if float64(single) != f && math.Float32bits(single)&1 == 0 && f == f {
		single = math.Nextafter32(single, float32(math.Copysign(math.Inf(1), f-float64(single))))
	}
	if t == halfType {
		return NewHalf(single).half
	}
	return NewBFloat16(single).bfloat
}

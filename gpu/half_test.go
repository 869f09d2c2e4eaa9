package gpu

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Every value is kept, every tie goes to the even neighbour, and a float64 next to a tie is no tie.
func TestShortFloatsRoundToNearest(t *testing.T) {
	for typ, infinity := range map[reflect.Type]uint16{halfType: 0x7c00, bfloatType: 0x7f80} {
		for bits := range infinity - 1 {
			low, high := shortValue(typ, bits), shortValue(typ, bits+1)
			tie := (low + high) / 2
			for f, want := range map[float64]uint16{low: bits, math.Nextafter(tie, 0): bits, tie: bits + bits&1, math.Nextafter(tie, high): bits + 1} {
				if got, negative := shortBits(typ, f), shortBits(typ, -f); got != want || negative != want|0x8000 {
					t.Fatalf("%v of ±%v is %#x and %#x, want %#x", typ, f, got, negative, want)
				}
			}
		}
		if shortBits(typ, 1e300) != infinity || shortBits(typ, math.Inf(1)) != infinity || !math.IsNaN(shortValue(typ, shortBits(typ, math.NaN()))) {
			t.Errorf("%v loses an infinity or a NaN", typ)
		}
	}
	if b := NewBFloat16(math.Float32frombits(0x7fffffff)).Float32(); b == b {
		t.Errorf("a NaN became %v", b)
	}
	if got := fmt.Sprintf("%v %5.2f %v", NewHalf(1.5), NewBFloat16(3.14159), []Half{NewHalf(-65504), NewHalf(1e6)}); got != "1.5  3.14 [-65504 +Inf]" {
		t.Errorf("they print as %s", got)
	}
}

func TestHostDataOfShortFloats(t *testing.T) {
	const n = 200_000
	halves, brains, floats := make([]Half, n), make([]BFloat16, n), make([]float32, n)
	Random(halves, 3)
	Random(brains, 3)
	Random(floats, 3)
	for step, got := range map[float64][]float32{0x1p-11: Convert[float32](halves), 0x1p-8: Convert[float32](brains)} {
		if diff := MaxDiff(got, floats); diff >= step || slices.Max(got) != float32(1-step) {
			t.Errorf("with steps of %v, they are %v from the floats and reach %v", step, diff, slices.Max(got))
		}
	}
	Iota(halves[:3])
	if diff := MaxDiff(halves[:3], Convert[Half]([]float64{0, 1, 4.5})); diff != 2.5 {
		t.Errorf("MaxDiff is %v", diff)
	}
	if diff := MaxDiff(brains[:1], Convert[BFloat16]([]float64{math.NaN()})); !math.IsInf(diff, 1) {
		t.Errorf("MaxDiff with a NaN is %v", diff)
	}
}

func converted[To, From Number | Half | BFloat16](xs ...From) (text string) {
	if err := Try(func() { text = fmt.Sprint(Convert[To](xs)) }); err != nil {
		return err.Error()
	}
	return text
}

func TestConvert(t *testing.T) {
	for _, c := range [][2]string{
		{converted[Half](0.1, -2, 1e-10, math.Inf(1), 65519), "[0.099975586 -2 0 +Inf 65504]"},
		{converted[BFloat16](NewHalf(257)), "[256]"},
		{converted[float32, uint8](0, 255), "[0 255]"},
		{converted[int32, int64](math.MinInt32, math.MaxInt32), "[-2147483648 2147483647]"},
		{converted[uint64, int64](math.MaxInt64), "[9223372036854775807]"},
		{converted[int8](-128.0, 127), "[-128 127]"},
		{converted[Half, int](), "[]"},
		{converted[Half](1, 65520), "element 1 is 65520, which a gpu.Half cannot hold"},
		{converted[float32](1e39), "cannot hold"},
		{converted[int32](math.MaxInt32 + 1), "cannot hold"},
		{converted[int64](0x1p63), "cannot hold"},
		{converted[int64, uint64](1 << 63), "cannot hold"},
		{converted[uint8](-1), "cannot hold"},
		{converted[uint8](0.5), "cannot hold"},
		{converted[int](math.NaN()), "cannot hold"},
		{converted[uint8](append(make([]int, 200_000), 256, 257)...), "element 200000 is 256"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %.200s, want %s", c[0], c[1])
		}
	}
}

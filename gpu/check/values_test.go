package check_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/check"
)

// failure returns the message of the check that fails in f, or "".
func failure(f func()) (message string) {
	defer func() {
		if r := recover(); r != nil {
			message = r.(*check.Failure).Error()
		}
	}()
	f()
	return ""
}

func TestEqual(t *testing.T) {
	type point struct{ X, Y int }
	for _, c := range []struct {
		got, want any
		message   string
	}{
		{uint8(3), 3, ""},
		{float32(0.1), 0.1, ""},
		{[]float32{2, 2}, 2, ""},
		{[]int32{1, 2}, [2]float64{1, 2}, ""},
		{[]point{{1, 2}}, []point{{1, 2}}, ""},
		{[]any{1, "a"}, []any{1.0, "a"}, ""},
		{(*point)(nil), nil, ""},
		{[]gpu.Half{gpu.NewHalf(0.1)}, 0.1, ""},
		{gpu.NewBFloat16(0.1), float32(0.1), ""},
		{gpu.NewHalf(2), gpu.NewBFloat16(2), ""},
		{gpu.NewHalf(1), 0x3c00, "got 1, want 15360"},
		{3, 4, "got 3, want 4"},
		{"3", 3, `got "3", want 3`},
		{1, nil, "got 1, want nil"},
		{math.NaN(), math.NaN(), "got NaN, want NaN"},
		{int64(1<<53 + 1), int64(1 << 53), "got 9007199254740993, want 9007199254740992"},
		{uint64(math.MaxUint64), -1, "got 18446744073709551615, want -1"},
		{point{1, 2}, point{2, 1}, "got {X:1 Y:2}, want {X:2 Y:1}"},
		{[]int{1}, []int{1, 2}, "got 1 elements, want 2"},
		{[]int{}, 1, "got no elements, want each to be 1"},
		{[]int{1, 5, 6}, 1, "2 of 3 elements differ; the first is [1]: got 5, want 1"},
	} {
		if got := failure(func() { check.Equal(c.got, c.want) }); got != c.message {
			t.Errorf("Equal(%v, %v): got %q, want %q", c.got, c.want, got, c.message)
		}
	}
}

func TestClose(t *testing.T) {
	for _, c := range []struct {
		got, want any
		tolerance float64
		holds     bool
	}{
		{1e-4, 0, 1e-3, true},
		{[]gpu.Half{gpu.NewHalf(0.1)}, []float32{0.1}, 1e-4, true},
		{gpu.NewBFloat16(0.1), 0.1, 1e-5, false},
		{1000.5, 1000, 1e-3, true},
		{[]float32{1, 2.0001}, []int{1, 2}, 1e-3, true},
		{math.Inf(1), math.Inf(1), 0, true},
		{1002, 1000, 1e-3, false},
		{1, math.Inf(1), 1e-3, false},
		{[]float64{1, math.NaN()}, 1, 1e9, false},
		{1, 1, math.NaN(), false},
		{"1", 1, 1, false},
		{nil, 1, 1, false},
	} {
		if message := failure(func() { check.Close(c.got, c.want, c.tolerance) }); (message == "") != c.holds {
			t.Errorf("Close(%v, %v, %v): got %q", c.got, c.want, c.tolerance, message)
		}
	}
}

func ExampleEqual() {
	defer func() { fmt.Println(recover()) }()
	check.Equal([]float32{2, 2, 0, 0}, 2, "Wait for the download before you read its result.")
	// Output:
	// 2 of 4 elements differ; the first is [2]: got 0, want 2
	// Hint: Wait for the download before you read its result.
}

func ExampleThat() {
	defer func() { fmt.Println(recover()) }()
	chunks := 3
	check.That(1024%chunks == 0, "the chunks don't divide the data")
	// Output: the chunks don't divide the data
}

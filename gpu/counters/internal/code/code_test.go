package code

import (
	"fmt"
	"testing"
)

const sample = `#include <a.h>
namespace ns { struct P { float x; __device__ float twice() const { return 2 * x; } };
template <int N> __global__ void __launch_bounds__(256) k(float *y, const int *at, int n) {
  __shared__ float a[N][N + 1], b[4];
  int t = threadIdx.x, lane = t & 31, odd = t % 2, v = at[t], u = at[0], own[3] = {};
  for (int h = 1; h < n; h *= 2)
    if (t % (2 * h) == 0) y[t] += 1;
    else
      y[t * n] = odd ? 1 : 2;
  do {
    if (lane == 0 && v) break;
  } while (v--);
} }`

const goSample = `
func (p P) twice() float32 { return 2 * p.x }
func k[T any](th simt.Thread, y []T, at []int, n int) {
	a, b := simt.Shared[[4][5]float64](), simt.DynamicShared[T]()
	t, lane, odd := th.Index.X, th.Lane(), th.Global.X%2
	v, u := at[t], at[0]
	var own [3]int16
	more := make([]byte, 7)
	for h := 1; h < n; h *= 2 {
		if k := 2 * h; t%k == 0 {
			y[t] += 1
		}
	}
	for _, e := range y[t:] {
		switch {
		case lane == 0 && v > 0:
			f := func() { for range 3 { simt.AtomicAdd(&y[0], e) } }
		default:
		}
	}
}`

func TestStructure(t *testing.T) {
	for f, want := range map[*File]string{
		Read("In[1]", 2, sample): `2 k true 4 14 [y at n]
7-10 for (int h = 1; h < n; h *= 2) false ""
8-10 if (t % (2 * h) == 0) false "%"
10-10 odd ? false ""
11-13 while (v--) false ""
12-12 if (lane == 0 && v) true ""
a [N N + 1] true 0
b [4] true 16
own [3] false 12
`,
		ReadGo("In[1]", 1, goSample): `2 k true 3 21 [th y at n]
9-13 for h := 1; h < n; h *= 2 false ""
10-12 if k := 2 * h; t%k == 0 false "%"
14-20 for _, e := range y[t:] false ""
16-18 case lane == 0 && v > 0 true ""
17-17 for range 3 false ""
a [4 5] true 160
b [] true 0
own [3] false 6
more [7] false 7
`,
	} {
		fn := f.FunctionAt(6)
		got := fmt.Sprintln(len(f.Functions), fn.Name, fn.Kernel, fn.From, fn.To, fn.ParameterNames())
		for _, b := range fn.Branches {
			got += fmt.Sprintf("%d-%d %v %v %q\n", b.Line, b.To, b.Head, fn.IsLeader(b), fn.Interleaves(b))
		}
		for _, a := range fn.Arrays() {
			got += fmt.Sprintln(a.Array, a.Indexes, a.Shared, a.Bytes())
		}
		if got != want {
			t.Errorf("got:\n%swant:\n%s", got, want)
		}
	}
}

func TestSpread(t *testing.T) {
	inC, inGo := Read("", 1, sample).FunctionAt(5), ReadGo("", 1, goSample).FunctionAt(5)
	for text, want := range map[string]Spread{
		"n + blockIdx.x": Uniform, "u": Uniform, "h % 2": Uniform, "t < h": InOrder, "lane": InOrder, "min(t, n)": InOrder,
		"odd": Scattered, "hash(t)": Scattered, "v > 0": FromData,
	} {
		if e := Read("", 1, "f(){"+text+"}").Functions[0].Body; inC.SpreadOf(e) != want || inGo.SpreadOf(e) != want {
			t.Errorf("%s: got %d, and in Go %d; want %d", text, inC.SpreadOf(e), inGo.SpreadOf(e), want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{sample, goSample, "f(){if(", "f(){do", "(){?", "f(){a b[", "f(){ x = ) ] a[1].", "f(,){for(;;)}}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, fn := range append(Read("", 1, text).Functions, ReadGo("", 1, text).Functions...) {
			for _, b := range fn.Branches {
				if b.Line < fn.From || b.To < b.Line || b.To > fn.To {
					t.Errorf("%s at %d-%d lies outside %d-%d", b.Keyword, b.Line, b.To, fn.From, fn.To)
				}
				_ = fmt.Sprint(b.Head, fn.IsLeader(b), fn.Interleaves(b), fn.StepsBy(b, "x"), fn.On(b.Line).Calls())
			}
			for _, s := range fn.Body.Subscripts() {
				_ = fmt.Sprint(s.Whole, s.Member(), fn.Stretched(s.Index()), fn.SpreadOfPlace(s.Whole), fn.AlongAxis(s.Index(), "x", "y"))
			}
			_ = fmt.Sprint(fn.Arrays(), fn.ParameterNames())
		}
	})
}

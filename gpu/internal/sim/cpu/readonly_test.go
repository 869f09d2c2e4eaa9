package cpu

import (
	"strings"
	"testing"
)

func TestWhichParametersAreOnlyRead(t *testing.T) {
	for want, bodies := range map[bool][]string{
		true: {"", "s += a[i * n + k] * c[k];", "c[i] = a[i];", "float v = a[i];", "c[i] = fmaf(a[i], 2, expf(a[0]));", "if (a[i] > 0) c[i] = -a[i];", "c[a[i]]++;"},
		false: {
			"if (i == n) a[0] = 1;", "a[i] <<= 1;", "c[i] = a[i]++;", "c[0] = ++a[i] + 1;", "*a = 1;", "f(a);", "swap(a[i], c[i]);", "float &r = a[i];",
			"atomicAdd(&a[i], 1);", "atomicAdd(&(a[i]), 1);", "(a[i]) = 1;", "(n ? a[i] : c[i]) = 1;", "float *p = &a[i] + 1;", "\n#define SET a[0] = 1\nSET;",
			"} __global__ void k(float *c, int *a) { a[0] = 1;", "c[i] = a[i] = 2;",
		},
	} {
		for _, body := range bodies {
			if got := readParameters("__global__ void k(float *c, float *__restrict__ a) {"+body+"}", "k<4>", 2); got[1] != want {
				t.Errorf("%q: got %v", body, got)
			}
		}
	}
}

func FuzzReadParameters(f *testing.F) {
	f.Add("void k(int *a) { f(a[0], (a[1]")
	f.Fuzz(func(t *testing.T, text string) {
		if read := readParameters(text, "k", 1); read[0] && !strings.Contains(text, "k") {
			t.Error("a kernel that isn't there only reads")
		}
	})
}

func TestAnExtremeIsKnownByItsText(t *testing.T) {
	for want, lines := range map[string][][2]string{
		"Max": {{"", "if (x[i] > *o) *o = x[i];"}, {"if (i < n && o[0] <= v) {", "o[0] = v;"}, {"", "*o = fmaxf(*o, x[i]);"}, {"if v := x[i]; v > *o {", "*o = v"}},
		"Min": {{"", "if (x[i] < *o) *o = x[i];"}, {"", "o[k] = min(v, o[k]);"}, {"", "o[k] = min(o[k], v) // in Go"}, {"", "if x[i] < o[0] { o[0] = x[i] }"}},
		"":    {{"", "*o += x[i];"}, {"", "if (i < n) *o = x[i];"}, {"*o = max(*o, 1);", "*p = 2;"}, {"", "o[i] = max(o[i + 1], 0);"}, {"", "m = max(m, v); *o = m;"}},
	} {
		for _, l := range lines {
			if got := extremeIn(l[0], l[1], ""); got != want {
				t.Errorf("%q: got %q, want %q", l, got, want)
			}
		}
	}
}

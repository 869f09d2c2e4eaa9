package instrument

import (
	"regexp"
	"strings"
	"testing"
)

var attributeLists = regexp.MustCompile(`__attribute__\(\((.*?)\)\)`)

// outline is brief, with attributes in angle brackets and our namespace left out.
func outline(s string) string {
	return strings.ReplaceAll(attributeLists.ReplaceAllString(brief(s), "<$1>"), "__gpunb::__", "")
}

func TestSides(t *testing.T) {
	const device, host = "<used, retain, flatten, noinline>", "<noinline, noipa>"
	for _, c := range []struct{ name, src, device, host string }{
		{"a kernel", "__global__ void k(int *x) { f(); }",
			device + "void k(int *x) { offer<decltype(x)>(); f(); }", host + "void k(int *x) { return launch<decltype(x)>(x); f(); }"},
		{"a template's prototype", "template <class T> __global__ void k(T); template __global__ void k<int>(int);",
			"template <class T>" + device + "void k(T); template void k<int>(int);", "template <class T>" + host + "void k(T); template void k<int>(int);"},
		{"a constraint", "template <class T> requires (A<T>) __global__ void k() {}",
			"template <class T> requires (A<T>)" + device + "void k() { offer<>(); }", "template <class T> requires (A<T>)" + host + "void k() { return launch<>(); }"},
		{"main without a type", "main() {}", `extern "C" int __gpunb_main() {}`, "int main() {}"},
		{"main for the host", "__host__ int main() {}", `extern "C" int __gpunb_main() {}`, "int main() {}"},
		{"main with its type last", `extern "C" auto main() -> int {}`, `extern "C" auto __gpunb_main() -> int {}`, `extern "C" auto main() -> int {}`},
		{"a device function", "__device__ int f() { g(); }", "int f() { g(); }", "int f() { gpunbDeviceOnly(); g(); }"},
		{"functions for both", "__host__ __device__ int f() {} int g(); __device__ int g() {} struct S { __device__ S() {} };",
			"int f() {} int g(); int g() {} struct S { S() {} };", "int f() {} int g(); int g() {} struct S { S() {} };"},
		{"variables in parentheses", "__device__ int n(4); __constant__ int (*f)(int);",
			"<used, externally_visible> int n(4); <used, externally_visible> int (*f)(int);", "<used, retain> int n(4); <used, retain> int (*f)(int);"},
		{"a system's library", "# 1 \"s\" 1 3\n__host__ __device__ int f();", "# 1 \"s\" 1 3\nint f();", "# 1 \"s\" 1 3\nint f();"},
	} {
		for side, want := range map[Side]string{Device: c.device, Host: c.host} {
			if got, err := Source(c.src, nil, side, false); err != nil || outline(got.Text) != outline(want) {
				t.Errorf("%s:\n got %s, %v\nwant %s", c.name, outline(got.Text), err, outline(want))
			}
		}
	}
}

func TestParametersArePassedOn(t *testing.T) {
	for list, want := range map[string]string{
		"void": "",
		"const float *__restrict__ a, unsigned long n": "a, n",
		"unsigned, long long int, size_t, float *":     "0, 1, 2, 3",
		"struct P p, const ns::T, typename A<T>::is x": "p, 1, x",
		"float a[4][4], float (*b)[4], int[], int (*)": "a, b, 2, 3",
		"float (*f)(int, int), std::array<int, 2> a":   "f, a",
		"int a = f(1, 2), bool b = N < 2, float = 1":   "a, b, 2",
		"[[maybe_unused]] int a, decltype(x) b":        "a, b",
		"A<B<int, 2>> &a, T... rest":                   "a, rest...",
	} {
		got, err := Source("__global__ void k("+list+") {}", nil, Host, false)
		if err != nil || !strings.HasSuffix(strings.ReplaceAll(brief(got.Text), "__gpunb_parameter_", ""), brief(">("+want+");}")) {
			t.Errorf("%s: got %s, %v", list, got.Text, err)
		}
	}
}

func TestLaunches(t *testing.T) {
	for launch, want := range map[string]string{
		"k<<<1, 2>>>(x);":                   "(configure(1, 2), k(x));",
		"k << <1,\n2 >> > ();":              "(configure(1, 2), k());",
		"if (a) ::n::k<(1 > 2)><<<1,2>>>()": "if (a) (configure(1, 2), ::n::k<(1 > 2)>())",
		"a; else p->ks[1]<<<1, n >> 1>>>()": "a; else (configure(1, n >> 1), p->ks[1]())",
		"return (*k)<<<1, N<int>>>>();":     "return (configure(1, N<int>), (*k)());",
		"K f = k; f<<<{1, 1}, 2>>>();":      "K f = k; (configure({1, 1}, 2), f());",
		"operator<<<int>(a, b);":            "operator<<<int>(a, b);",
		"\nf<<<1, 2>>>();":                  ":2: error: f is launched, but it is no kernel",
		"\nk<<<1, 2>>(x);":                  ":2: error: this is no launch",
	} {
		got, err := Source("__global__ void k(); void f() { "+launch+" }", nil, Host, false)
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && outline(got.Text) != brief("void k(); void f() { "+want+" }") {
			t.Errorf("%s: got %s, %v", launch, got.Text, err)
		}
	}
}

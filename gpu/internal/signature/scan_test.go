package signature

import (
	"fmt"
	"strings"
	"testing"
)

var scanned = []struct{ name, src, kernels, symbols string }{
	{"plain", "\n__global__ void a(float *x, int n = 3, int) { if (n) { x[0] = '}'; } }", "a@2(x,n,)", ""},
	{"word order", "static void __global__ __launch_bounds__(256, 2) a(void) {}\nextern \"C\" __global__ void\nb(int x[4]) {}", "a@1() b@3(x)", ""},
	{"declaration only", "__global__ void a(int); __device__ int f(int x) { return x; }", "", ""},
	{"comments and strings", "// __global__ void a() {}\n/* __global__ void b() {} */ const char *s = \"__global__ void c() {\\\"}\", *r = R\"x(\")x\";\n__global__ void d() {}", "d@3()", ""},
	{"directives", "#define K \\\n __global__ void a() {}\n#if 0\n#if 1\n#else\n#endif\n__global__ void b() {}\n#else\n__global__ void c() {}\n#endif", "c@9()", ""},
	{"scopes", `namespace a::b { namespace { extern "C" { __global__ void k() {} } } __constant__ int v; } namespace c = a; __global__ void top() {}`, "a::b::k@1() top@1()", "a::b::v"},
	{"templates", "template <class T, int N = (1 > 0)> __global__ void s(V<T, N> v) {}\ntemplate __global__ void s<V<int>,4>(int);\ntemplate <> __global__ void s<char, 1>(int c) {}", "s<>@1(v) s<V<int>, 4>@2() s<char, 1>@3(c)", ""},
	{"variables", "__constant__ float w[2][N] = {{1, 2}}, bias = f(1 < 2), *p;\n__device__ __align__(16) V<int, 2> v{1};\nextern __device__ int other; extern __shared__ int s[]; struct S { __device__ int f(); };", "", "w bias p v"},
	{"after a struct and an operator", "struct S { int a; }; __device__ bool operator<(S a, S b) { return 1'000; } __device__ S &operator+=(S &a, S b) { return a; } __global__ void k(S s) {}", "k@1(s)", ""},
	{"as Windows saves it", "\ufeff#define K \\\r\n __global__ void a() {}\r\n__global__ void b() {}\r\n", "b@3()", ""},
	{"shifts and nested lists", "template <int N = 1 << 4, class T = A<B<int>>> __global__ void k(A<B<T>> a, int n) { f<<<1, N>>>(uR\"(\"})\"); } __device__ int v;", "k<>@1(a,n)", "v"},
	{"unfinished", "__global__ void k(int a) { if (", "k@1(a)", ""},
}

func TestScan(t *testing.T) {
	for _, test := range scanned {
		kernels, symbols := Scan(test.src)
		var ks, ss []string
		for _, k := range kernels {
			if k.Template {
				k.Name += "<>"
			}
			ks = append(ks, fmt.Sprintf("%s@%d(%s)", k.Name, k.Line, strings.Join(k.Params, ",")))
		}
		for _, s := range symbols {
			ss = append(ss, s.Name)
		}
		if k, s := strings.Join(ks, " "), strings.Join(ss, " "); k != test.kernels || s != test.symbols {
			t.Errorf("%s: got %q and %q, want %q and %q", test.name, k, s, test.kernels, test.symbols)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, test := range scanned {
		f.Add(test.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		kernels, symbols := Scan(src)
		for _, d := range append(kernels, symbols...) {
			if d.Name == "" || d.Line < 1 || d.Line > 1+strings.Count(src, "\n") {
				t.Errorf("%+v", d)
			}
		}
	})
}

package signature

import (
	"regexp"
	"strings"
	"testing"
)

// What stands between « and » is the host's.
var mixed = map[string]string{
	"launches":            `const int N = 4; «float *d;» __global__ void k(int *x) { *x = N; } «void go() { k<<<1, 1>>>(d); }»`,
	"helpers":             `int two() { return 2; } int four() { return 2 * two(); } «int five() { return 5; }» const int n(1); __global__ void k() { four() + n; }`,
	"locals' names":       `«int sum(int *x) { return rand(); }» «int n = rand();» __global__ void k() { int sum, n; }`,
	"types of the host's": `using namespace std; «using namespace std::chrono;» «using C = std::chrono::steady_clock;» «struct T { C::time_point t; };» «T now() {}» __global__ void k() { now(); }`,
	"containers":          `«using std::vector;» «typedef vector<float> V;» «struct A { V v; };» struct B { int b; }; «struct D : B { A a; };» struct E : B {};`,
	"function pointers":   `«typedef void (*Done)(cudaError_t);» typedef void (*Op)(); __global__ void k(Op) {}`,
	"methods":             `struct M { int *e; M() : e{0}, f{1} {} «void get() { cudaMalloc(&e, 4); }» public: «void fill() { rand(); }» int at() {} int f; }; __global__ void k(M m) { m.at(); }`,
	"operators":           `struct V { __device__ V() {} «std::string name();» }; V operator+(V, V) {} «std::string operator+(V, int) {}» «std::string V::name() {}»`,
	"instances":           `template <class T> __global__ void k(T) {} «template <class T> void run(T) { k<<<1, 1>>>(1); }» «template void run<int>(int);»`,
	"scopes":              `extern "C" { __global__ void k() {} «void solve() {}» } namespace cg = groups; namespace n { «dim3 block(16, 16);» }`,
	"macros":              "#define HD __host__ __device__\n#define ONE one()\nint one() {} HD int f() { return ONE; }",
	"PyTorch":             "«#include <torch/extension.h>»\n#include <cmath>\n«torch::Tensor f() {}» «PYBIND11_MODULE(x, m) {}»",
}

var unmarked = strings.NewReplacer("«", "", "»", "")

func TestWithoutHostCode(t *testing.T) {
	for name, marked := range mixed {
		want := regexp.MustCompile(`«.*?»`).ReplaceAllStringFunc(marked, func(s string) string { return strings.Repeat(" ", len(unmarked.Replace(s))) })
		if got := WithoutHostCode(unmarked.Replace(marked)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func FuzzWithoutHostCodeOnlyBlanks(f *testing.F) {
	for _, marked := range mixed {
		f.Add(unmarked.Replace(marked))
	}
	f.Fuzz(func(t *testing.T, src string) {
		got := WithoutHostCode(src)
		for i := range max(len(src), len(got)) {
			if got[i] != src[i] && (got[i] != ' ' || src[i] == '\n') {
				t.Fatalf("byte %d changed in %q", i, got)
			}
		}
	})
}

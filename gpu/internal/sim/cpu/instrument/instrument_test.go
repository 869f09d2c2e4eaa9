package instrument

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	ticks  = regexp.MustCompile(`__gpunb::__tick<(\d+), (\d+), (\d+)>\(\);`)
	labels = regexp.MustCompile(`asm volatile\("__gpunb.*?\)\)\);`)
)

// brief drops spaces and labels, and writes each count as #ops,double,special.
func brief(s string) string {
	return strings.Join(strings.Fields(labels.ReplaceAllString(ticks.ReplaceAllString(s, "#$1,$2,$3"), "")), "")
}

func TestSource(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"a multiply-add is one instruction", "void f() { x = a * x + b; }", "void f() { #4,0,0 x = a * x + b; }"},
		{"a run is counted once", "void f() { a += b; c *= d; }", "void f() { #8,0,0 a += b; c *= d; }"},
		{"what follows a branch is counted after it", "void f() { if (a) return; b++; }", "void f() { #2,0,0 if (a) { __gpunb_returning(); return; } #4,0,0 b++; }"},
		{"else stays with its if", "void f() { if (a) if (b) c++; else d++; }", "void f() { #2,0,0 if (a) { #2,0,0 if (b) { #4,0,0 c++; } else { #4,0,0 d++; } } }"},
		{"an empty loop counts", "void f() { while (a); }", "void f() { while (a) { #4,0,0 ; } }"},
		{"a counted loop is unrolled", "void f() { for (; i < n; i++) a++; }", "void f() { for (; i < n; i++) { #5,0,0 a++; } }"},
		{"a loop with a way out is not", "void f() { for (; i < n; i++) break; }", "void f() { for (; i < n; i++) { #12,0,0 break; } }"},
		{"counts follow labels", "void f() { switch (a) { case 1: default: b++; } }", "void f() { #12,0,0 switch (a) { case 1: default: #4,0,0 b++; } }"},
		{"doubles through a typedef", "typedef double R; void f(R x, float y) { x *= x; y *= y; }", "typedef double R; void f(R x, float y) { #8,1,0 x *= x; y *= y; }"},
		{"division is special", "void f() { a /= b; }", "void f() { #40,0,1 a /= b; }"},
		{"lambdas", "void f() { g([&](int i) { a++; }); }", "void f() { g([&](int i) { #4,0,0 a++; }); }"},
		{"constructors", "struct S { S() : a{1}, b(2) { a++; } int a, b{}; };", "struct S { S() : a{1}, b(2) { #4,0,0 a++; } int a, b{}; };"},
		{"a nested template as a base", "struct S : B<V<int>> { S() : B<V<int>>{1} { a++; } };", "struct S : B<V<int>> { S() : B<V<int>>{1} { #4,0,0 a++; } };"},
		{"constexpr functions", "constexpr int f(int a) { return a + 1; }", "constexpr int f(int a) { return a + 1; }"},
		{"initialisers", "static __device__ const int a[] = {f(1) + 2};", "inline const int a[] = {f(1) + 2};"},
		{"system headers", "# 1 \"s\" 1 3\nvoid f() { a++; }\n# 1 \"u\" 2\n", "# 1 \"s\" 1 3\nvoid f() { a++; }\n# 1 \"u\" 2\n"},
		{"strings", `void f() { g("__shared__ {", '}', R"x(")x"); }`, `void f() { g("__shared__ {", '}', R"x(")x"); }`},
		{"dynamic rows", "void f() { extern __shared__ T s[][4]; }", "void f() { T (*const s)[4] = __gpunb::__dynamic<decltype(s)>(); }"},
	} {
		if got, err := Source(c.src, nil, true); err != nil || brief(got.Text) != brief(c.want) {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.name, brief(got.Text), err, brief(c.want))
		}
	}
}

func TestOnlyDirectivesAreRenamedAndDropped(t *testing.T) {
	const quoted = "auto s = R\"(\n# 1 \"a\"\n#pragma unroll\n)\";\n"
	aliases := map[string]string{`"a"`: `"b"`}
	got, err := Source("# 7 \"a\"\n#pragma unroll 4\n"+quoted, aliases, false)
	if want := "# 7 \"b\" \n \n" + quoted; err != nil || got.Text != want {
		t.Errorf("got %q, %v; want %q", got.Text, err, want)
	}
	if _, err := Source("# 7 \"a\"\n\n__managed__ int x;", aliases, false); err == nil || !strings.HasPrefix(err.Error(), "b:8: error: ") {
		t.Errorf("got %v", err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, src := range []string{"void f() " + strings.Repeat("{", 1e5) + strings.Repeat("}", 1e5), "void f() {" + strings.Repeat("if (a) ", 1e5) + "; }"} {
		if _, err := Source(src, nil, true); err == nil || !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzSourceKeepsLines(f *testing.F) {
	files, _ := filepath.Glob("../testdata/corpus/*.cu")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, counting := range []bool{true, false} {
			if got, err := Source(src, nil, counting); err == nil && strings.Count(got.Text, "\n") != strings.Count(src, "\n") {
				t.Errorf("lines moved:\n%s", got.Text)
			}
		}
	})
}

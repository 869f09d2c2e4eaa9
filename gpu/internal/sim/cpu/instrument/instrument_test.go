package instrument

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	marks  = regexp.MustCompile(`__gpunb::__(site|turn|loop)<(\d+)>(\(\)| __gpunb_loop);`)
	labels = regexp.MustCompile(`asm volatile\("__gpunb.*?\)\)\);`)
)

// brief drops spaces and labels, and writes each mark as its kind and number.
func brief(s string) string {
	return strings.Join(strings.Fields(labels.ReplaceAllString(marks.ReplaceAllString(s, "$1$2"), "")), "")
}

func TestSource(t *testing.T) {
	for _, c := range []struct{ name, src, want string }{
		{"straight code has no site", "void f() { a += b; { c *= d; } }", "void f() { a += b; { c *= d; } }"},
		{"what follows a jump is a site", "void f() { if (a) return; b++; }", "void f() { if (a) { __gpunb_returning(); return; } site2 b++; }"},
		{"else stays with its if", "void f() { if (a) if (b) c++; else d++; e++; }", "void f() { if (a) { site2 if (b) { site3 c++; } else { site4 d++; } } e++; }"},
		{"an empty loop counts", "void f() { while (a); }", "void f() { { loop2 while (a) { turn2 ; } } }"},
		{"a break ends with its loop", "void f() { for (;;) { if (a) break; b++; } c++; }", "void f() { { loop2 for (;;) { turn2 if (a) { break; } b++; } } c++; }"},
		{"a continue parts a turn", "void f() { for (;;) { if (a) continue; b++; } c++; }", "void f() { { loop2 for (;;) { turn2 if (a) { continue; } site3 b++; } } c++; }"},
		{"a do loop ends after its test", "void f() { if (a) do b++; while (c); else d++; }", "void f() { if (a) { site2 { loop3 do { turn3 b++; } while (c); } } else { site4 d++; } }"},
		{"sites follow labels", "void f() { switch (a) { case 1: default: b++; } }", "void f() { switch (a) { case 1: default: site2 b++; } }"},
		{"lambdas", "void f() { g([&](int i) { if (i) return 1; return 2; }); a++; }", "void f() { g([&](int i) { if (i) { site2 return 1; } site3 return 2; }); a++; }"},
		{"constructors", "struct S { S() : a{1}, b(2) { if (a) a++; } int a, b{}; };", "struct S { S() : a{1}, b(2) { if (a) { site2 a++; } } int a, b{}; };"},
		{"a nested template as a base", "struct S : B<V<int>> { S() : B<V<int>>{1} { if (a) a++; } };", "struct S : B<V<int>> { S() : B<V<int>>{1} { if (a) { site2 a++; } } };"},
		{"constexpr functions", "constexpr int f(int a) { while (a) a--; }", "constexpr int f(int a) { while (a) a--; }"},
		{"initialisers", "static __device__ const int a[] = {f(1) + 2};", "inline const int a[] = {f(1) + 2};"},
		{"system headers", "# 1 \"s\" 1 3\nvoid f() { if (a) a++; }\n# 1 \"u\" 2\n", "# 1 \"s\" 1 3\nvoid f() { if (a) a++; }\n# 1 \"u\" 2\n"},
		{"strings", `void f() { g("__shared__ {", '}', R"x(")x"); }`, `void f() { g("__shared__ {", '}', R"x(")x"); }`},
		{"dynamic rows", "void f() { extern __shared__ T s[][4]; }", "void f() { T (*const s)[4] = __gpunb::__dynamic<decltype(s)>(); }"},
	} {
		if got, err := Source(c.src, nil, Kernels, true); err != nil || brief(got.Text) != brief(c.want) {
			t.Errorf("%s:\n got %s, %v\nwant %s", c.name, brief(got.Text), err, brief(c.want))
		}
	}
}

func TestOnlyDirectivesAreRenamedAndDropped(t *testing.T) {
	const quoted = "auto s = R\"(\n# 1 \"a\"\n#pragma unroll\n)\";\n"
	aliases := map[string]string{`"a"`: `"b"`}
	got, err := Source("# 7 \"a\"\n#pragma unroll 4\n"+quoted, aliases, Kernels, false)
	if want := "# 7 \"b\" \n \n" + quoted; err != nil || got.Text != want {
		t.Errorf("got %q, %v; want %q", got.Text, err, want)
	}
	if _, err := Source("# 7 \"a\"\n\n__managed__ int x;", aliases, Kernels, false); err == nil || !strings.HasPrefix(err.Error(), "b:8: error: ") {
		t.Errorf("got %v", err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, src := range []string{"void f() " + strings.Repeat("{", 1e5) + strings.Repeat("}", 1e5), "void f() {" + strings.Repeat("if (a) ", 1e5) + "; }"} {
		if _, err := Source(src, nil, Kernels, true); err == nil || !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzSourceKeepsLines(f *testing.F) {
	kernels, _ := filepath.Glob("../testdata/corpus/*.cu")
	programs, _ := filepath.Glob("../../../../testdata/programs/*.cu")
	for _, file := range append(kernels, programs...) {
		text, _ := os.ReadFile(file)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part)
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		for _, side := range []Side{Kernels, Device, Host} {
			for _, counting := range []bool{true, false} {
				if got, err := Source(src, nil, side, counting); err == nil && strings.Count(got.Text, "\n") != strings.Count(src, "\n") {
					t.Errorf("lines moved:\n%s", got.Text)
				}
			}
		}
	})
}

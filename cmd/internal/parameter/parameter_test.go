package parameter

import (
	"go/parser"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestDeclarations(t *testing.T) {
	got := Declarations("\ufeff%device sim\r\nimport \"time\"\nconst n, chunks = 1 << 22, 4 // sizes\nconst (\n\trate float32 = 2\n)\n" +
		"func f() { inner := 1 }\nfor i := 0; i < 3; i++ { x := i }\nif y := 2; y > 1 {}\nvar name string; wait, _ := time.Second, 0\nsizes := []int{\n\t1,\n}")
	want := []Declaration{{"n", true, ""}, {"chunks", true, ""}, {"rate", true, "float32"}, {Name: "name"}, {Name: "wait"}, {Name: "sizes"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatement(t *testing.T) {
	variable, constant := Declaration{Name: "x"}, Declaration{Name: "x", Const: true}
	for _, c := range []struct {
		d                   Declaration
		goType, value, want string
	}{
		{variable, "int", "1<<20", "x = 1048576"},
		{variable, "int", "1e3", "x = 1000"},
		{variable, "int", "010", "x = 10"},
		{variable, "int", "-0x10", "x = -16"},
		{variable, "bool", "TRUE", "x = true"},
		{variable, "string", `a"; os.Exit(1) //`, `x = "a\"; os.Exit(1) //"`},
		{variable, "string", `"quoted"`, `x = "quoted"`},
		{variable, "string", "", `x = ""`},
		{variable, "time.Duration", "1.5 MS", "x = 1500 * time.Microsecond"},
		{variable, "[]int", "1, 2,4", "x = []int{1, 2, 4}"},
		{variable, "[]int", "[]", "x = []int{}"},
		{variable, "[]int", "[]int{1}", "x = []int{1}"},
		{variable, "[]string", `["a,b", "c"]`, `x = []string{"a,b", "c"}`},
		{variable, "main.Mode", "Fast", "x = Fast"},
		{constant, "float64", "3", "const x = 3.0"},
		{constant, "uint8", "3", "const x uint8 = 3"},
		{Declaration{"x", true, "int"}, "int", "3", "const x int = 3"},

		{variable, "int", "many", `parameter x has type int, but "many" isn't a number`},
		{variable, "int", "1,000", `parameter x has type int, but "1,000" isn't a number`},
		{variable, "int", "1); os.Exit(1", `parameter x has type int, but "1); os.Exit(1" isn't a number`},
		{variable, "int", "2.5", "parameter x has type int, but 2.5 isn't a whole number"},
		{variable, "uint8", "256", "parameter x has type uint8, but 256 doesn't fit in it"},
		{variable, "float32", "1/2", "parameter x has type float32, but Go divides 1/2 as integers; write it with a decimal point"},
		{variable, "bool", "maybe", `parameter x has type bool, but "maybe" is neither true nor false`},
		{variable, "time.Duration", "5", `parameter x has type time.Duration, but "5" isn't a time with a unit, such as 20us or 1.5ms`},
		{variable, "[]int", "1,b", `parameter x has type []int, but "b" isn't a number`},
		{variable, "main.Mode", "1; y()", `parameter x has type main.Mode, but "1; y()" isn't a Go expression`},
	} {
		got, err := c.d.Statement(c.goType, c.value)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s %q:\n got %s\nwant %s", c.goType, c.value, got, c.want)
		}
	}
}

func TestOverridesAndFind(t *testing.T) {
	got, err := ParseOverrides([]string{"a=1", " b = x=y ", "a=2"})
	if diff := cmp.Diff([]Override{{"b", "x=y"}, {"a", "2"}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := ParseOverrides([]string{"chunks"}); err == nil {
		t.Error("a parameter with no value was accepted")
	}
	declared := Declarations("n, chunks := 1, 2")
	if d, err := Find(declared, "Chunks"); err != nil || d.Name != "chunks" {
		t.Errorf("Chunks: got %v, %v", d, err)
	}
	if _, err := Find(declared, "size"); err == nil || !strings.Contains(err.Error(), "has n, chunks") {
		t.Errorf("size: got %v", err)
	}
}

func TestFloatsKeepTheirValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64Range(-1e300, 1e300).Draw(t, "f")
		text, err := literal("float64", strconv.FormatFloat(f, 'g', -1, 64))
		if back, _ := strconv.ParseFloat(text, 64); err != nil || back != f {
			t.Fatalf("%v became %s, %v", f, text, err)
		}
	})
}

func FuzzValueIsOneExpression(f *testing.F) {
	f.Add("[1, 2]")
	f.Add("a := 1; const b = `x`")
	f.Fuzz(func(t *testing.T, text string) {
		Declarations(text)
		for _, goType := range []string{"int", "float32", "string", "bool", "time.Duration", "[]string", "[]uint8"} {
			if expr, err := literal(goType, text); err == nil {
				if _, err := parser.ParseExpr(expr); err != nil {
					t.Errorf("%s %q became %s: %v", goType, text, expr, err)
				}
			}
		}
	})
}

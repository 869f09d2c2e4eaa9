package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/export"
	"github.com/gpunb/gpunb/protocol"
)

// verdicts returns what the kernel and export say of the last of some cells: nothing if
// they accept it, and otherwise the line and the message of its first fault.
func (n notebook) verdicts(cells []string) (kernel, exported string) {
	n.t.Helper()
	n.expect("%reset", "")
	nb := &protocol.Notebook{}
	for i, code := range cells {
		nb.Cells = append(nb.Cells, &protocol.NotebookCell{Type: "code", Source: code})
		reply := n.Execute(Request{Code: code})
		if reply.Error != nil && i < len(cells)-1 {
			n.t.Fatalf("%s\nfailed: %v", code, reply.Error)
		} else if reply.Error != nil {
			place := regexp.MustCompile(fmt.Sprintf(`In\[%d\]:(\d+)(?:: )?`, reply.Count))
			// A fault that has no place of its own is on the first line of its case.
			line := place.FindStringSubmatch(strings.Join(reply.Error.Traceback, "\n") + fmt.Sprintf("\nIn[%d]:1", reply.Count))
			message, _, _ := strings.Cut(place.ReplaceAllString(reply.Error.Value, ""), "\n")
			kernel = fmt.Sprintf("cell %d: line %s: %s", len(cells), line[1], message)
		}
	}
	if _, err := export.Notebook(nb, filepath.Join(n.t.TempDir(), "n.ipynb")); err != nil {
		exported = err.Error()
	}
	return kernel, exported
}

// Each case is its cells, and a part of the message with which the last is refused, if it is.
type agreement struct {
	cells   []string
	refusal string
}

func accepted(cells ...string) agreement                { return agreement{cells, ""} }
func refused(refusal string, cells ...string) agreement { return agreement{cells, refusal} }

func testAgreement(t *testing.T, cases ...agreement) {
	n := newNotebook(t)
	for _, c := range cases {
		kernel, exported := n.verdicts(c.cells)
		if kernel != exported || (kernel == "") != (c.refusal == "") || !strings.Contains(kernel, c.refusal) {
			t.Errorf("%.200q\nkernel: %s\nexport: %s\nwant:   %s", c.cells, kernel, exported, c.refusal)
		}
	}
}

func TestExportJudgesGoAsTheKernelDoes(t *testing.T) {
	t.Parallel()
	testAgreement(t,
		accepted("v := 1", "v := v + 1"),
		refused("no new variables", "v := 1\nv := v + 1"),
		refused("is not used", "1 + 2\n3"),
		refused("f redeclared", "func f() {}\nf := 1"),
		refused("missing function body", "func f()"),
		refused("expected operand", "x := 1\ny := *"),
		refused("expected", "x := 1\n}\nfunc g() {"),
		refused("label L declared and not used", "L:\nfor range 1 {}"),
		refused("nested more than 2000", strings.Repeat("(", 2001)+"1"+strings.Repeat(")", 2001)),
		refused("the limit is", "1 //"+strings.Repeat(".", 1<<20)),
		refused("depends on a variable", "xs := [2]int{}\ntype T [len(xs)]int"),
		refused("instantiation cycle", "func f[T any]() { unused := 1; f[*T]() }"),
		refused(`did you mean "fmt"`, "\nimport \"fmtt\""),
		refused("%%cuda", `import "C"`),
		refused("cannot import", `import "github.com/gpunb/gpunb/gpu/hook"`),
		refused("a field has the same name", "type T struct{ x int }", "func (T) x() {}"),
		refused("has been declared again", "type P struct{ A int }\nold := P{1}", "type P struct{ B int }", "var p P = old"),
		accepted("type P struct{ a, b int }", "P{1, 2}"),
		accepted("type (A int; B int)\na := A(1)", "type (A int; B uint)\na = A(2)"),
		accepted("type P struct{ N int }\ntype Q = P\ntype R struct{ Q }\nr := R{}", "type Q int\nr.Q.N"),
		accepted("type S[E any] []E\ns := S[int]{}", "func (s S[E]) Len() int { return len(s) }", "s.Len()"),
		accepted("xs := [...]int{1, 2}\nconst n = len(xs)\n[n]int{}"),
		accepted("\uFEFFx := 1; import . \"strings\"; ToUpper(\"a\")"),
		accepted("nil;", "len(\"a\");", "(int(1));", "(func() (a, b int) { return }());"),
		accepted("gpu.Pinned?"),
	)
}

func TestExportJudgesMagicsAsTheKernelDoes(t *testing.T) {
	t.Parallel()
	testAgreement(t,
		refused("there is no magic", "x := 1\n%tme x"),
		accepted(strings.Repeat("%time ", 16)+"1"),
		refused("nested more than 16", strings.Repeat("%time ", 17)+"1"),
		refused("undefined: y", "%%time\nx := 1\n%time y"),
		refused("no code to time", "%time"),
		refused("from 1 to", "%timeit -n 0 1"),
		refused("at least 1ms", "%timeit -t 1ns 1"),
		refused("such as 4096", "%timeit -bytes 1e99 1"),
		refused("cannot be the name", "%timeit -n 1 -o _ 1"),
		accepted(`%timeit -n 1 -bytes "2 G" -o r 1`, "r.Name"),
		accepted("%timeit -n 1 -flops 2e9 -o r 1", "%timeit -n 1 -baseline r -o r 1"),
		refused("undefined: none", "%timeit -n 1 -baseline none 1"),
		refused("is not expected", "%%timeline -Engines 1x\n1"),
		refused("takes compiler options", "%%cuda fast\n__global__ void k() {}"),
		refused("needs CUDA C++", "%%cuda\n"),
		refused("needs a kernel", "%ptx"),
		refused("undefined: k", "%occupancy k 32"),
		refused("takes no arguments", "%mem all"),
		refused("takes no arguments", "%reset all"),
		refused("takes no arguments", "%replay all"),
		refused("there is no magic", "%help nothing"),
		refused("undefined: n", "%provenance n"),
		refused("NAME=VALUE", "%env =1"),
		refused("usage", "%%writefile -a\ntext"),
		accepted("%%writefile zero\n\x00"),
		accepted("%cd .\n%cd -"),
		refused("needs a command", "!"),
		accepted("type flag bool\nvar ok flag", "!ok"),
		refused("mismatched types", "ok := true", "!ok==1"), // which is Go, and no command
	)
}

func TestExportJudgesNativeCellsAsTheKernelDoes(t *testing.T) {
	t.Parallel()
	if err := NativeAvailable(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	testAgreement(t,
		refused("only declarations", "%%native\nx := 1"),
		refused("undefined: y", "%%native\n\nfunc f() { y++ }"),
		refused("not a module and a version", "%%native gonum\nfunc f() {}"),
		refused("cgo", "%%native\nimport \"C\""),
		refused("declare P in this cell", "type P int", "%%native\nfunc (P) M() {}"),
		refused("non-local type", "%%native\ntype N int", "func (N) M() {}"),
		refused("undefined: main", "%%native\nfunc main() {}", "main()"),
	)
}

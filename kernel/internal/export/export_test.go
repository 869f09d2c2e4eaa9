package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/protocol"
)

func notebookOf(cells ...string) *protocol.Notebook {
	nb := &protocol.Notebook{}
	for _, source := range cells {
		c := &protocol.NotebookCell{Type: "code", Source: source}
		if strings.HasPrefix(source, "// expect-error") {
			c.Metadata = map[string]any{"tags": []any{"raises-exception"}}
		} else if text, ok := strings.CutPrefix(source, "markdown:"); ok {
			c.Type, c.Source = "markdown", text
		}
		nb.Cells = append(nb.Cells, c)
	}
	return nb
}

func command(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), "GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return string(out)
}

// saveForBuilding checks that the module's copy of gpunb has every file that a build
// reads. It then points the module at the original, which Go has compiled already.
func saveForBuilding(t *testing.T, m *Module) (dir string) {
	t.Helper()
	dir = t.TempDir()
	root, err := native.Source()
	if err := errors.Join(err, m.Save(dir, false)); err != nil {
		t.Fatal(err)
	}
	list := func() string {
		return command(t, dir, "go", "list", "-deps", "-f", "{{.ImportPath}} {{.GoFiles}} {{.CgoFiles}} {{.CFiles}} {{.HFiles}} {{.SFiles}} {{.EmbedFiles}}")
	}
	copied := list()
	command(t, dir, "go", "mod", "edit", "-replace", library.Module+"="+root)
	if diff := cmp.Diff(list(), copied); diff != "" {
		t.Errorf("the copy of gpunb differs:\n%s", diff)
	}
	return dir
}

type sequence struct {
	Name   string
	Area   string
	Cells  []string
	Stdout string

	withResults bool // Stdout has the cells' results too
}

func sequences(t *testing.T) (list []sequence) {
	data, err := os.ReadFile("../cell/testdata/cells.json")
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil {
		t.Fatal(err)
	}
	archive, err := txtar.ParseFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range archive.Files {
		cells, want, _ := strings.Cut(string(f.Data), "--->\n")
		list = append(list, sequence{Name: f.Name, Cells: strings.Split(cells, "===\n"), Stdout: want, withResults: true})
	}
	// A program is not protected from a crash as a kernel is.
	return slices.DeleteFunc(list, func(s sequence) bool { return s.Area == "crash" })
}

// testPrograms exports each sequence, and compares what its program prints with Stdout.
// The programs become packages of one binary, since linking each would take a minute.
func testPrograms(t *testing.T, list []sequence) {
	all, err := Notebook(notebookOf("1"), "all.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	var imports, calls string
	for i, s := range list {
		m, err := Notebook(notebookOf(s.Cells...), "case.ipynb")
		if err != nil {
			t.Fatalf("%s: %v", s.Name, err)
		}
		source := strings.NewReplacer("package main\n", "package mainˍ\n", "func main() {", "func Main() {").Replace(string(m.Files["main.go"]))
		if !s.withResults {
			source = strings.Replace(source, "func show(values ...any) {", "func show(values ...any) { return;", 1)
		}
		all.Files[fmt.Sprintf("c%d/main.go", i)] = []byte(source)
		imports += fmt.Sprintf("import c%d \"notebook/all/c%[1]d\"\n", i)
		calls += fmt.Sprintf("`%d`: c%[1]d.Main,\n", i)
	}
	all.Files["main.go"] = fmt.Appendf(nil, "package main\nimport \"os\"\n%sfunc main() { map[string]func(){\n%s}[os.Args[1]]() }", imports, calls)
	dir := saveForBuilding(t, all)
	command(t, dir, "go", "build", "-ldflags=-s -w", "-o", "all")
	for i, s := range list {
		if got := strings.ReplaceAll(command(t, dir, "./all", strconv.Itoa(i)), "mainˍ", "main"); got != s.Stdout {
			t.Errorf("%s:\ngot  %q\nwant %q", s.Name, got, s.Stdout)
		}
	}
}

func TestProgramsPrintWhatCellsDo(t *testing.T) { testPrograms(t, sequences(t)) }

func TestErrorsNameTheCellAndLine(t *testing.T) {
	for want, cells := range map[string][]string{
		"cell 2: line 2: undefined: missing":             {"x := 1", "markdown:text", " ", "x++\nmissing()"},
		"cell 1: line 3: undefined: y":                   {"%%native\n\nfunc f() { y++ }"},
		"cell 1: line 2: expected operand":               {"x := 1\ny := )"},
		"cell 1: line 2: there is no magic %nonsense":    {"x := 1\n%nonsense"},
		"cell 1: line 2: cannot import \"internal/abi\"": {"x := 1\nimport \"internal/abi\""},
		"cell 1: line 1: illegal character NUL":          {"\"\x001\x00\""},
		"cell 2: line 1: undefined: x":                   {"// expect-error\nx := y", "x"},
		"cell 1: line 1: magics are nested more than ":   {strings.Repeat("%time ", 40) + "f()"},
	} {
		if _, err := Notebook(notebookOf(cells...), "bad.ipynb"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestNotesSayWhatMayDiffer(t *testing.T) {
	m, err := Notebook(notebookOf("type P int\nfmt.Println(P(1))", `func (P) String() string { return "" }`, "%who", "type P bool"), "n.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"cell 2: the method P.String", "cell 3: %who is left out", "cell 1: the type P is named P_1"} {
		if !strings.Contains(strings.Join(m.Notes, "\n"), want) {
			t.Errorf("no note %q in %q", want, m.Notes)
		}
	}
}

func TestSaveKeepsTheUsersChanges(t *testing.T) {
	m, err := Notebook(notebookOf(`fmt.Println("hi")`), "../Ünïcode name!.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(t.TempDir(), "new")
	for range 2 {
		if err := m.Save(dir, false); err != nil {
			t.Fatal(err)
		}
	}
	if got := command(t, dir, "go", "run", "."); got != "hi\n" || len(m.Files) != 2 {
		t.Errorf("%d files printed %q", len(m.Files), got)
	}
	main := filepath.Join(dir, "main.go")
	if err := os.WriteFile(main, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, replace := range []bool{false, true} {
		err := m.Save(dir, replace)
		if got, _ := os.ReadFile(main); (err == nil) != replace || (string(got) == "mine") == replace {
			t.Errorf("replace=%v: %v, and main.go has %.20q", replace, err, got)
		}
	}
}

func FuzzNotebook(f *testing.F) {
	f.Add("x := 1\nfunc f() int { return x }", "var (x, y = f(), 2)\ntype T[E any] struct{ v E }\nfunc (t T[E]) m() {}\nx")
	f.Add("package main\nvar a = 1\nfunc main() {}", "%time a := 2\nL: b := a")
	f.Fuzz(func(_ *testing.T, a, b string) {
		if !strings.Contains(a+b, "import") && !strings.Contains(a+b, "@") { // which would reach for the network
			_, _ = Notebook(notebookOf(a, b), "fuzz.ipynb")
		}
	})
}

package export

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
)

// outputFolder is where the program puts its pictures.
const outputFolder = "out"

// write returns main.go, and the paths that it imports.
func (p *program) write(name, closing string) (source []byte, imports []string, err error) {
	var body, calls strings.Builder
	for _, s := range p.cells {
		body.WriteString(s.template())
		call := s.function + "()\n"
		if s.mayFail {
			call = p.helper("mayFail") + "(" + s.function + ")\n"
		}
		calls.WriteString(p.ifRuns(s, call))
		body.WriteString(p.ifRuns(s, "func "+s.function+"() {\n"+s.statements+"}\n\n"))
	}
	body.WriteString(comment(closing) + "\n")
	for _, name := range slices.Sorted(maps.Keys(p.support)) {
		body.WriteString(p.support[name] + "\n")
	}
	setUp := ""
	for key := range p.imports {
		if key[1] == library.Module+"/kernel/display" {
			setUp = p.Code(fmt.Sprintf("‹display›.ToFolder(%q)\n", outputFolder))
			break
		}
	}
	p.chooseNames()
	used := map[*symbol]bool{}
	text := p.render("func main() {\n"+setUp+calls.String()+"}\n\n"+body.String(), used)

	var groups [2]string // the standard library and the rest, each of which gofmt sorts
	add := func(name, path string) {
		first, _, _ := strings.Cut(path, "/")
		groups[min(strings.Count(first, "."), 1)] += fmt.Sprintf("%s %q\n", name, path)
		imports = append(imports, path)
	}
	for s := range used {
		if s.final == s.name && s.name == path.Base(strings.TrimSuffix(s.path, "/v2")) {
			add("", s.path)
		} else {
			add(s.final, s.path)
		}
	}
	for path := range p.blankImports {
		add("_", path)
	}
	head := comment("This program runs the notebook "+name+", from which `gpunb export` wrote it.") + "package main\n\n"
	if len(imports) > 0 {
		head += "import (\n" + groups[0] + "\n" + groups[1] + ")\n\n"
	}
	elsewhere := ""
	if function := p.render(p.helpers[reporter], used); function != "" {
		p.files["magic.go"] = []byte(strings.ReplaceAll(reportSource, "REPORT", function))
		elsewhere, imports = "func "+function+"(name, args string, values ...any) {}", append(imports, library.Module+"/magics")
	}
	source, err = finish(head+text, elsewhere)
	return source, imports, err
}

// template returns all of a section but its function.
func (s *section) template() string {
	text := fmt.Sprintf("// Cell %d.\n", s.number)
	if s.prose != "" {
		text = comment(s.prose) + "\n" + text
	}
	text += "\n"
	var variables []string
	for _, v := range s.variables {
		if v.global {
			variables = append(variables, v.ref()+" "+v.typ)
		}
	}
	if len(variables) == 1 {
		text += "var " + variables[0] + "\n\n"
	} else if len(variables) > 1 {
		text += "var (\n" + strings.Join(variables, "\n") + "\n)\n\n"
	}
	return text + strings.Join(s.declarations, "\n\n") + "\n\n"
}

// ifRuns gives text if the section turns out to have statements.
func (p *program) ifRuns(s *section, text string) string {
	return p.later(func() string {
		if strings.TrimSpace(p.render(s.statements, map[*symbol]bool{})) == "" {
			return ""
		}
		return text
	})
}

const commentWidth = 96

// comment makes any text a Go comment.
func comment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(text, "?")) {
		line = strings.NewReplacer(mark, "", "\r", "", "\uFEFF", "").Replace(line)
		if strings.HasPrefix(strings.TrimSpace(line), "+build") { // gofmt would make a constraint of it
			line = `\` + strings.TrimSpace(line)
		}
		for line = strings.TrimRight(line, " \n"); len(line) > commentWidth && !strings.HasPrefix(line, "|"); {
			cut := strings.LastIndexByte(line[:commentWidth], ' ')
			if cut < commentWidth/2 || line[cut+1] == '+' {
				break
			}
			b.WriteString("// " + line[:cut] + "\n")
			line = line[cut+1:]
		}
		b.WriteString(strings.TrimRight("// "+line, " ") + "\n")
	}
	return b.String()
}

// finish checks the whole program, excuses its unused variables, and formats it.
// Elsewhere stands for the declarations of its other files.
func finish(text, elsewhere string) ([]byte, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "main.go", text+elsewhere, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("the cells do not make one Go program: %w", err)
	}
	patch := gotext.NewPatch(text)
	config := types.Config{Importer: front.Importer(importSpelled), Sizes: types.SizesFor("gc", runtime.GOARCH)}
	config.Error = func(found error) {
		if e, _ := errors.AsType[types.Error](found); gotext.IsUnused(e) {
			gotext.ExcuseUnused(patch, file, e.Pos, fset.File(file.Pos()).Offset)
		} else if err == nil {
			line := strings.Split(text+elsewhere, "\n")[fset.PositionFor(e.Pos, false).Line-1]
			err = fmt.Errorf("the cells do not make one Go program: %s, in: %s", e.Msg, strings.TrimSpace(line))
		}
	}
	_, _ = config.Check("main", fset, []*ast.File{file}, nil) // config.Error has had them all
	if err != nil {
		return nil, err
	}
	return format.Source([]byte(patch.String()))
}

// importSpelled imports a package that the program names. Beyond those that cells can
// import, the type of a variable may come from one that shows through gpunb's API.
func importSpelled(path string) (*types.Package, error) {
	if path == hostPath {
		return library.Check(path, hostAPI, front.Importer(library.Declared))
	}
	if strings.HasPrefix(path, library.Module+"/") && !strings.Contains(path, "/internal/") {
		return library.Declared(path)
	}
	return native.Types("/")(path) // by now each has the path that it was compiled under
}

package export

import (
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/magics"
)

// Each magic writes its own part of the program. These methods, and Code, are what it may ask for.
var _ magics.Program = (*program)(nil)

// Go returns the statements of the steps that were sound, even with an error.
func (p *program) Go(code string, line int, result func(values string) string) (string, error) {
	list, err := steps.Parse(code, p.current.number, line)
	if err != nil {
		return "", err
	}
	var statements strings.Builder
	err = p.walker.Walk(list, func(s magics.Step, last bool) error {
		text, err := p.exportStep(s, last, result)
		if err == nil {
			statements.WriteString(text)
		}
		return err
	})
	return statements.String(), err
}

func (p *program) exportStep(s magics.Step, last bool, result resultFunc) (string, error) {
	if s.Magic != nil {
		return s.Export(p)
	}
	c, err := p.scope.Check(s.Body, s.Cell, s.Line)
	if err != nil {
		return "", err
	}
	if !last {
		result = nil
	}
	return p.translate(c, false, result), nil
}

func (p *program) Check(code string, line int) error {
	c, err := p.scope.Check(code, p.current.number, line)
	if err == nil {
		c.Abandon()
	}
	return err
}

func (p *program) Native(modules []string, code string, line int) (string, error) {
	c, err := native.Check(p.scope, p.dir, modules, code, p.current.number, line)
	if err != nil {
		return "", err
	}
	return p.translate(c, true, nil), nil
}

func (p *program) Define(name string, like any) (string, error) {
	t, err := library.TypeOf(reflect.TypeOf(like))
	if err != nil {
		return "", err
	}
	d, err := p.scope.NewVariable(name, t)
	if err != nil {
		return "", err
	}
	p.scope.Declare(d)
	p.words[name] = true
	s := p.variable(name, d.Entity, t)
	s.hoist()
	return s.ref(), nil
}

func (p *program) Local(name string) string { return p.newSymbol(kindOwn, name).ref() }

func (p *program) Embed(name, file, text string) string {
	variable := p.Local(name)
	p.files[file], p.blankImports["embed"] = []byte(text), true
	p.current.declare("//go:embed " + file + "\nvar " + variable + " string")
	return variable
}

func (p *program) Writes(file, text string, appending bool) {
	if appending {
		text = p.written[path.Clean(file)] + text
	}
	p.written[path.Clean(file)] = text
}

func (p *program) Header(file string) (string, bool) {
	if text, ok := p.written[file]; ok {
		return text, true
	}
	// The go command would take a source file beside main.go for part of the program.
	isHeader := slices.Contains([]string{".h", ".hh", ".hpp", ".cuh", ".cu", ".inc", ".inl"}, path.Ext(file))
	data, err := fs.ReadFile(p.folder, file)
	if err != nil || !isHeader {
		return "", false
	}
	p.files[file] = data
	return string(data), true
}

func (p *program) Borrow(c host.CUDACell) (host.CUDASource, error) { return p.cuda.Source(c) }

func (p *program) Lend(c host.CUDACell, _ host.CUDASource) []string { return p.cuda.Add(c) }

func (p *program) Reset() {
	p.cuda = host.CUDACells{}
	p.scope.Reset()
	clear(p.latest)
}

func (p *program) Note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf("cell %d: ", p.current.number)+fmt.Sprintf(format, args...))
}

func (p *program) LeaveOut(what, why string) string {
	p.Note("%s is left out, %s", what, why)
	return comment("Left out: " + what)
}

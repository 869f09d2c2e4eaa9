package native

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/nativeframe"
)

// Cell compiles declarations that start on the given line of a cell, and declares
// them in s. They may use what s has declared. An error is a *front.Error, and leaves s
// unchanged. A function main is run once, as in any cell.
func Cell(s *cell.Session, code string, number, line int) error {
	return compile(s, code, number, line, false)
}

// Restore is Cell for code that has run before. It leaves out main, and may use variables that
// are lost for now. If it does, its own variables, which may be computed from those, are lost too.
func Restore(s *cell.Session, code string, number, line int) error {
	return compile(s, code, number, line, true)
}

func compile(s *cell.Session, code string, number, line int, restoring bool) error {
	if err := Available(); err != nil {
		return explain(err, number)
	}
	c, err := Check(s.Scope, ".", nil, code, number, line)
	if err != nil {
		return err
	}
	u := &unit{Cell: c, session: s, file: c.Files[1], patch: gotext.NewPatch(c.Text), restoring: restoring}
	if !restoring || slices.ContainsFunc(u.file.Decls, initialises) {
		library.BeginProgram()
		flags, _ := library.Registrations(c)
		for _, name := range flags {
			library.ForgetFlag(name)
		}
	}
	symbols, err := withWorkspace(func(w *workspace) (map[string]reflect.Value, error) { return u.build(w, number, line) })
	if err == nil {
		for _, v := range symbols { // not under the workspace's lock, which the loader may want
			library.Reveal(v.Type())
		}
		err = s.Adopt(c, symbols, u.readsLost)
	}
	if err != nil {
		c.Abandon()
		return explain(err, number)
	}
	if u.generic != "" {
		if err := s.Derive(u.generic, number, line); err != nil {
			notice.Printf("Only this cell can use its generic declarations: %v", err)
		}
	}
	if c.CallsMain && !restoring {
		return explain(runMain(symbols["main"]), number)
	}
	return nil
}

func runMain(main reflect.Value) (err error) {
	defer catchInit(&err)
	main.Call(nil)
	return nil
}

// marker is a function of every native cell, whose name gives the path that its frames have.
const marker = private + "marker"

func (u *unit) build(w *workspace, number, line int) (symbols map[string]reflect.Value, err error) {
	b := &borrower{unit: u, link: &linkFile{}}
	b.borrowAll()
	u.checkIdentity()
	if err := front.Join(u.faults); err != nil {
		return nil, err
	}
	stateful := u.exportAll(b.link)
	b.exportBoxed()
	u.addPolls(b.link)
	b.link.declare("func %s() {}", marker)
	b.link.export(marker, marker)
	source, err := u.source(w, line)
	if err != nil {
		return nil, err
	}
	if len(b.addresses) > 0 {
		done, err := b.lend()
		defer done()
		if err != nil {
			return nil, err
		}
	}
	list, err := w.load(files{"cell.go": source, "link.go": b.link.source()}, stateful || len(b.addresses) > 0)
	if err != nil {
		return nil, err
	}
	symbols = map[string]reflect.Value{}
	for _, symbol := range list {
		v := reflect.ValueOf(symbol.Value)
		if _, isVar := u.Package.Scope().Lookup(symbol.Name).(*types.Var); isVar {
			v = v.Elem()
		}
		symbols[symbol.Name] = v
	}
	nativeframe.Register(strings.TrimSuffix(runtime.FuncForPC(symbols[marker].Pointer()).Name(), "."+marker), number)
	symbols[pollName].Elem().Set(reflect.ValueOf(interrupt.Poll))
	u.checkBoxed(symbols)
	return symbols, front.Join(u.faults)
}

// exportAll lists the cell's declarations in link, and leaves in Declared only those that later
// cells can use compiled. A stateful cell has something to initialise each time that it is run.
func (u *unit) exportAll(link *linkFile) (stateful bool) {
	stateful = slices.ContainsFunc(u.file.Decls, initialises)
	var generic []string
	for _, name := range u.Package.Scope().Names() {
		obj := u.Package.Scope().Lookup(name)
		if obj == u.Main || u.continued[obj] {
			continue
		}
		if front.IsGeneric(obj) || isConstraint(obj) || u.needsGeneric(obj.Type(), map[*types.TypeName]bool{}) {
			generic = append(generic, name)
			delete(u.Declared, name)
			if _, isVar := obj.(*types.Var); isVar {
				notice.Printf("Only this cell can use %s, whose type is one of its generic types.", name)
			}
			continue
		}
		switch obj := obj.(type) {
		case *types.Var:
			link.export(name, "&"+name)
		case *types.Func:
			link.export(name, name)
		case *types.TypeName:
			if named, ok := obj.Type().(*types.Named); ok && !obj.IsAlias() {
				link.export(name, "(*"+name+")(nil)")
				exportMethods(link, named)
			}
		}
	}
	if len(generic) > 0 {
		u.generic = u.interpreted(generic, link)
	}
	return stateful
}

func initialises(decl ast.Decl) bool {
	if f, ok := decl.(*ast.FuncDecl); ok {
		return f.Recv == nil && f.Name.Name == "init"
	}
	return decl.(*ast.GenDecl).Tok == token.VAR
}

func exportMethods(link *linkFile, t *types.Named) {
	for m := range t.Methods() {
		recv := t.Obj().Name()
		if _, ok := m.Signature().Recv().Type().(*types.Pointer); ok {
			recv = "(*" + recv + ")"
		}
		if m.Name() != "_" && m.Signature().TypeParams().Len() == 0 {
			link.export(t.Obj().Name()+"."+m.Name(), recv+"."+m.Name())
		}
	}
}

// explain turns any error of a cell into a *front.Error.
func explain(err error, number int) error {
	if errors.Is(err, interrupt.Err) {
		return &front.Error{Name: front.Interrupted, Message: "interrupted"}
	}
	if _, ok := errors.AsType[*front.Error](err); ok || err == nil {
		return err
	}
	if p, ok := errors.AsType[*initPanic](err); ok {
		return &front.Error{Name: front.Panic, Message: fmt.Sprint(p.value), Value: p.value, Cell: number, Line: p.line}
	}
	// The compiler finds a few faults that the type checker does not.
	var faults []*front.Error
	for _, m := range regexp.MustCompile(nativeframe.File+`:(\d+)(?::\d+)?: (.*)`).FindAllStringSubmatch(err.Error(), -1) {
		line, _ := strconv.Atoi(m[1])
		faults = append(faults, &front.Error{Name: front.CompileError, Message: m[2], Cell: number, Line: line})
	}
	if len(faults) > 0 {
		return front.Join(faults)
	}
	return &front.Error{Name: front.Unsupported, Message: fmt.Sprintf("the cell cannot be compiled: %v", err), Cell: number}
}

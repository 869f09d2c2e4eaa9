package native

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/hostlib"
	"github.com/gpunb/gpunb/kernel/internal/hostlib/stub"
)

// Cell compiles declarations that start on the given line of a cell, and declares
// them in s. They may use what s has declared. An error is a *cell.Error, and leaves s
// unchanged. A function main is run once, as in any cell.
func Cell(s *cell.Session, code string, number, line int) error {
	u := &unit{cell: number, session: s.Scope()}
	var objects []types.Object
	var symbols map[string]reflect.Value
	err := withWorkspace(func(w *workspace) (err error) {
		if err := u.check(w, code, line); err != nil {
			return err
		}
		objects, symbols, err = u.build(w, s)
		return err
	})
	if err != nil {
		return u.explain(err)
	}
	for _, v := range symbols { // not under the workspace's lock, which hostlib may want
		hostlib.Reveal(v.Type())
	}
	if err := s.Adopt(append(u.imports, objects...), symbols); err != nil {
		return err
	}
	if u.generic != "" {
		if _, err := s.Prepare(u.generic, number, line); err != nil {
			fmt.Fprintf(os.Stderr, "Only this cell can use its generic declarations: %v\n", err)
		}
	}
	for key, doc := range stub.Docs([]*ast.File{u.file}) {
		s.Document(key, doc)
	}
	if main, ok := symbols["main"]; ok {
		err = func() (err error) {
			defer catchInit(&err)
			main.Call(nil)
			return nil
		}()
		return u.explain(err)
	}
	return nil
}

// marker is a function of every native cell, whose name gives the path that its frames have.
const marker = private + "marker"

func (u *unit) build(w *workspace, s *cell.Session) (objects []types.Object, symbols map[string]reflect.Value, err error) {
	b := &borrower{unit: u, link: &linkFile{}, symbol: s.Symbol}
	b.borrowAll()
	u.checkIdentity()
	if err := u.err(); err != nil {
		return nil, nil, err
	}
	objects, stateful := u.exportAll(b.link)
	b.exportBoxed()
	u.addPolls(b.link)
	b.link.declare("func %s() {}", marker)
	b.link.export(marker, marker)
	if len(b.addresses) > 0 {
		done, err := b.lend()
		defer done()
		if err != nil {
			return nil, nil, err
		}
	}
	defer catchInit(&err)
	list, err := w.load(files{"cell.go": u.patch.String(), "link.go": b.link.source()}, stateful || len(b.addresses) > 0)
	if err != nil {
		return nil, nil, err
	}
	symbols = map[string]reflect.Value{}
	for _, symbol := range list {
		v := reflect.ValueOf(symbol.Value)
		if _, isVar := u.pkg.Scope().Lookup(symbol.Name).(*types.Var); isVar {
			v = v.Elem()
		}
		symbols[symbol.Name] = v
	}
	hostlib.SetNativeCell(strings.TrimSuffix(runtime.FuncForPC(symbols[marker].Pointer()).Name(), "."+marker), u.cell)
	symbols[pollName].Elem().Set(reflect.ValueOf(interrupt.Poll))
	u.checkBoxed(symbols)
	return objects, symbols, u.err()
}

// exportAll lists the cell's declarations in link, and returns those that later cells
// can use. A stateful cell has something to initialise each time that it is run.
func (u *unit) exportAll(link *linkFile) (objects []types.Object, stateful bool) {
	stateful = slices.ContainsFunc(u.file.Decls, func(decl ast.Decl) bool {
		if f, ok := decl.(*ast.FuncDecl); ok {
			return f.Recv == nil && f.Name.Name == "init"
		}
		return decl.(*ast.GenDecl).Tok == token.VAR
	})
	var generic []string
	for _, name := range u.pkg.Scope().Names() {
		obj := u.pkg.Scope().Lookup(name)
		if obj.Pkg() != u.pkg || u.continued[obj] {
			continue
		}
		if isGeneric(obj) || isConstraint(obj) || u.needsGeneric(obj.Type(), map[*types.TypeName]bool{}) {
			generic = append(generic, name)
			if _, isVar := obj.(*types.Var); isVar {
				fmt.Fprintf(os.Stderr, "Only this cell can use %s, whose type is one of its generic types.\n", name)
			}
			continue
		}
		switch obj := obj.(type) {
		case *types.Var:
			link.export(name, "&"+name)
		case *types.Func:
			link.export(name, name)
		case *types.TypeName:
			link.export(name, "(*"+name+")(nil)")
			if named, ok := obj.Type().(*types.Named); ok && !obj.IsAlias() {
				exportMethods(link, named)
			}
		}
		if name != "main" {
			objects = append(objects, obj)
		}
	}
	if len(generic) > 0 {
		var finders []types.Object
		u.generic, finders = u.interpreted(generic, link)
		objects = append(objects, finders...)
	}
	return objects, stateful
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

// explain turns any error into a *cell.Error.
func (u *unit) explain(err error) error {
	if _, ok := errors.AsType[*cell.Error](err); ok || err == nil {
		return err
	}
	if p, ok := errors.AsType[*initPanic](err); ok {
		if err, _ = p.value.(error); !errors.Is(err, interrupt.Err) {
			return &cell.Error{Name: cell.Panic, Message: fmt.Sprint(p.value), Value: p.value, Cell: u.cell, Line: p.line}
		}
	}
	if errors.Is(err, interrupt.Err) {
		return &cell.Error{Name: cell.Interrupted, Message: "interrupted"}
	}
	// The compiler finds a few faults that the type checker does not.
	for _, m := range regexp.MustCompile(hostlib.NativeFile+`:(\d+)(?::\d+)?: (.*)`).FindAllStringSubmatch(err.Error(), -1) {
		line, _ := strconv.Atoi(m[1])
		u.fault(cell.CompileError, token.Position{Line: line}, "%s", m[2])
	}
	if len(u.faults) == 0 {
		u.fault(cell.Unsupported, token.Position{}, "the cell cannot be compiled: %v", err)
	}
	return u.err()
}

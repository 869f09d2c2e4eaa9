package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
)

// bindDeclarations gives symbols to all that the code declares outside its statements.
func (t *translation) bindDeclarations() {
	for _, imported := range t.Imports {
		if path := imported.Imported().Path(); imported.Name() == "_" {
			t.blankImports[path] = true
		} else if imported.Name() != "." {
			t.latest[imported.Name()] = t.imported(imported.Name(), path)
		}
	}
	for _, name := range t.Package.Scope().Names() {
		obj := t.Package.Scope().Lookup(name)
		if t.Unchanged[name] {
			t.objects[obj] = t.objects[t.scope.Lookup(name)]
		} else if d := t.Declared[name]; d != nil && d.Entity == nil {
			s := t.newSymbol(kindFixed, name)
			t.objects[obj], t.latest[name] = s, s
			if _, isType := obj.(*types.TypeName); isType {
				s.typeOfCell = t.current.number
			}
		}
	}
	for _, decl := range t.Declarations { // after the types, which these may precede
		if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name != "_" {
			t.bindFunction(t.Info.Defs[f.Name].(*types.Func))
		} else if g, ok := decl.(*ast.GenDecl); ok && g.Tok == token.VAR {
			t.packageVariables(g)
		}
	}
}

// packageVariables declares a file's variables. Their initialisers run with the cell.
func (t *translation) packageVariables(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		for _, id := range spec.(*ast.ValueSpec).Names {
			if obj := t.Info.Defs[id]; id.Name != "_" {
				s := t.variable(id.Name, t.Entities[obj], obj.Type())
				if s.hoist(); s.step != t.step {
					t.before = append(t.before, s.ref()+" = "+zero(obj.Type(), s.typ)+"\n")
				}
			}
		}
	}
}

// bindFunction makes a function or method a version of the earlier one that it replaces, or of a new one.
func (t *translation) bindFunction(obj *types.Func) {
	entity := t.Entities[obj]
	f, owner := t.entities[entity], (*symbol)(nil)
	if obj.Signature().Recv() != nil {
		owner = t.objects[front.ReceiverOf(obj).Obj()]
		for _, m := range owner.methods {
			if m.Name() == obj.Name() && front.SameMethod(m.Signature(), obj.Signature()) {
				f = t.objects[m]
			}
		}
		owner.methods = append(owner.methods, obj)
	}
	generic := front.IsGeneric(obj) // so that no variable could hold it
	if f != nil && generic {
		t.Note("the generic %s is declared again; in the program, earlier cells' functions keep the old one", obj.Name())
	}
	if f == nil || generic || owner == nil && obj.Name() == "main" {
		f = t.newSymbol(kindFunc, obj.Name())
		f.owner = owner
	}
	if entity != nil {
		t.entities[entity] = f
	}
	version := t.newSymbol(kindVersion, obj.Name())
	version.function = f
	f.versions = append(f.versions, version)
	t.objects[obj], t.versions[obj], t.latest[f.key()] = f, version, f
}

// declarations moves the constants, types and functions to the current cell. It puts what
// Go would run first, initialisers and init functions, in before, and returns the call of main.
func (t *translation) declarations() (after string) {
	var calls string
	for _, decl := range t.Declarations {
		t.refer(decl, (*symbol).hoist)
		start, end := t.Extent(decl)
		if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name != "_" {
			call := t.function(f, start, end).ref() + "()\n"
			if f.Recv == nil && f.Name.Name == "init" {
				calls += call
			} else if f.Recv == nil && f.Name.Name == "main" && t.CallsMain {
				after = call
			}
		} else if ok || t.declaresAnew(decl.(*ast.GenDecl)) {
			t.current.declare(t.patch.Slice(start, end))
		}
	}
	t.before = append(t.before, t.initialisers(), calls)
	for _, decl := range t.Declarations {
		start, end := t.Extent(decl)
		if strings.HasPrefix(t.Text[end:], "\n") && t.Text[end-1] != ';' {
			end++
		}
		t.patch.Replace(start, end, "")
	}
	return after
}

// declaresAnew erases the types and constants of a declaration that stay as they were,
// and reports whether any are left.
func (t *translation) declaresAnew(decl *ast.GenDecl) (left bool) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if t.Unchanged[spec.Name.Name] {
				// It goes with its semicolon, if it has one.
				rest := strings.TrimPrefix(strings.TrimLeft(t.Text[t.Offset(spec.End()):], " \t"), ";")
				t.patch.Replace(t.Offset(spec.Pos()), len(t.Text)-len(rest), "")
			} else {
				left = true
			}
		case *ast.ValueSpec:
			if slices.ContainsFunc(spec.Names, func(id *ast.Ident) bool { return t.Unchanged[id.Name] }) {
				return false // constants stay or change as a group
			}
			left = decl.Tok == token.CONST
		}
	}
	return left
}

// initialisers returns the assignments that give a file's variables their values, in Go's order.
func (t *translation) initialisers() (text string) {
	for _, in := range t.Info.InitOrder {
		var names []string
		for _, v := range in.Lhs {
			if s := t.symbolOf(v); s != nil {
				names = append(names, s.ref())
			} else {
				names = append(names, "_")
			}
		}
		if !slices.Equal(names, []string{"_"}) || !t.Info.Types[in.Rhs].IsNil() {
			text += strings.Join(names, ", ") + " = " + t.patch.Slice(t.Offset(in.Rhs.Pos()), t.Offset(in.Rhs.End())) + "\n"
		}
	}
	return text
}

// observed are the methods that the standard library looks for in any value.
var observed = []string{"String", "Error", "Format", "GoString", "MarshalJSON", "MarshalText", "UnmarshalJSON", "UnmarshalText"}

// function adds a function or method, whose text lies from start to end.
//
// One that a later cell declares again with the same signature becomes a variable,
// which each of those cells sets to its own version.
func (t *translation) function(decl *ast.FuncDecl, start, end int) *symbol {
	obj := t.Info.Defs[decl.Name].(*types.Func)
	f, version := t.objects[obj], t.versions[obj]
	if f.step == t.step {
		t.current.declare(t.slot(f, obj))
		if f.owner != nil && f.owner.step != t.step && f.owner.shown && slices.Contains(observed, f.name) {
			t.Note("the method %s.%s comes after the type's first use; in the program, earlier cells see it too", f.owner.name, f.name)
		}
	}
	t.current.declare(t.patch.Slice(start, t.Offset(decl.Name.Pos())) + version.ref() + t.patch.Slice(t.Offset(decl.Name.End()), end))
	variable, value := f.ref(), version.ref()
	if f.owner != nil {
		variable, value = f.slot, "("+t.spell(obj.Signature().Recv().Type())+")."+value
	}
	t.before = append(t.before, t.ifRedeclared(f, variable+" = "+value+"\n"))
	return f
}

// slot returns what a function needs if it turns out to have several versions.
func (t *translation) slot(f *symbol, obj *types.Func) string {
	const comment = "// Each cell that declares this sets it to its own version.\n"
	if f.owner == nil {
		return t.ifRedeclared(f, comment+"var "+f.ref()+" "+t.spell(obj.Type()))
	}
	f.slot = t.Local(f.owner.name + "_" + f.name)
	forward := gotext.Namer(t.typeName).Forward(t.spell(obj.Signature().Recv().Type()), f.ref(), obj.Signature(), f.slot)
	return t.ifRedeclared(f, comment+"var "+f.slot+" "+t.spell(gotext.MethodExpression(obj))+"\n\n"+forward)
}

func (t *translation) ifRedeclared(f *symbol, text string) string {
	return t.later(func() string {
		if len(f.versions) > 1 {
			return text
		}
		return ""
	})
}

package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/rewrite"
)

// declarations adds the constants, types and functions to the current cell. For a
// whole file it also returns what Go would run: initialisers, init functions and main.
func (t *translation) declarations(b *probe) (after string) {
	for _, s := range t.own {
		if s.kind == kindFunc {
			s.version = t.newSymbol(kindVersion, s.name)
			s.version.same = s
		}
	}
	b.direct = t.native
	b.refer(t.patch, b.decls, (*symbol).hoist)
	var calls []string
	for _, decl := range b.decls.Decls {
		start := b.offset(decl.Pos())
		if start < 0 {
			continue
		}
		whole := t.src.decls[slices.IndexFunc(t.src.decls, func(d span) bool { return start < d.end })]
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if call := t.function(b, decl, whole); decl.Name.Name == "init" {
				calls = append(calls, call)
			} else if call != "" && !t.src.callsMain {
				after = call
			}
		case *ast.GenDecl:
			if decl.Tok == token.VAR {
				t.packageVariables(b, decl)
				continue
			}
			for _, s := range t.own {
				if obj := b.pkg.Scope().Lookup(s.name); s.kind == kindFixed && obj != nil && decl.Pos() <= obj.Pos() && obj.Pos() < decl.End() {
					s.header = t.text(b, decl)
				}
			}
			t.current.declare(t.patch.Slice(whole.start, whole.end))
		}
	}
	var initialisers strings.Builder
	for _, in := range b.info.InitOrder {
		if b.fset.File(in.Rhs.Pos()) != b.fset.File(b.decls.Pos()) { // an earlier cell's
			continue
		}
		var names []string
		for _, v := range in.Lhs {
			if s := b.symbolOf(v); s != nil {
				names = append(names, s.ref())
			} else {
				names = append(names, "_")
			}
		}
		if !slices.Equal(names, []string{"_"}) || !b.info.Types[in.Rhs].IsNil() {
			initialisers.WriteString(strings.Join(names, ", ") + " = " + t.text(b, in.Rhs) + "\n")
		}
	}
	for _, s := range t.own {
		if t.scope[s.key()] == s {
			t.scope[s.key()] = s.target()
		}
		if s.owner != nil && s.same == nil {
			s.owner.methods = append(s.owner.methods, s)
		}
	}
	if len(calls) > 0 || initialisers.Len() > 0 {
		t.before = append(t.before, initialisers.String()+strings.Join(calls, ""))
	}
	return after
}

func (t *translation) text(b *probe, n ast.Node) string {
	return t.patch.Slice(b.offset(n.Pos()), b.offset(n.End()))
}

// packageVariables declares a file's variables. Their initialisers run with the cell.
func (t *translation) packageVariables(b *probe, decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		for _, id := range spec.(*ast.ValueSpec).Names {
			obj := b.info.Defs[id]
			s := b.symbolOf(obj)
			if s == nil {
				continue
			}
			if b.continues(s, obj) {
				t.before = append(t.before, s.ref()+" = "+zero(obj.Type(), s.same.typ)+"\n")
			} else {
				t.declareVariable(s, b.variableType(obj.Type()))
			}
			s.hoist()
		}
	}
}

// observed are the methods that the standard library looks for in any value.
var observed = []string{"String", "Error", "Format", "GoString", "MarshalJSON", "MarshalText", "UnmarshalJSON", "UnmarshalText"}

// function adds a function or method, and returns its call if it is init or main.
//
// One that a later cell declares again with the same signature becomes a variable,
// which each of those cells sets to its own version.
func (t *translation) function(b *probe, decl *ast.FuncDecl, whole span) (call string) {
	obj := b.info.Defs[decl.Name].(*types.Func)
	s := b.symbolOf(obj)
	if decl.Recv == nil && (decl.Name.Name == "init" || decl.Name.Name == "main") {
		if s == nil {
			s = t.newSymbol(kindFunc, "init")
			s.version = t.newSymbol(kindVersion, s.name)
			s.version.same = s
		}
		call = s.ref() + "()\n"
	}
	if s == nil { // named _
		t.current.declare(t.patch.Slice(whole.start, whole.end))
		return ""
	}
	version := s.version
	named := func(from, to int) string {
		return t.patch.Slice(from, b.offset(decl.Name.Pos())-1) + " " + version.ref() + t.patch.Slice(b.offset(decl.Name.End()), to)
	}
	if call != "" || !b.continues(s, obj) {
		s.header = named(b.offset(decl.Pos()), b.offset(decl.Type.End())) + " { for {} }"
		t.current.declare(t.slot(b, s, obj))
		if s.owner != nil && s.owner.step != t.step && s.owner.shown && slices.Contains(observed, s.name) {
			t.note("the method %s.%s comes after the type's first use; in the program, earlier cells see it too", s.owner.name, s.name)
		}
	}
	f := s.target()
	f.versions = append(f.versions, version)
	t.current.declare(named(whole.start, whole.end))
	variable, value := f.ref(), version.ref()
	if f.owner != nil {
		variable, value = f.slot, "("+b.namer().Type(obj.Signature().Recv().Type())+")."+value
	}
	t.before = append(t.before, t.ifRedeclared(f, variable+" = "+value+"\n"))
	return call
}

// slot returns what a function needs if it turns out to have several versions.
func (t *translation) slot(b *probe, s *symbol, obj *types.Func) string {
	const comment = "// Each cell that declares this sets it to its own version.\n"
	if s.owner == nil {
		return t.ifRedeclared(s, comment+"var "+s.ref()+" "+b.namer().Type(obj.Type()))
	}
	s.slot = t.newSymbol(kindOwn, s.owner.name+"_"+s.name).ref()
	recv := b.namer().Type(obj.Signature().Recv().Type())
	return t.ifRedeclared(s, comment+"var "+s.slot+" "+b.namer().Type(rewrite.MethodExpression(obj))+"\n\n"+b.namer().Forward(recv, s.ref(), obj.Signature(), s.slot))
}

func (t *translation) ifRedeclared(f *symbol, text string) string {
	return t.later(func() string {
		if len(f.versions) > 1 {
			return text
		}
		return ""
	})
}

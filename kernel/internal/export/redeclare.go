package export

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
)

// continues makes s an earlier variable or function of the same name and type, if
// there is one. That is how earlier functions come to see the new value or body.
func (b *probe) continues(s *symbol, obj types.Object) bool {
	for _, old := range b.history[s.key()] {
		if old.kind == s.kind && b.sameType(old, obj) {
			s.same = old
			return true
		}
	}
	b.history[s.key()] = append(b.history[s.key()], s)
	return false
}

func (b *probe) sameType(old *symbol, obj types.Object) bool {
	f, isFunc := obj.(*types.Func)
	if isFunc && f.Signature().TypeParams().Len()+f.Signature().RecvTypeParams().Len() > 0 {
		return false // no variable could hold it
	}
	if old.owner == nil {
		earlier := b.pkg.Scope().Lookup(b.probeName(old))
		return earlier != nil && types.Identical(earlier.Type(), obj.Type())
	}
	recv := f.Signature().Recv().Type()
	earlier, _, _ := types.LookupFieldOrMethod(recv, true, b.pkg, b.probeName(old))
	m, ok := earlier.(*types.Func)
	return ok && types.Identical(m.Signature().Recv().Type(), recv) && types.Identical(m.Type(), f.Type())
}

// definition is how some types or constants were declared.
type definition struct {
	text  string
	names []string
	uses  map[string]*symbol // the types and constants that its words meant
}

// definitions returns those of the code, by their place in src.decls.
func (src *source) definitions() map[int]*definition {
	all := map[int]*definition{}
	for i, d := range src.decls {
		text := "package cell;" + src.code[d.start:d.end]
		f, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
		if err != nil || len(f.Decls) != 1 {
			continue
		}
		decl, ok := f.Decls[0].(*ast.GenDecl)
		if !ok || decl.Tok != token.TYPE && decl.Tok != token.CONST {
			continue
		}
		def := &definition{text: text[decl.Pos()-1 : decl.End()-1], uses: map[string]*symbol{}}
		for n := range ast.Preorder(decl) {
			switch n := n.(type) {
			case *ast.Ident:
				def.uses[n.Name] = nil
			case *ast.TypeSpec:
				def.names = append(def.names, n.Name.Name)
			case *ast.ValueSpec:
				for _, id := range n.Names {
					def.names = append(def.names, id.Name)
				}
			}
		}
		if len(def.names) > 0 {
			all[i] = def
		}
	}
	return all
}

// fixed returns the type or constant that a word means, or nil.
func (p *program) fixed(word string) *symbol {
	if s := p.scope[word]; s != nil && s.kind == kindFixed {
		return s
	}
	return nil
}

// dropUnchanged leaves out the types and constants that are declared just as before.
// In a notebook they stay the same types, which other cells' values still fit.
func (t *translation) dropUnchanged() {
	t.definitions = t.src.definitions()
	changed := map[string]bool{}
	for again := true; again; {
		again = false
		for _, def := range t.definitions {
			if !changed[def.names[0]] && (t.native || !t.unchanged(def, changed)) {
				for _, name := range def.names {
					changed[name], again = true, true
				}
			}
		}
	}
	for i, def := range t.definitions {
		if !changed[def.names[0]] {
			t.src.dropped = append(t.src.dropped, i)
			delete(t.definitions, i)
		}
	}
}

func (t *translation) unchanged(def *definition, changed map[string]bool) bool {
	old := t.fixed(def.names[0])
	if old == nil || old.definition == nil || old.definition.text != def.text {
		return false
	}
	for word, meaning := range old.definition.uses {
		if changed[word] || t.fixed(word) != meaning || word == "len" || word == "cap" || word == "unsafe" {
			return false
		}
	}
	// A method that is no longer declared with its type has been taken away.
	return !slices.ContainsFunc(old.methods, func(m *symbol) bool { return m.step == old.step && !t.src.words[m.name] })
}

// recordDefinitions notes what the new types and constants mean, once they are in scope.
func (t *translation) recordDefinitions() {
	for _, def := range t.definitions {
		for word := range def.uses {
			def.uses[word] = t.fixed(word)
		}
		if s := t.fixed(def.names[0]); s != nil {
			s.definition = def
		}
	}
}

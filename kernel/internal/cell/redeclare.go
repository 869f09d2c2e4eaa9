package cell

import (
	"go/ast"
	"go/token"
	"slices"
)

// Running a cell again must not make its types new ones: the variables and
// functions of other cells would no longer fit them.

// definition is how a type or a constant was declared.
type definition struct {
	text    string
	methods []string                // those declared in the same cell
	uses    map[string]*declaration // what each name in the text stood for, if no variable or function
}

// definitions returns the definitions of the cell's types and constants. Their
// uses have the names, and nothing for them yet.
func (s *source) definitions() map[string]*definition {
	all := map[string]*definition{}
	define := func(n ast.Node) *definition {
		d := &definition{text: s.text(n), uses: map[string]*declaration{}}
		mentions(n, func(name string) { d.uses[name] = nil })
		return d
	}
	for _, decl := range s.declarationFile.Decls {
		if isGenDecl(decl, token.CONST) {
			group := define(decl) // a constant may repeat the one above
			for _, name := range declaredNames(decl) {
				all[name.Name] = group
			}
		} else if isGenDecl(decl, token.TYPE) {
			for _, spec := range decl.(*ast.GenDecl).Specs {
				name := spec.(*ast.TypeSpec).Name.Name
				if all[name] != nil {
					return nil // for the type checker to report
				}
				all[name] = define(spec)
			}
		}
	}
	for _, method := range s.methods() {
		if d := all[receiverName(method)]; d != nil {
			d.methods = append(d.methods, method.Name.Name)
		}
	}
	return all
}

func (s *source) methods() (methods []*ast.FuncDecl) {
	for _, decl := range s.declarationFile.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Recv.NumFields() > 0 {
			methods = append(methods, f)
		}
	}
	return methods
}

func receiverName(method *ast.FuncDecl) (name string) {
	mentions(method.Recv.List[0].Type, func(first string) {
		if name == "" {
			name = first
		}
	})
	return name
}

// static returns what a name stands for, unless that is a variable or a function.
func (s *Session) static(name string) *declaration {
	if d := s.names[name]; d != nil && d.variable == nil && d.function == nil {
		return d
	}
	return nil
}

// unchanged returns the names whose definitions are what the session already has:
// the same text, with the same meaning, and no method taken away.
func (s *Session) unchanged(definitions map[string]*definition) map[string]bool {
	same := map[string]bool{}
	for name, d := range definitions {
		if s.names[name] == nil || s.names[name].definition == nil {
			continue
		}
		old := s.names[name].definition
		same[name] = old.text == d.text && !needsVariable(d) &&
			!slices.ContainsFunc(old.methods, func(m string) bool { return !slices.Contains(d.methods, m) })
		for used, meaning := range old.uses {
			same[name] = same[name] && s.static(used) == meaning
		}
	}
	for again := true; again; {
		again = false
		for name, d := range definitions {
			for used := range d.uses {
				if same[name] && definitions[used] != nil && !same[used] {
					same[name], again = false, true
				}
			}
		}
	}
	return same
}

// dropTypes removes the declarations of some types. Their methods stay.
func (s *source) dropTypes(names map[string]bool) {
	s.declarationFile.Decls = slices.DeleteFunc(s.declarationFile.Decls, func(decl ast.Decl) bool {
		if !isGenDecl(decl, token.TYPE) {
			return false
		}
		group := decl.(*ast.GenDecl)
		group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool { return names[spec.(*ast.TypeSpec).Name.Name] })
		return len(group.Specs) == 0
	})
}

// needsVariable reports whether a definition may take a size from a variable, which can change unseen.
func needsVariable(d *definition) bool {
	for _, measure := range []string{"len", "cap", "unsafe"} {
		if _, ok := d.uses[measure]; ok {
			return true
		}
	}
	return false
}

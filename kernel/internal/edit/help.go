package edit

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// Help is what Shift-Tab shows.
type Help struct {
	Name        string // of the object; for a cell's variable, the caller may add its value
	Declaration string // Go: a signature, or a type with its fields and methods
	Doc         string
}

// String returns the help as plain text.
func (h Help) String() string { return strings.TrimSpace(h.Declaration + "\n\n" + h.Doc) }

// Inspect explains the name at offset or, failing that, the function whose
// arguments offset is among.
func Inspect(s *cell.Session, code string, offset int) (Help, bool) {
	offset = clamp(code, offset)
	before := scan(code[:offset])
	var places []int
	if !before.inLiteral && !before.inComment {
		places = append(places, offset)
	}
	for _, b := range slices.Backward(before.open) {
		if b.token == token.LPAREN && len(places) < 3 {
			places = append(places, callee(code, b.offset))
		}
	}
	if before.last.token == token.RPAREN { // just after a call, where editors that close brackets leave the cursor
		if o := scan(code[:before.last.offset]); len(o.open) > 1 {
			places = append(places, callee(code, o.inner().offset))
		}
	}
	for _, place := range places {
		start, end := wordAt(code, place)
		if word := code[start:end]; token.IsIdentifier(word) {
			at := locate(s, code, start, end, word)
			if obj, owner := at.object(word); obj != nil {
				return at.describe(obj, owner), true
			}
		}
	}
	return Help{}, false
}

// callee returns where the name of the function ends whose call opens at paren.
func callee(code string, paren int) int {
	if strings.HasSuffix(code[:paren], "]") { // type arguments
		if o := scan(code[:paren-1]); len(o.open) > 1 {
			return o.inner().offset
		}
	}
	return paren
}

// object returns what the identifier means, and for a field the type that has it.
func (at site) object(name string) (obj types.Object, owner types.Type) {
	if x := at.operand(); x != nil {
		for _, pkg := range at.packages(x) {
			if obj := pkg.Scope().Lookup(name); obj != nil && obj.Exported() {
				return obj, nil
			}
		}
		if owner = at.typeOf(x); owner != nil {
			for _, member := range members(owner) {
				if member.Name() == name {
					return member, owner
				}
			}
		}
		return nil, nil
	}
	if len(at.path) > 0 {
		if obj := at.Info.ObjectOf(at.path[0].(*ast.Ident)); obj != nil {
			return obj, at.literal()
		}
	}
	if obj := at.lookup(name); obj != nil {
		return obj, nil
	}
	if pkgs := at.packages(ast.NewIdent(name)); len(pkgs) > 0 {
		return types.NewPkgName(token.NoPos, nil, name, pkgs[0]), nil
	}
	return nil, nil
}

func (at site) describe(obj types.Object, owner types.Type) Help {
	h := Help{Name: obj.Name(), Declaration: types.ObjectString(obj, front.Qualifier)}
	key := obj.Name()
	switch obj := obj.(type) {
	case *types.PkgName:
		h.Declaration = fmt.Sprintf("import %q", front.Spelt(obj.Imported().Path()))
		h.Doc = library.Doc(obj.Imported().Path(), "")
		return h
	case *types.Const:
		h.Declaration += " = " + obj.Val().String()
	case *types.TypeName:
		h.Declaration = describeType(obj)
	case *types.Func:
		if recv := obj.Signature().Recv(); recv != nil {
			key = typeName(recv.Type()) + "." + key
		}
	case *types.Var:
		if obj.IsField() && owner != nil {
			key = typeName(declarer(owner, obj)) + "." + key
		}
	}
	switch {
	case obj.Pkg() == nil:
		h.Doc = library.Doc("builtin", key)
	case !front.FromCell(obj):
		h.Doc = library.Doc(obj.Pkg().Path(), key)
	case obj.Pkg() != at.Package:
		h.Doc = at.session.Doc(key)
	case obj.Parent() == nil || obj.Parent() == at.Package.Scope(): // the cell's own, and not a local
		h.Doc = front.Docs(at.Files)[key]
	}
	return h
}

func typeName(t types.Type) string {
	if named := front.NamedOf(t); named != nil {
		return named.Obj().Name()
	}
	return ""
}

// declarer returns the type, t or one embedded in it, that declares a field.
func declarer(t types.Type, field *types.Var) types.Type {
	_, path, _ := types.LookupFieldOrMethod(t, true, field.Pkg(), field.Name())
	for ; len(path) > 1; path = path[1:] {
		t = pointee(t).Underlying().(*types.Struct).Field(path[0]).Type()
	}
	return t
}

// describeType lists what a cell can use of a type, a member to a line.
func describeType(name *types.TypeName) string {
	t := name.Type()
	var fields, methods strings.Builder
	for _, member := range members(t) {
		typ := types.TypeString(member.Type(), front.Qualifier)
		if _, isField := member.(*types.Var); isField {
			fmt.Fprintf(&fields, "\t%s %s\n", member.Name(), typ)
		} else {
			fmt.Fprintf(&methods, "\n\t%s%s", member.Name(), strings.TrimPrefix(typ, "func"))
		}
	}
	text := "type " + types.TypeString(t, front.Qualifier)
	switch t.Underlying().(type) {
	case *types.Interface:
		if methods.Len() > 0 {
			return text + " interface {" + methods.String() + "\n}"
		}
		return types.ObjectString(name, front.Qualifier)
	case *types.Struct:
		if text += " struct"; fields.Len() > 0 {
			text += " {\n" + fields.String() + "}"
		}
	default:
		text = types.ObjectString(name, front.Qualifier)
	}
	if methods.Len() > 0 {
		text += "\nmethods:" + methods.String()
	}
	return text
}

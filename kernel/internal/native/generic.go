package native

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/gotext"
)

// Compiled code has no generics, only their instances. So later cells get the source of
// a native cell's generic declarations, to interpret. In front of a function's body goes
// a look-up of its compiled instances, which exist for the predeclared numeric types.

// needsGeneric reports whether a cell that used t could meet a generic type of this cell.
func (u *unit) needsGeneric(t types.Type, seen map[*types.TypeName]bool) bool {
	return gotext.Mentions(t, func(obj *types.TypeName) bool {
		if _, isParam := obj.Type().(*types.TypeParam); isParam || obj.Pkg() != u.Package || seen[obj] {
			return false
		}
		seen[obj] = true
		if named, ok := obj.Type().(*types.Named); ok {
			for m := range named.Methods() {
				if u.needsGeneric(m.Type(), seen) {
					return true
				}
			}
			return front.IsGeneric(obj) || u.needsGeneric(named.Underlying(), seen)
		}
		return front.IsGeneric(obj) || u.needsGeneric(types.Unalias(obj.Type()), seen)
	})
}

// isConstraint reports whether obj is an interface that no value can have.
func isConstraint(obj types.Object) bool {
	i, ok := obj.Type().Underlying().(*types.Interface)
	return ok && !i.IsMethodSet()
}

// interpreted returns the source of the named declarations, and of their methods, on
// their own lines. The functions that find their compiled instances join Declared.
func (u *unit) interpreted(names []string, link *linkFile) string {
	patch := gotext.NewPatch(u.Text)
	start, finds := 0, false
	keep := func(n ast.Node, prefix string) {
		from := u.Offset(n.Pos())
		patch.Replace(start, from, strings.Repeat("\n", strings.Count(u.Text[start:from], "\n"))+";"+prefix)
		start = u.Offset(n.End())
	}
	for _, decl := range u.file.Decls {
		switch decl := decl.(type) {
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && slices.Contains(names, spec.Name.Name) {
					keep(spec, "type ")
				}
			}
		case *ast.FuncDecl:
			name := decl.Name.Name
			if decl.Recv != nil {
				name = front.ReceiverName(decl)
			}
			if !slices.Contains(names, name) {
				continue
			}
			keep(decl, "")
			if finder := u.findInstances(decl, patch, link); finder != nil {
				u.Declared[finder.Name()], finds = u.session.NewDeclaration(finder), true
			}
		}
	}
	code := patch.Slice(0, start)
	if finds {
		code += fmt.Sprintf("\nimport %[1]sunsafe \"unsafe\"\nfunc %[2]s[F any](p %[1]sunsafe.Pointer, _ F) F { return *(*F)(p) }", private, cast)
	}
	return code
}

const cast = private + "cast"

const numericTypes = "int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"

// instances lists the type arguments that a function is compiled with: one numeric
// type throughout, or a slice of it where the constraint wants that.
func instances(sig *types.Signature) (lists []string) {
	for name := range strings.FieldsSeq(numericTypes) {
		var args []types.Type
		var names []string
		for p := range sig.TypeParams().TypeParams() {
			arg := types.Universe.Lookup(name).Type()
			if strings.Contains(p.Constraint().Underlying().String(), "[]") {
				arg = types.NewSlice(arg)
			}
			args, names = append(args, arg), append(names, arg.String())
		}
		if _, err := types.Instantiate(nil, sig, args, true); err == nil {
			lists = append(lists, strings.Join(names, ", "))
		}
	}
	return lists
}

// findInstances compiles instances of a generic function, and makes its source call them.
func (u *unit) findInstances(decl *ast.FuncDecl, patch *gotext.Patch, link *linkFile) types.Object {
	sig := u.Info.Defs[decl.Name].Type().(*types.Signature)
	if sig.TypeParams().Len() == 0 || decl.Body == nil || u.needsGeneric(sig, map[*types.TypeName]bool{}) {
		return nil
	}
	var typeParams, args []string
	for p := range sig.TypeParams().TypeParams() {
		typeParams = append(typeParams, p.Obj().Name())
	}
	for v := range sig.Params().Variables() {
		args = append(args, v.Name())
	}
	lists := instances(sig)
	if len(lists) == 0 || slices.Contains(typeParams, "_") || slices.Contains(args, "_") || slices.Contains(args, "") || slices.Contains(args, decl.Name.Name) {
		return nil
	}
	finder, unsafe := private+decl.Name.Name, link.use("unsafe")
	var table strings.Builder
	for _, list := range lists {
		fmt.Fprintf(&table, "\tcase %q: f := %s[%s]; return %s.Pointer(&f)\n", "func("+list+")", decl.Name.Name, list, unsafe)
	}
	link.declare("func %s(key any) %s.Pointer {\n\tswitch %s.TypeOf(key).String() {\n%s\t}\n\treturn nil\n}", finder, unsafe, link.use("reflect"), &table)
	link.export(finder, finder)

	// The cast takes the function's type from the function itself, so that need not be spelled.
	call := gotext.PassOn(sig, fmt.Sprintf("%s(%s, %s[%s])", cast, private, decl.Name.Name, strings.Join(typeParams, ", ")), args)
	if sig.Results().Len() == 0 {
		call += "; return"
	}
	patch.Insert(u.Offset(decl.Body.Lbrace)+1, fmt.Sprintf("if %s := %s((func(%s))(nil)); %[1]s != nil { %[4]s };", private, finder, strings.Join(typeParams, ", "), call))
	key := types.NewTuple(types.NewParam(token.NoPos, u.Package, "", types.Universe.Lookup("any").Type()))
	found := types.NewTuple(types.NewParam(token.NoPos, u.Package, "", types.Typ[types.UnsafePointer]))
	return types.NewFunc(token.NoPos, u.Package, finder, types.NewSignatureType(nil, nil, nil, key, found, false))
}

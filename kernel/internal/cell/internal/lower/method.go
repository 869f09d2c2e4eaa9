package lower

import (
	"go/ast"
	"go/types"
	"slices"
	"unsafe"

	"golang.org/x/tools/go/ssa"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// method is a method that a cell declared, of one type that is not generic or is an instance.
type method struct {
	name      string
	signature *types.Signature
	slot      machine.Slot
}

func (w *World) findMethod(obj *types.Func) *method {
	list, _ := w.methods.At(front.ReceiverOf(obj)).([]*method)
	for _, m := range list {
		if m.name == obj.Name() && front.SameMethod(m.signature, obj.Signature()) {
			return m
		}
	}
	return nil
}

// methodSlot returns a method's entry, and whether it has just been made.
func (b *build) methodSlot(obj *types.Func) (m *method, isNew bool) {
	if m := b.findMethod(obj); m != nil {
		return m, false
	}
	t := front.ReceiverOf(obj)
	before, _ := b.methods.At(t).([]*method)
	m = &method{name: obj.Name(), signature: obj.Signature()}
	b.methods.Set(t, append(slices.Clip(before), m))
	b.undo = append(b.undo, func() { b.methods.Set(t, before) })
	return m, true
}

// isGenericMethod reports whether a method has type parameters of its own, as Go 1.27 allows.
// Such a method is in no table, and no interface has one.
func isGenericMethod(m *types.Func) bool { return m.Origin().Signature().TypeParams().Len() > 0 }

// refuseGenericMethods refuses a cell at its first mention of one.
func (b *build) refuseGenericMethods(u *Unit) {
	for _, file := range u.Files {
		for n := range ast.Preorder(file) {
			name, _ := n.(*ast.Ident)
			if m, ok := u.Info.ObjectOf(name).(*types.Func); ok && m.Signature().Recv() != nil && isGenericMethod(m) {
				b.pos = name.Pos()
				b.refuse("cells cannot declare or call a generic method such as %s.%s: use a generic function, or keep the method and its calls in a %%%%native cell",
					front.ReceiverOf(m).Obj().Name(), m.Name())
			}
		}
	}
}

func (b *build) declareMethod(obj *types.Func) {
	t := front.ReceiverOf(obj)
	if t.TypeArgs().Len() == 0 {
		m, _ := b.methodSlot(obj)
		b.fill(&m.slot, b.program.FuncValue(obj))
		return
	}
	for _, key := range b.methods.Keys() {
		if instance := key.(*types.Named); instance.Origin() == t.Origin() {
			selection := b.selectDeclared(instance, obj.Name())
			if m := b.findMethod(selection.Obj().(*types.Func)); m != nil {
				b.fill(&m.slot, b.methodBody(selection))
			}
		}
	}
}

// selectDeclared selects one of t's own methods as it is declared now, with no wrapper.
func (b *build) selectDeclared(t *types.Named, name string) *types.Selection {
	if selection := b.program.MethodSets.MethodSet(t).Lookup(t.Obj().Pkg(), name); selection != nil {
		return selection
	}
	return b.program.MethodSets.MethodSet(types.NewPointer(t)).Lookup(t.Obj().Pkg(), name)
}

func (b *build) methodBody(selection *types.Selection) *ssa.Function {
	if pkg := selection.Obj().(*types.Func).Origin().Pkg(); unitOf(pkg) != nil {
		b.includePackage(pkg)
	}
	return b.program.MethodValue(selection)
}

// linkMethod returns the address of a declared method's function value.
func (b *build) linkMethod(obj *types.Func) unsafe.Pointer {
	t := front.ReceiverOf(obj)
	if !b.DeclaredByCell(t) {
		if m := b.findMethod(obj); m != nil { // of a type from a native cell
			return m.slot.Address()
		}
		return b.compiledMethod(obj)
	}
	m, isNew := b.methodSlot(obj)
	if isNew && t.TypeArgs().Len() > 0 {
		selection := b.selectDeclared(t, obj.Name())
		if !front.SameMethod(selection.Obj().(*types.Func).Signature(), obj.Signature()) {
			b.refuse("an earlier generic function needs the old signature of %s.%s: run its cell again", t.Obj().Name(), obj.Name())
		}
		b.fill(&m.slot, b.methodBody(selection))
	}
	return m.slot.Address()
}

// methodTable returns the methods of t and of *t. Each entry follows redefinitions.
func (b *build) methodTable(t types.Type, unexportedToo bool) (table []rtype.Method) {
	onValue := b.program.MethodSets.MethodSet(t)
	for selection := range b.program.MethodSets.MethodSet(types.NewPointer(t)).Methods() {
		obj := selection.Obj().(*types.Func)
		if !obj.Exported() && !unexportedToo || isGenericMethod(obj) {
			continue
		}
		m := b.methodOutline(obj)
		m.OnPointer = b.tableEntry(selection)
		if selection := onValue.Lookup(obj.Pkg(), obj.Name()); selection != nil {
			m.OnValue = b.tableEntry(selection)
		}
		table = append(table, m)
	}
	return table
}

func (b *build) tableEntry(selection *types.Selection) unsafe.Pointer {
	fn := b.methodBody(selection)
	if isWrapper(fn) {
		return b.funcValue(fn)
	}
	return machine.Forward(b.link(fn))
}

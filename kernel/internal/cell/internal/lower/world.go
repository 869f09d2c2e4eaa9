package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"sync/atomic"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// World is the run-time side of a session: what its cells' code shares.
type World struct {
	scope     *front.Scope
	loader    *library.Loader
	builder   hot.Builder                 // nil if there is no compiler
	types     typeutil.Map                // to *runtimeType
	methods   typeutil.Map                // from a named type to its []*method
	instances map[*types.Func][]*instance // of compiled generic functions
	layouts   map[reflect.Type]*machine.Layout
	native    map[*types.TypeName]reflect.Type
}

// NewWorld returns an empty world for the cells of a scope.
func NewWorld(scope *front.Scope, loader *library.Loader) *World {
	w := &World{
		scope:     scope,
		loader:    loader,
		instances: map[*types.Func][]*instance{},
		layouts:   map[reflect.Type]*machine.Layout{},
		native:    map[*types.TypeName]reflect.Type{},
	}
	if loader.Compiler != nil {
		w.builder = loader.Compiler.Background
	}
	scope.Retained = w.retained
	return w
}

// Variable is the storage of a variable that outlives its cell.
type Variable struct {
	// Entity is held so that the scope finds the variable again while any code uses it.
	Entity *front.Entity
	Name   string
	Type   types.Type
	// Lost is set while the variable has no value, because its declaration was
	// restored but has not run.
	Lost atomic.Bool
	// InFile says that it was declared as in a Go file, and not by a statement.
	InFile bool

	address unsafe.Pointer
	layout  *machine.Layout
	runtime *machine.Type // nil if the type has no descriptor
}

// Value returns the variable, addressable. It is invalid if its type is one that
// this binary cannot describe.
func (v *Variable) Value() reflect.Value {
	if v.runtime == nil {
		return reflect.Value{}
	}
	return reflect.NewAt(v.runtime.Descriptor(), v.address).Elem()
}

// LostMessage is the error of reading the variable while it is lost.
func (v *Variable) LostMessage() string {
	return v.Name + " was lost when the worker was replaced: run the cell that declares it, or %replay"
}

// Allocated reports whether the variable has storage yet.
func (v *Variable) Allocated() bool { return v.layout != nil }

// Set gives the variable a value of any type with its layout.
func (v *Variable) Set(value reflect.Value) {
	reflect.NewAt(value.Type(), v.address).Elem().Set(value)
	v.Lost.Store(false)
}

// Zero sets the variable to its zero value.
func (v *Variable) Zero() { v.layout.Clear(v.address) }

// Function is a function that outlives its cell. Redefining it with the same
// signature keeps the Function, so earlier code calls the new definition.
type Function struct {
	Entity  *front.Entity // held as a Variable's is
	Generic *types.Func   // the latest definition, if it is generic

	slot      machine.Slot
	instances []*instance
}

// Address returns the address of the function value that the name stands for now.
func (f *Function) Address() unsafe.Pointer { return f.slot.Address() }

type instance struct {
	arguments []types.Type
	signature *types.Signature
	slot      machine.Slot
}

// Declaration stands for a Variable where a cell's statement declares it.
type Declaration struct {
	Variable *Variable
	Done     func() // is called when the variable has its first value
}

// Unit is a type-checked cell.
type Unit struct {
	Package *types.Package
	// Outer holds an object for each variable and plain function of the session
	// that the cell uses, and for each variable that its statements declare.
	Outer *types.Package
	Files []*ast.File
	Info  *types.Info
	// Bindings has the *Variable, *Declaration or *Function of each object of Outer,
	// and of each variable and function of Package.
	Bindings map[types.Object]any
	// Statements is the function that holds the cell's statements, or nil if they are not to run.
	Statements *types.Func
}

// Later cells instantiate a cell's generic declarations, for which they need its
// Unit. It is kept in the package's scope, to live exactly as long as they do.
const unitName = "·unit"

type keptUnit struct{ *Unit }

func (k keptUnit) Underlying() types.Type { return k }
func (keptUnit) String() string           { return unitName }

// Keep makes the unit's generic declarations available to later cells.
func (u *Unit) Keep() {
	u.Package.Scope().Insert(types.NewVar(token.NoPos, u.Package, unitName, keptUnit{u}))
}

func unitOf(pkg *types.Package) *Unit {
	if obj := pkg.Scope().Lookup(unitName); obj != nil {
		return obj.Type().(keptUnit).Unit
	}
	return nil
}

// DeclaredByCell reports whether a named type's methods are interpreted.
func (w *World) DeclaredByCell(t *types.Named) bool {
	return front.FromCell(t.Obj()) && w.native[t.Obj()] == nil
}

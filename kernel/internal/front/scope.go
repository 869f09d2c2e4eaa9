package front

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"go/types"
	"iter"
	"maps"
	"slices"
	"sync"
	"weak"
)

// Scope holds what the cells of one notebook have declared. Objects and Entity
// may be called at any time, and its other methods from one goroutine at a time.
type Scope struct {
	// Fset has the positions of the cells that are being checked, and of earlier generic code.
	Fset *token.FileSet
	// Retained, if set, lists the types that a back end holds and no name may lead to.
	// When a generic type gains a method, so do its instances among them.
	Retained func() []types.Type

	importer Importer
	linked   []string
	byName   map[string][]string // the linked paths
	detached *types.Package      // of the objects that stand for imports, variables and functions

	changing sync.Mutex // held to change names, and to read it from other goroutines
	names    map[string]*Declaration

	entities      map[string][]weak.Pointer[Entity]
	compiled      map[*types.Package]bool // the cells that CheckCompiled took
	replacedTypes map[string]bool
	docs          map[string]string
	bodies        Bodies

	ledger
}

// Declaration is what a name stands for.
type Declaration struct {
	Object types.Object
	Entity *Entity // nil unless it is a cell's variable or function
	// InFile says that a variable is declared as in a Go file, and not by a statement.
	InFile bool

	definition *definition // of a cell's constant or type
	record     *record     // of a variable, until it is declared
}

// Entity is a variable or a function, through all the cells that declare it. A name that
// is declared again with the same type has the same entity, even if it has meant something
// else in between. So do all generic functions of one name.
//
// The scope holds an entity only while a name stands for it. A back end must hold it
// for as long as it has code that uses it.
type Entity struct {
	Data any // the back end's

	typ    types.Type
	isFunc bool
}

// NewScope returns an empty scope. Linked lists the packages that are imported on first use.
func NewScope(importer Importer, linked []string) *Scope {
	s := &Scope{importer: importer, linked: linked, byName: packagesByName(linked), detached: newPackage()}
	s.cells = map[[sha256.Size]byte]*notebookCell{}
	s.Reset()
	return s
}

// Reset forgets every declaration, and starts a new Fset.
func (s *Scope) Reset() {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.Fset, s.names, s.entities = token.NewFileSet(), map[string]*Declaration{}, map[string][]weak.Pointer[Entity]{}
	s.compiled, s.replacedTypes, s.docs = map[*types.Package]bool{}, map[string]bool{}, map[string]string{}
	s.records, s.bodies = map[string]*record{}, Bodies{}
	for r := s.run; r != nil; r = r.outer {
		r.clear()
	}
}

// Lookup returns what a name stands for, or nil.
func (s *Scope) Lookup(name string) types.Object {
	if d := s.names[name]; d != nil {
		return d.Object
	}
	return nil
}

// Entity returns the variable or function that a name stands for, or nil.
func (s *Scope) Entity(name string) *Entity {
	s.changing.Lock()
	defer s.changing.Unlock()
	if d := s.names[name]; d != nil {
		return d.Entity
	}
	return nil
}

// Objects returns what all the names stand for, imports included, in the order of the names.
func (s *Scope) Objects() iter.Seq[types.Object] {
	s.changing.Lock()
	defer s.changing.Unlock()
	var objects []types.Object
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		objects = append(objects, s.names[name].Object)
	}
	return slices.Values(objects)
}

// Doc returns the doc comment of a declared name, or of a field or method as "T.Name".
func (s *Scope) Doc(name string) string { return s.docs[name] }

// Declare makes the name of d stand for it.
func (s *Scope) Declare(d *Declaration) {
	s.changing.Lock()
	defer s.changing.Unlock()
	name := d.Object.Name()
	if _, wasType := s.Lookup(name).(*types.TypeName); wasType && d.Entity == nil {
		s.replacedTypes[name] = true
	}
	if d.record != nil {
		s.enterVariable(d)
	} else if (!FromCell(d.Object) || isImport(d.Object)) && LocalPackage(d.Object) == nil {
		delete(s.records, name)
	}
	s.names[name] = d
}

// NewVariable returns the declaration of a variable that no Go declares, such as a magic's.
func (s *Scope) NewVariable(name string, t types.Type) (*Declaration, error) {
	if !token.IsIdentifier(name) || name == "_" {
		return nil, &Error{Name: CompileError, Message: fmt.Sprintf("%q cannot be the name of a Go variable: rename it", name)}
	}
	d := s.NewDeclaration(types.NewVar(token.NoPos, s.detached, name, t))
	d.record = s.newRecord(name, isVariable)
	return d, nil
}

// NewDeclaration returns the declaration of an object, and finds its entity if it has one.
func (s *Scope) NewDeclaration(obj types.Object) *Declaration {
	switch obj.(type) {
	case *types.Var:
		// The first type serves them all. A later one can lead to its cell, whose scope has the one before.
		e := s.entityFor(obj.Name(), obj.Type(), false)
		return &Declaration{Object: types.NewVar(token.NoPos, s.detached, obj.Name(), e.typ), Entity: e}
	case *types.Func:
		if IsGeneric(obj) { // each instance is matched by its own signature
			return &Declaration{Object: obj, Entity: s.entityFor(obj.Name(), types.Typ[types.Invalid], true)}
		}
		return &Declaration{Object: detach(obj, s.detached), Entity: s.entityFor(obj.Name(), obj.Type(), true)}
	}
	return &Declaration{Object: obj}
}

func (s *Scope) entityFor(name string, t types.Type, isFunc bool) *Entity {
	s.entities[name] = slices.DeleteFunc(s.entities[name], func(p weak.Pointer[Entity]) bool { return p.Value() == nil })
	for _, p := range s.entities[name] {
		if e := p.Value(); e != nil && e.isFunc == isFunc && types.Identical(e.typ, t) {
			return e
		}
	}
	e := &Entity{typ: t, isFunc: isFunc}
	s.entities[name] = append(s.entities[name], weak.Make(e))
	return e
}

// detach returns a variable or a function like obj that belongs to pkg, and not to obj's cell.
func detach(obj types.Object, pkg *types.Package) types.Object {
	if f, ok := obj.(*types.Func); ok {
		return types.NewFunc(token.NoPos, pkg, f.Name(), f.Signature())
	}
	return types.NewVar(token.NoPos, pkg, obj.Name(), obj.Type())
}

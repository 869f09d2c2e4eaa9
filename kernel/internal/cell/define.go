package cell

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
	"github.com/gpunb/gpunb/kernel/internal/hostlib"
)

func errorf(name, format string, args ...any) error {
	return &Error{Name: name, Message: fmt.Sprintf(format, args...)}
}

// Define declares a variable with the value's own type, or replaces it.
func (s *Session) Define(name string, value any) error {
	if !token.IsIdentifier(name) || name == "_" {
		return errorf(CompileError, "%q cannot be the name of a Go variable: rename it", name)
	}
	if value == nil {
		return errorf(CompileError, "cannot declare %s from nil, which has no type", name)
	}
	given := reflect.ValueOf(value)
	t := s.world.StaticType(given.Type())
	if t == nil {
		var err error
		if t, err = hostlib.TypeOf(given.Type()); err != nil {
			return errorf(Unsupported, "cannot declare %s: %v", name, err)
		}
	}
	v := s.variableFor(name, t)
	if refusal := s.world.Adopt(lower.Native{Variables: map[*lower.Variable]reflect.Value{v: {}}}); refusal != nil {
		return errorf(Unsupported, "cannot declare %s: %v", name, refusal)
	}
	v.Set(given)
	s.variables.add(name, v)
	s.set(name, &declaration{variable: v})
	return nil
}

// Assign gives a variable, lost or not, a value of its type or of its underlying type.
func (s *Session) Assign(name string, value any) error {
	t, ok := s.TypeOf(name)
	if !ok {
		return errorf(CompileError, "undefined: %s", name)
	}
	given := reflect.ValueOf(value)
	if value == nil {
		given = reflect.Zero(t)
	}
	if !given.Type().AssignableTo(t) && (given.Kind() != t.Kind() || !given.CanConvert(t)) {
		return errorf(CompileError, "cannot assign a %T to %s, which is a %v", value, name, t)
	}
	s.names[name].variable.Set(given.Convert(t))
	return nil
}

// Adopt declares compiled functions, types, constants, variables and imports by
// their own names. Symbols has, by name, each function, each variable
// (addressable), each type (as a nil pointer to it), and each method as "T.m"
// with its receiver first. Functions and variables are taken by their layout.
func (s *Session) Adopt(objects []types.Object, symbols map[string]reflect.Value) error {
	native := lower.Native{
		Types:     map[*types.TypeName]reflect.Type{},
		Methods:   map[*types.Func]reflect.Value{},
		Functions: map[*lower.Function]reflect.Value{},
		Variables: map[*lower.Variable]reflect.Value{},
	}
	declared := map[string]*declaration{}
	for _, obj := range objects {
		name, d := obj.Name(), &declaration{object: obj}
		symbol, found := symbols[name]
		switch obj := obj.(type) {
		case *types.Const:
			found = true
		case *types.PkgName:
			d, found = &declaration{imported: obj.Imported()}, true
		case *types.Var:
			d = &declaration{variable: &lower.Variable{Name: name, Type: obj.Type(), InFile: true}}
			native.Variables[d.variable] = symbol
		case *types.Func:
			d = &declaration{function: s.functionFor(name, obj.Signature()), signature: obj.Signature()}
			native.Functions[d.function] = symbol
		case *types.TypeName:
			if found = found || obj.IsAlias(); !found || obj.IsAlias() {
				break
			}
			native.Types[obj] = symbol.Type().Elem()
			for m := range obj.Type().(*types.Named).Methods() {
				if method, ok := symbols[name+"."+m.Name()]; ok {
					native.Methods[m] = method
				}
			}
		}
		if !found {
			return errorf(Unsupported, "the compiled cell lacks %s", name)
		}
		declared[name] = d
	}
	if refusal := s.world.Adopt(native); refusal != nil {
		return errorf(Unsupported, "%v", refusal)
	}
	for name, d := range declared {
		if d.variable != nil {
			s.variables.add(name, d.variable)
		}
		s.set(name, d)
		delete(s.docs, name)
	}
	return nil
}

// Symbol returns what compiled code needs to use an object of Scope: a variable's
// storage, unless it is lost, or the variable that holds a function that is not
// generic. A method's takes the receiver first. All are addressable.
func (s *Session) Symbol(obj types.Object) (reflect.Value, bool) {
	var v reflect.Value
	f, isFunc := obj.(*types.Func)
	switch d := s.names[obj.Name()]; {
	case isFunc && f.Signature().Recv() != nil:
		v = s.world.Slot(f, nil)
	case d == nil:
	case isFunc && d.function != nil && d.function.Generic == nil:
		v = s.world.Slot(f, d.function)
	case d.variable != nil && !d.variable.Lost.Load():
		v = d.variable.Value()
	}
	return v, v.IsValid()
}

package cell

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// Call runs f, which calls a function of the given cell, as if that cell's statements did.
func (s *Session) Call(cell int, f func()) error {
	hot.BeginCell()
	library.BeginProgram()
	if failure := machine.RunCompiled(cell, f); failure != nil {
		return (&Program{cell: cell}).explain(failure)
	}
	return nil
}

// Follow returns the name under which the function f is declared, and a function that calls
// whichever has that name and signature by then. If there is none, it returns "" and f.
func (s *Session) Follow(f any) (name string, latest any) {
	copied := reflect.New(reflect.TypeOf(f))
	copied.Elem().Set(reflect.ValueOf(f))
	word := (*unsafe.Pointer)(copied.UnsafePointer())
	for obj := range s.Objects() {
		if e := s.Entity(obj.Name()); e != nil {
			if declared, ok := e.Data.(*lower.Function); ok && *(*unsafe.Pointer)(declared.Address()) == *word {
				*word = machine.Forward(declared.Address())
				return obj.Name(), copied.Elem().Interface()
			}
		}
	}
	return "", f
}

package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Less returns a function for one sort on this goroutine, which does what otherwise does. That calls
// fn with i and j or, if fn compares values, with the elements from start. Once fn is compiled it is
// called with nothing in between, since each further call would cost as much as the comparison.
func Less(fn reflect.Value, start unsafe.Pointer, otherwise func(i, j int) bool) func(i, j int) bool {
	c := asClosure(rtype.FuncValue(fn))
	if c == nil {
		return otherwise
	}
	t, isNew := currentThread()
	if isNew { // no frame would catch a panic
		t.end()
		return otherwise
	}
	var target, waiting func(i, j int) bool
	waiting = func(i, j int) bool {
		if n := c.code.callable.Load(); n != nil {
			if pass := n.Unit.admit(t.depth + compiledCallWeight); pass != noPass {
				target = n.Less(n.Env, pass, unsafe.Pointer(c), start, waiting)
			}
		}
		return otherwise(i, j)
	}
	target = waiting
	jump := Forward(unsafe.Pointer(&target))
	return *(*func(i, j int) bool)(unsafe.Pointer(&jump))
}

func sorting(algorithm func(any, func(i, j int) bool)) func(any, func(i, j int) bool) {
	return func(x any, less func(i, j int) bool) { algorithm(x, Less(reflect.ValueOf(less), nil, less)) }
}

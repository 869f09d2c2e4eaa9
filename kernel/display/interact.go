package display

import (
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

// Interact shows a control for each parameter of the function f, and calls f with their
// first values. Whenever one is moved it calls f again, between cells. What f prints, displays
// and returns then takes the place of the last call's.
//
//	display.Interact(func(chunks int) any {
//		return gpu.Trace(func() { pipeline(chunks) })
//	}, display.Slider("chunks", 1, 16))
//
// Where controls cannot work, as in a saved notebook or an ordinary program, it shows the first values and
// their result. It panics if the controls don't suit the parameters.
func Interact(f any, controls ...Control) {
	t := reflect.TypeOf(f)
	switch {
	case t == nil || t.Kind() != reflect.Func:
		misuse("Interact", "the first argument is %T, not a function; pass one such as func(n int) any { … }", f)
	case reflect.ValueOf(f).IsNil():
		misuse("Interact", "the function is nil")
	case t.IsVariadic():
		misuse("Interact", "the function is variadic; give it one parameter for each control")
	case len(controls) == 0:
		misuse("Interact", "there is no control; pass a display.Slider or display.Dropdown for each parameter")
	case t.NumIn() != len(controls):
		misuse("Interact", "the function, a %v, needs one control for each parameter, in order: %d, not %d", t, t.NumIn(), len(controls))
	}
	in, bindings := outlet.Interaction{Function: f}, make([]binding, len(controls))
	var first []int64
	var captions []string
	for i, c := range controls {
		b := c.bind(t.In(i))
		bindings[i], in.Controls = b, append(in.Controls, b.Control)
		in.Choices = append(in.Choices, b.choices...)
		first, captions = append(first, b.Position), append(captions, b.Name+" = "+b.label(b.Position))
	}
	in.Caption = strings.Join(captions, ", ")
	in.Call = func(f any, positions []int64) {
		defer drawing.Store(drawing.Swap(&turn{&in}))
		arguments := make([]reflect.Value, len(bindings))
		for i, b := range bindings {
			arguments[i] = b.value(positions[i])
		}
		for _, result := range reflect.ValueOf(f).Call(arguments) {
			if v := result.Interface(); v != nil {
				Show(v)
			}
		}
	}
	if o, ok := destination().(outlet.Interactor); ok {
		o.Interact(in)
		return
	}
	Show(Bundle{Data: map[string]any{mimeText: in.Caption}})
	in.Call(f, first)
}

// A turn is one call of an interaction's function. Its output replaces that of the turn before.
type turn struct{ of *outlet.Interaction }

// drawing is the turn that is running, or nil.
var drawing atomic.Pointer[turn]

// replaces reports whether t has removed what an earlier turn showed. Either may be nil.
func (t *turn) replaces(earlier *turn) bool {
	return t != nil && earlier != nil && t != earlier && t.of == earlier.of
}

func misuse(op, format string, args ...any) {
	panic(fmt.Errorf("display.%s: %s", op, fmt.Sprintf(format, args...)))
}

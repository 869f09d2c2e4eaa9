package library

import (
	"reflect"

	"github.com/gpunb/gpunb/gpu/simt"
)

// A function that uses shared memory is declared for the host too, where it panics whatever the type.
func init() {
	define(Module+"/gpu/simt", map[string]body{
		"Shared":        func(call) []reflect.Value { return results(simt.Shared[int]()) },
		"DynamicShared": func(call) []reflect.Value { return results(simt.DynamicShared[int]()) },
	})
}

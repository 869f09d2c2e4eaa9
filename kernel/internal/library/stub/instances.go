package stub

import (
	"go/types"
	"strings"
)

// arguments are what generic API is compiled for. Package library adapts the result
// to other types.
const arguments = "bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"

// gpuArguments are further ones, for package gpu and those that import it.
const gpuArguments = "Half BFloat16"

// instantiations lists the type arguments that generic is compiled with. Several type
// parameters would multiply, so they get none.
func instantiations(generic types.Object, params *types.TypeParamList) (accepted []types.Type) {
	if params.Len() > 1 {
		return nil
	}
	try := func(scope *types.Scope, names string) {
		for name := range strings.FieldsSeq(names) {
			argument := scope.Lookup(name).Type()
			if _, err := types.Instantiate(nil, generic.Type(), []types.Type{argument}, true); err == nil {
				accepted = append(accepted, argument)
			}
		}
	}
	try(types.Universe, arguments)
	for _, pkg := range append([]*types.Package{generic.Pkg()}, generic.Pkg().Imports()...) {
		if pkg.Path() == "github.com/gpunb/gpunb/gpu" {
			try(pkg.Scope(), gpuArguments)
		}
	}
	return accepted
}

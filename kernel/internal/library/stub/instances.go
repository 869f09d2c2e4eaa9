package stub

import (
	"go/types"
	"strings"
)

// arguments are what generic API is compiled for. Package library adapts the result
// to other types.
const arguments = "bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 complex64 complex128"

// instantiations lists the type argument lists, such as "[float32]", that generic is
// compiled with. Several type parameters would multiply, so they get none.
func instantiations(generic types.Type, params *types.TypeParamList) (lists []string) {
	if params.Len() > 1 {
		return nil
	}
	for name := range strings.FieldsSeq(arguments) {
		if _, err := types.Instantiate(nil, generic, []types.Type{types.Universe.Lookup(name).Type()}, true); err == nil {
			lists = append(lists, "["+name+"]")
		}
	}
	return lists
}

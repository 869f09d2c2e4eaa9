package stub

import (
	"go/types"
	"slices"
	"strings"
)

// Generic API is compiled for these type arguments. Package hostlib adapts the
// result to every other type. Two free parameters multiply, so they get only the
// widest type of each kind, to which hostlib converts.
var (
	singleArguments = strings.Fields("any bool string int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 complex64 complex128")
	pairedArguments = strings.Fields("any string int int64 uint64 float32 float64")
)

// instantiations lists the type argument lists, such as "[float32]", that generic
// is compiled with.
func instantiations(generic types.Type, params *types.TypeParamList) (lists []string) {
	var free []int
	for p := range params.TypeParams() {
		if sliceElement(p) == nil {
			free = append(free, p.Index())
		}
	}
	candidates := singleArguments
	if len(free) > 1 {
		candidates = pairedArguments
	}
	args := make([]types.Type, params.Len())
	var choose func(free []int)
	choose = func(free []int) {
		if len(free) > 0 {
			for _, name := range candidates {
				args[free[0]] = types.Universe.Lookup(name).Type()
				choose(free[1:])
			}
			return
		}
		var names []string
		for p := range params.TypeParams() {
			if elem := sliceElement(p); elem != nil {
				args[p.Index()] = types.NewSlice(args[elem.Index()])
			}
			names = append(names, args[p.Index()].String())
		}
		if _, err := types.Instantiate(nil, generic, slices.Clone(args), true); err == nil {
			lists = append(lists, "["+strings.Join(names, ",")+"]")
		}
	}
	choose(free)
	return lists
}

// sliceElement returns E for a parameter declared as ~[]E, or else nil.
func sliceElement(p *types.TypeParam) *types.TypeParam {
	constraint := p.Constraint().Underlying().(*types.Interface)
	if constraint.NumEmbeddeds() != 1 {
		return nil
	}
	t := constraint.EmbeddedType(0)
	if union, ok := t.(*types.Union); ok && union.Len() == 1 {
		t = union.Term(0).Type()
	}
	if slice, ok := t.(*types.Slice); ok {
		elem, _ := slice.Elem().(*types.TypeParam)
		return elem
	}
	return nil
}

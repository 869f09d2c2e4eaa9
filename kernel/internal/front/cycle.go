package front

import (
	"go/token"
	"go/types"
)

// go/types looks for generic code that instantiates itself without end only if it
// has reported nothing, not even an unused variable. go/ssa would never finish
// with such code, so the search is repeated here.

// flow says that a type parameter is, or is within, the argument for another.
type flow struct {
	from, to *types.TypeParam
	grows    bool
	pos      token.Pos
}

// endlessInstantiation returns where a type argument grows on its way back to itself.
func endlessInstantiation(info *types.Info) token.Pos {
	var flows []flow
	for name, instance := range info.Instances {
		generic, ok := info.Uses[name].Type().(interface{ TypeParams() *types.TypeParamList })
		if !ok || generic.TypeParams().Len() != instance.TypeArgs.Len() {
			continue
		}
		for i := range instance.TypeArgs.Len() {
			argument, to := types.Unalias(instance.TypeArgs.At(i)), generic.TypeParams().At(i)
			parametersIn(argument, func(from *types.TypeParam) {
				flows = append(flows, flow{from, to, types.Type(from) != argument, name.Pos()})
			})
		}
	}
	for _, obj := range info.Defs { // a method has parameters of its own for its type's
		if f, ok := obj.(*types.Func); ok && f.Signature().RecvTypeParams().Len() > 0 {
			for i, own := 0, f.Signature().RecvTypeParams(); i < own.Len(); i++ {
				flows = append(flows, flow{from: ReceiverOf(f).TypeParams().At(i), to: own.At(i)})
			}
		}
	}

	onward := map[*types.TypeParam][]*types.TypeParam{}
	for _, f := range flows {
		onward[f.from] = append(onward[f.from], f.to)
	}
	for _, f := range flows {
		if !f.grows {
			continue
		}
		reached := map[*types.TypeParam]bool{f.to: true}
		for work := []*types.TypeParam{f.to}; len(work) > 0; work = work[1:] {
			for _, next := range onward[work[0]] {
				if !reached[next] {
					reached[next], work = true, append(work, next)
				}
			}
		}
		if reached[f.from] {
			return f.pos
		}
	}
	return token.NoPos
}

func parametersIn(t types.Type, visit func(*types.TypeParam)) {
	switch t := t.(type) {
	case *types.TypeParam:
		visit(t)
	case *types.Interface: // whose methods may lead back to it
		for m := range t.ExplicitMethods() {
			parametersIn(m.Type(), visit)
		}
		return
	}
	for _, part := range Within(t) {
		parametersIn(types.Unalias(part), visit)
	}
}

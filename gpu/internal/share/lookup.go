package share

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// A resolver says what names mean, while one cell is the last.
type resolver struct {
	own     *unit
	earlier []*unit
	found   map[question][]*item
	reached map[*unit]map[string]bool
	needed  map[*item][]*item
	ids     map[*item]string
}

type question struct {
	*unit
	signature.Use
}

func (cs *Cells) resolver(c Cell) *resolver {
	own := read(c)
	return &resolver{own, cs.besides(own), map[question][]*item{}, map[*unit]map[string]bool{}, map[*item][]*item{}, map[*item]string{}}
}

// builtin returns CUDA's own declarations of a name.
func (u *unit) builtin(name string) []*item {
	if list := halves().named[name]; list != nil && u.includes("cuda_fp16.h", "cuda_bf16.h", "mma.h") != nil {
		return list
	}
	return builtins().named[name]
}

// visible returns those of a unit's items that a use in another, or in itself, can mean.
func (r *resolver) visible(in, from *unit, use signature.Use) (list []*item) {
	for _, it := range in.named[use.Name] {
		inner := ""
		if len(it.Scopes) > 0 {
			inner = it.Scopes[len(it.Scopes)-1]
		}
		switch {
		case in != from && (use.Name == "main" || it.Role == signature.Kernel && (!r.own.Program || !use.Launched)):
		case it.Role == signature.Include, it.Role == signature.Macro && (use.In == "" || in == from):
			list = append(list, it)
		case use.In == "" && (inner == "" || from.mentions[inner] || r.isAliased(from, inner)),
			use.In != "" && inner != "" && (use.In == inner || r.isAliased(from, inner)):
			list = append(list, it)
		}
	}
	return list
}

// isAliased reports whether a unit uses an earlier cell's other name for a namespace.
func (r *resolver) isAliased(from *unit, namespace string) bool {
	return slices.ContainsFunc(append(slices.Clip(r.earlier), from), func(u *unit) bool {
		return u.mentions[namespace] && slices.ContainsFunc(u.items, func(it *item) bool {
			return it.Role == signature.Alias && len(it.Names) > 0 && it.Names[0].Type == namespace && from.mentions[it.name()]
		})
	})
}

// first returns the items that a name means before overloads are looked for: the unit's own, or the latest cell's.
// Where CUDA has the name there are none.
func (r *resolver) first(from *unit, use signature.Use) (list []*item, borrowed bool) {
	own := r.visible(from, from, use)
	if slices.ContainsFunc(own, (*item).defines) || use.In == "" && from.builtin(use.Name) != nil || from.tests[use.Name] ||
		use.Condition && !from.mentions[use.Name] || !isWord(use.Name) {
		return own, false
	}
	var weak []*item
	for _, u := range slices.Backward(r.earlier) {
		if theirs := r.visible(u, from, use); u != from && slices.ContainsFunc(theirs, (*item).lendable) {
			return slices.Concat(theirs, own), true
		} else if weak == nil && len(own) == 0 && slices.ContainsFunc(theirs, (*item).mayDefine) {
			weak = theirs
		}
	}
	if len(own)+len(weak) == 0 && use.In == "" && halves().named[use.Name] != nil {
		return r.halfHeader(use.Name), false
	}
	return append(own, weak...), false
}

// halfHeader returns the latest #include of the header that has a 16-bit float or a function of one.
func (r *resolver) halfHeader(name string) []*item {
	header := "cuda_fp16.h"
	if strings.Contains(name, "bfloat") {
		header = "cuda_bf16.h"
	}
	for _, u := range slices.Backward(r.earlier) {
		if it := u.includes(header); it != nil {
			return []*item{it}
		}
	}
	return nil
}

// lookup returns all the items that a use in a unit means.
func (r *resolver) lookup(from *unit, use signature.Use) []*item {
	list, known := r.found[question{from, use}]
	if known {
		return list
	}
	list, borrowed := r.first(from, use)
	rivals := slices.Concat(list, from.builtin(use.Name))
	for _, u := range slices.Backward(r.earlier) {
		var more []*item
		for _, it := range r.visible(u, from, use) {
			if u != from && !from.tests[use.Name] && !use.Condition && !slices.Contains(list, it) && r.joins(it, rivals, from, use, borrowed) {
				more = append(more, it)
			}
		}
		list, rivals = append(list, more...), append(rivals, more...)
	}
	r.found[question{from, use}] = list
	return list
}

// overruled returns the latest earlier definition that could take one of the cell's calls in one file, but loses it to CUDA's, or nil.
func (r *resolver) overruled(use signature.Use) *item {
	if use.Arguments < 0 || use.In != "" || r.own.builtin(use.Name) == nil || slices.ContainsFunc(r.own.named[use.Name], (*item).defines) {
		return nil
	}
	meant := r.lookup(r.own, use)
	for _, u := range slices.Backward(r.earlier) {
		for _, it := range r.visible(u, r.own, use) {
			fits := isMacro(it) || it.Role == signature.Function && it.takes(use.Arguments) && r.classes(it) == nil
			if fits && it.defines() && !slices.Contains(meant, it) {
				return it
			}
		}
	}
	return nil
}

// joins reports whether another cell's overload or addition goes with the items that a name already means.
// Beside a cell's own function or CUDA's, only one does that could not take their calls.
func (r *resolver) joins(it *item, rivals []*item, from *unit, use signature.Use, borrowed bool) bool {
	rivals = slices.DeleteFunc(slices.Clone(rivals), func(rival *item) bool { return rival.Promise && rival.unit.Name != "" })
	if it.Role == signature.Addition {
		return borrowed && r.agree(it.unit, from, use.Name) && !slices.ContainsFunc(rivals, func(rival *item) bool { return rival.Key == it.Key && rival.Role == it.Role })
	}
	if it.Role != signature.Function {
		return false
	}
	classes := r.classes(it)
	for _, class := range classes {
		if !r.agree(it.unit, from, class) {
			return false
		}
	}
	if borrowed {
		return !slices.ContainsFunc(rivals, func(rival *item) bool {
			return rival.Role != signature.Function && rival.Role != signature.Addition || rival.scope() == it.scope() && rival.Key == it.Key ||
				rival.Template && !r.distinct(it, rival)
		})
	}
	if it.isOperator() {
		rivals = slices.DeleteFunc(rivals, func(rival *item) bool {
			return rival.Role == signature.Function && rival.Key != it.Key && (!rival.Template || r.classes(rival) != nil)
		})
	}
	wanted := slices.ContainsFunc(classes, func(class string) bool { return r.reach(from)[class] }) || len(classes) == 0 && it.takes(use.Arguments)
	return wanted && !slices.ContainsFunc(rivals, func(rival *item) bool { return !r.distinct(it, rival) })
}

// distinct reports whether two items of one name can stand together, with no call that both could take.
func (r *resolver) distinct(a, b *item) bool {
	if a.Role == signature.Macro || b.Role == signature.Macro {
		return false
	} else if b.unit == builtins() && a.Role == signature.Function && strings.HasPrefix(b.name(), "atomic") {
		return true // its pointer is to a type that CUDA's lack, such as atomicMax's to a float
	}
	return a.scope() != b.scope() && a.Role != signature.Include && b.Role != signature.Include ||
		a.Role == signature.Function && b.Role == signature.Function &&
			(a.Most < b.Least || b.Most < a.Least || !a.Template && !b.Template && !slices.Equal(r.classes(a), r.classes(b)))
}

// classes returns the names of the classes among a function's parameters.
func (r *resolver) classes(f *item) (names []string) {
	var isClass func(u *unit, name string, depth int) bool
	isClass = func(u *unit, name string, depth int) bool {
		list, _ := r.first(u, signature.Use{Name: name})
		return slices.ContainsFunc(slices.Concat(list, u.builtin(name)), func(it *item) bool {
			return it.Role == signature.Class || it.Role == signature.Include ||
				it.Role == signature.Alias && depth < 8 && isClass(it.unit, it.Names[0].Type, depth+1)
		})
	}
	for _, name := range f.Takes {
		if isClass(f.unit, name, 0) {
			names = append(names, name)
		}
	}
	return names
}

// agree reports whether a type's name means the same in two units.
func (r *resolver) agree(a, b *unit, name string) bool {
	words := func(u *unit) (text string) {
		list, _ := r.first(u, signature.Use{Name: name})
		for _, it := range list {
			if it.defines() {
				text += it.Words
			}
		}
		return text
	}
	return words(a) == words(b)
}

// reach returns the names that a unit mentions, and those that their definitions do, however indirectly.
func (r *resolver) reach(u *unit) map[string]bool {
	if r.reached[u] != nil {
		return r.reached[u]
	}
	names, seen := maps.Clone(u.mentions), map[*item]bool{}
	for queue := slices.Clone(u.items); len(queue) > 0; queue = queue[1:] {
		for _, use := range queue[0].Uses {
			names[use.Name] = true
			list, _ := r.first(queue[0].unit, use)
			for _, it := range slices.Concat(list, u.builtin(use.Name)) {
				if !seen[it] {
					seen[it], queue = true, append(queue, it)
				}
			}
		}
	}
	r.reached[u] = names
	return names
}

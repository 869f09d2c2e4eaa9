package front

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// sameMeaning reports whether code would mean the same with either declaration of a name. Both may be nil.
func sameMeaning(a, b *Declaration) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	switch x := a.Object.(type) {
	case *types.Const:
		y, ok := b.Object.(*types.Const)
		return ok && types.Identical(x.Type(), y.Type()) && constant.Compare(x.Val(), token.EQL, y.Val())
	case *types.TypeName:
		y, ok := b.Object.(*types.TypeName)
		return ok && types.Identical(x.Type(), y.Type())
	case *types.PkgName:
		y, ok := b.Object.(*types.PkgName)
		return ok && x.Imported() == y.Imported()
	}
	return a.Object == b.Object || a.Entity != nil && a.Entity == b.Entity
}

// outdated reports whether a use would get something else from a name that stands for now, with the record r.
func (u use) outdated(now *Declaration, r *record) bool {
	switch {
	case u.cell == nil || r == nil:
		return false
	case u.held && u.version != r.version:
		return true
	case u.method != nil:
		return !slices.ContainsFunc(slices.Collect(ReceiverOf(u.method).Origin().Methods()), func(m *types.Func) bool {
			return m.Name() == u.method.Name() && (IsGeneric(m) && m.Type().String() == u.method.Type().String() || SameMethod(m.Signature(), u.method.Signature()))
		})
	case u.meant == nil: // a generic declaration that only its compiled cell has
		return false
	case !sameMeaning(u.meant, now):
		return true
	case u.instance.Type != nil && now != u.meant: // all generic functions of a name are one entity
		arguments := slices.Collect(u.instance.TypeArgs.Types())
		if now.Object.Type().(*types.Signature).TypeParams().Len() != len(arguments) {
			return true
		}
		t, err := types.Instantiate(nil, now.Object.Type(), arguments, true)
		return err != nil || !types.Identical(t, u.instance.Type)
	}
	return false
}

// stale is outdated, but for a type that is new only because its cell has run again: its old copy behaves alike.
func (s *Scope) stale(u use) bool {
	r := s.recordOf(u.name)
	return u.outdated(s.meaning(u.name), r) && (r.kind != isType || r.version != u.version)
}

// calledByLibraries are the methods that compiled code commonly calls.
var calledByLibraries = strings.Fields("String Error Format GoString Len Less Swap Push Pop Read Write MarshalJSON UnmarshalJSON ServeHTTP At")

// reached returns the records of all that the run's statements may call or read, however indirectly.
func (r *Run) reached() (list []*record) {
	s := r.scope
	seen, dynamic := map[*record]bool{nil: true}, slices.Clone(calledByLibraries)
	var visit func([]use)
	visit = func(uses []use) {
		for _, u := range uses {
			if method, ok := strings.CutPrefix(u.name, "."); ok && !slices.Contains(dynamic, method) {
				dynamic = append(dynamic, method)
			}
			if next := s.recordOf(u.name); !seen[next] && u.cell != nil && !s.stale(u) {
				seen[next], list = true, append(list, next)
				visit(next.uses)
			}
		}
	}
	visit(r.uses)
	for done := 0; done < len(list); { // methods may lead to more types, and to calls of more methods
		done = len(list)
		for _, t := range list {
			if t.kind != isType {
				continue
			}
			for _, name := range dynamic {
				if m := s.records[t.name+"."+name]; !seen[m] {
					seen[m], list = true, append(list, m)
					visit(m.uses)
				}
			}
		}
	}
	return list
}

// UsesStale reports whether the run's statements may use something that is stale.
func (r *Run) UsesStale() bool {
	return slices.ContainsFunc(r.reached(), func(used *record) bool { return slices.ContainsFunc(used.uses, r.scope.stale) })
}

// Borrowed returns the variables that the run's statements may use by way of compiled code, and not by name.
func (r *Run) Borrowed() (variables []*Entity) {
	for _, used := range r.reached() {
		if used.source == nil || !used.source.compiled || used.kind == isVariable {
			continue
		}
		for _, u := range used.uses {
			named := r.pending[u.name] != nil || slices.ContainsFunc(r.uses, func(own use) bool { return own.name == u.name })
			if u.meant != nil && u.meant.Entity != nil && !u.meant.Entity.isFunc && !named {
				variables = append(variables, u.meant.Entity)
			}
		}
	}
	return variables
}

// Used describes, a line for each fault, what is stale among all that the run's statements
// may use. It leaves out what the run has described before.
func (r *Run) Used() []string {
	s := r.scope
	var found []fault
	statements := &record{name: "This cell", kind: isFunction}
	for _, u := range r.uses {
		if s.stale(u) && s.recordOf(u.name).again { // they were compiled before it was declared again
			found = append(found, fault{statements, u})
		}
	}
	reached := r.reached()
	for _, used := range reached {
		// Whoever has renamed a function or a kernel has most likely changed it too.
		if used.withdrawn && (!used.heard || used.successor != "" && (used.kind == isFunction || used.kind == isMethod || used.source == nil)) {
			used.heard, found = true, append(found, fault{record: used})
		}
		for _, u := range used.uses {
			// A dependent of the cell's own variable is declared again when that has its value.
			if due := r.pending[u.name] != nil && used.kind != isVariable && s.follows(u, s.recordOf(u.name)); s.stale(u) && !due {
				found = append(found, fault{used, u})
			}
		}
	}
	return r.describe(append(found, r.usedOrigins(reached)...))
}

// LeftBehind is Used for what the run's declarations have made stale, whether it is used or not.
func (r *Run) LeftBehind() []string {
	s := r.scope
	if !slices.Contains(slices.Collect(maps.Values(r.changed)), true) {
		return r.describe(r.leftOrigins())
	}
	var found []fault
	for _, old := range s.inOrder(func(old *record) bool { return len(old.uses) > 0 || old.withdrawn }) {
		if old.source != nil && old.source.program && old.cell != r.cell && !old.again && old.failure == "" && old.usesOwn(r.changed) {
			continue // one pasted program has replaced another
		}
		if old.withdrawn {
			if r.changed[old.name] && (old.kind == isFunction && old.name != "main" || old.kind == isMethod) {
				found = append(found, fault{record: old})
			}
			continue
		}
		for _, u := range old.uses {
			// A notebook that is run again from its top repeats declarations that later cells had replaced.
			if now := s.records[u.name]; r.changed[u.name] && u.cell != nil && now != nil && (!r.Unchanged || now.cell == u.cell) && (now.withdrawn || s.stale(u)) {
				found = append(found, fault{old, u})
			}
		}
	}
	return r.describe(append(found, r.leftOrigins()...))
}

// usesOwn reports whether a declaration uses one of the names as its own cell declared it.
func (r *record) usesOwn(names map[string]bool) bool {
	return slices.ContainsFunc(r.uses, func(u use) bool { return names[u.name] && u.cell == r.cell })
}

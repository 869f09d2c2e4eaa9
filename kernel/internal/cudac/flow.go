package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/gpunb/gpunb/gpu/text/units"
)

// A kernel is walked with all its calls inlined, in no order, and again until nothing is learnt.
// That gives each variable the places that the pointers, slices and functions in it may refer to.

const (
	maxCalls  = 50000    // once they are inlined
	maxShared = 48 << 10 // the static shared memory that a kernel may have, on every card
)

// A life is a stretch of source, in a call at some depth. The zero life is the whole launch's.
type life struct {
	depth    int
	from, to token.Pos
}

func (a life) covers(b life) bool {
	return a.depth < b.depth || a.depth == b.depth && a.from <= b.from && b.to <= a.to
}

// A place is a variable, a buffer, shared memory, the storage of a literal, or a function.
type place struct {
	name         string
	lasts, scope life // it lasts at least so long, and may be read for at most so long
	holds        refs
	written      bool
	call         func(from *frame, site ast.Node, arguments []refs) []refs
}

// refs is the places that a value may refer to, each with the field that does so, if that is known.
type refs map[ref]bool

type ref struct {
	*place
	field string
}

func refTo(p *place) refs { return refs{{place: p}: true} }

func union(all ...refs) refs {
	joined := refs{}
	for _, r := range all {
		maps.Copy(joined, r)
	}
	return joined
}

// inField notes that a value goes into a field, if it is itself a pointer or a slice.
func (r refs) inField(field string, t types.Type) refs {
	if element(t) == t {
		return r
	}
	tagged := refs{}
	for to := range r {
		tagged[ref{to.place, field}] = true
	}
	return tagged
}

// only returns those that a value of some type can have. Field is where it was taken from, or "".
func (r refs) only(t types.Type, field string) refs {
	if isPlain(t) {
		return nil
	} else if element(t) == t {
		return r
	}
	kept := refs{}
	for to := range r {
		if field == "" || to.field == "" || to.field == field {
			kept[ref{place: to.place}] = true
		}
	}
	return kept
}

// load returns what the places hold.
func (r refs) load() refs {
	return union(each(slices.Collect(maps.Keys(r)), func(to ref) refs { return to.holds })...)
}

// flow is the walk of one kernel.
type flow struct {
	round, calls, sharedBytes int
	learnt                    bool
	shared                    map[site]*place
	dynamic                   *place
	closed                    map[*function]*frame // of the functions that take no references, which need only one
}

type site struct {
	node ast.Node
	of   any
}

// A frame is one inlined call.
type frame struct {
	*function
	flow    *flow
	node    ast.Node
	lexical *frame // in which a lambda was written
	depth   int
	round   int

	places      map[any]*place // by variable, or by the node that makes them
	calls       map[site]*frame
	results     []refs
	block, turn life // of the variables, and of the literals' storage, at the present statement
}

// follow walks a kernel. It reports for each parameter whether it may be written through, and whether there is dynamic shared memory.
func follow(kernel *function) (written []bool, dynamic bool) {
	fl := &flow{shared: map[site]*place{}, closed: map[*function]*frame{}, learnt: true}
	launch := &frame{function: kernel, flow: fl, calls: map[site]*frame{}}
	buffers := each(parameters(kernel.Object.Signature()), func(*types.Var) *place { return &place{name: "a buffer", holds: refs{}} })
	for fl.learnt {
		fl.learnt = false
		fl.round++
		launch.enter(kernel, kernel.Decl, each(buffers, refTo))
	}
	return each(buffers, func(p *place) bool { return p.written }), fl.dynamic != nil
}

// refuse blames the frame's present statement.
func (fr *frame) refuse(pos token.Pos, format string, args ...any) {
	fr.pos, fr.caller = pos, nil
	fr.function.refuse(format, args...)
}

// frameFor returns the frame of a call, in which node is a function.
func (fr *frame) frameFor(key site, f *function, node ast.Node, lexical *frame) *frame {
	if fr.calls[key] == nil {
		if fr.flow.calls++; fr.depth > maxDepth {
			fr.refuse(key.node.Pos(), "this function may call itself, which could overrun a thread's small stack; use a loop")
		} else if fr.flow.calls > maxCalls {
			fr.refuse(key.node.Pos(), "the kernel makes more than %d calls once they are inlined, as a device needs them; call from loops", maxCalls)
		}
		fr.calls[key] = &frame{function: f, flow: fr.flow, node: node, lexical: lexical, depth: fr.depth + 1, places: map[any]*place{}, calls: map[site]*frame{}}
	}
	callee := fr.calls[key]
	callee.block = life{callee.depth, node.Pos(), node.End()}
	callee.turn = callee.block
	return callee
}

// enter walks a declared function.
func (fr *frame) enter(f *function, at ast.Node, arguments []refs) []refs {
	key := site{at, f}
	if len(union(arguments...)) == 0 {
		if fr.flow.closed[f] == nil {
			fr.flow.closed[f] = fr.frameFor(key, f, f.Decl, nil)
		}
		if fr.calls[key] = fr.flow.closed[f]; fr.calls[key].round == fr.flow.round {
			return fr.calls[key].results
		}
	} else if fr.calls[key] == fr.flow.closed[f] {
		delete(fr.calls, key)
	}
	return fr.frameFor(key, f, f.Decl, nil).run(f.Object.Signature(), f.Decl.Body, arguments)
}

func (fr *frame) run(sig *types.Signature, body *ast.BlockStmt, arguments []refs) []refs {
	for len(fr.results) < sig.Results().Len() {
		fr.results = append(fr.results, refs{})
	}
	for i, v := range parameters(sig) {
		fr.store(refTo(fr.place(v, v.Name(), fr.block)), arguments[i].only(fr.concrete(v.Type()), ""), v.Pos())
	}
	named := each(slices.Collect(sig.Results().Variables()), func(v *types.Var) *place { return fr.place(v, v.Name(), fr.block) })
	fr.round = fr.flow.round
	fr.statement(body)
	for i, p := range named {
		fr.giveBack(i, p.holds, body.Rbrace)
	}
	return fr.results
}

// place returns that of a variable or a node, which it makes at first sight.
func (fr *frame) place(key any, name string, lasts life) *place {
	if fr.places[key] == nil {
		fr.places[key] = &place{name: name, lasts: lasts, scope: lasts, holds: refs{}}
	}
	return fr.places[key]
}

// fresh returns new storage that holds some references.
func (fr *frame) fresh(n ast.Node, holds refs) refs {
	p := refTo(fr.place(n, "", fr.turn))
	fr.store(p, holds, n.Pos())
	return p
}

func (p *place) String() string {
	if p.name == "" {
		return "a literal, new or make"
	}
	return p.name
}

func (fr *frame) learn(into, more refs) {
	before := len(into)
	maps.Copy(into, more)
	fr.flow.learnt = fr.flow.learnt || len(into) > before
}

func (fr *frame) store(places, value refs, pos token.Pos) {
	for p := range places {
		p.written = true
		for to := range value {
			if !to.lasts.covers(p.scope) {
				fr.refuse(pos, "this keeps a pointer or a slice for longer than what it refers to (%v) lasts, and a device has no heap; "+
					"declare a variable for that as far out as %v is, or store the value itself", to.place, p.place)
			}
		}
		fr.learn(p.holds, value)
	}
}

func (fr *frame) giveBack(i int, value refs, pos token.Pos) {
	for to := range value {
		if to.lasts.depth >= fr.depth {
			fr.refuse(pos, "this returns a pointer or a slice, but what it refers to (%v) ends with the call, and a device has no heap; "+
				"return the value itself, such as an array, or let the caller pass a pointer or a slice to fill", to.place)
		}
	}
	fr.learn(fr.results[i], value)
}

// library follows a call of package simt, since the others take no pointers.
func (fr *frame) library(c *callee, at ast.Node, arguments []refs) []refs {
	fl, key := fr.flow, site{at, fr.function}
	switch name := c.object.Name(); {
	case isAtomic(c.object):
		for to := range arguments[0] {
			if to.lasts.depth > 0 {
				fr.refuse(at.Pos(), "an atomic works on a buffer or on shared memory, and this may get the thread's own memory (%v); use plain arithmetic there", to.place)
			}
		}
		fr.store(arguments[0], nil, at.Pos())
	case c.holder != nil && byPointer(c.object):
		fr.store(arguments[0], nil, at.Pos())
	case c.object.Pkg().Path() != simtPath || name != "Shared" && name != "DynamicShared":
	case fl.shared[key] != nil:
		return []refs{refTo(fl.shared[key])}
	default:
		if fl.shared[key] = (&place{name: "shared memory", holds: refs{}}); name == "Shared" {
			if fl.sharedBytes += int(sizes.Sizeof(c.arguments[0])); fl.sharedBytes > maxShared {
				fr.refuse(at.Pos(), "this brings the kernel's simt.Shared memory to %s, and the limit is %s; for more, use simt.DynamicShared", units.Bytes(fl.sharedBytes), units.Bytes(maxShared))
			}
		} else if fl.dynamic != nil {
			fr.refuse(at.Pos(), "a launch has one piece of dynamic shared memory, so this second simt.DynamicShared would overlap the first; slice that one's result, or use a struct as its element")
		} else {
			fl.dynamic = fl.shared[key]
		}
		return []refs{refTo(fl.shared[key])}
	}
	return nil
}

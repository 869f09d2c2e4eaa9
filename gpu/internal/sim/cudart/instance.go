package cudart

import (
	"cmp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// An instance is a cudaGraphExec_t: a copy of a graph, which the simulator has captured.
type instance struct {
	graph  *graph
	handle driver.Graph
	works  []*work
	ops    []record.Op
}

func (t *thread) instance(h handle) *instance {
	return lookUp[*instance](t, h, invalidValue, "instantiated graph")
}

func (t *thread) instantiate(p address, h handle) {
	in := &instance{}
	t.need(p)
	t.build(in, t.graph(h).clone())
	t.create(p, in)
}

// build has the simulator capture a graph. A node goes in the stream of one that it follows, if that is still the last there.
func (t *thread) build(in *instance, g *graph) {
	ordered := inOrder(g.nodes)
	check(len(ordered) == len(g.nodes), "the graph's dependencies form a cycle")
	type place struct {
		stream driver.Stream
		event  driver.Event
		ops    []int // the last that it or its predecessors have
	}
	branches := false
	for i := 1; i < len(ordered); i++ {
		branches = branches || !slices.Contains(ordered[i].after, ordered[i-1])
	}
	d, built := t.dev, instance{graph: g}
	t.device(func() (err error) {
		keep := func(e error) { err = cmp.Or(err, e) }
		mark := func(s driver.Stream) driver.Event {
			e, _ := d.NewEvent() // which never fails, as NewStream doesn't
			keep(d.Record(s, e))
			return e
		}
		first, _ := d.NewStream(true, 0)
		keep(d.BeginCapture(first))
		start, places, tails := mark(first), map[*node]place{}, map[driver.Stream]*node{first: nil}
		for i, n := range ordered {
			p := place{stream: first}
			if j := slices.IndexFunc(n.after, func(before *node) bool { return tails[places[before].stream] == before }); j >= 0 {
				p.stream = places[n.after[j]].stream
			} else if i > 0 {
				p.stream, _ = d.NewStream(true, 0)
				keep(d.Wait(p.stream, start))
			}
			for _, before := range n.after {
				if p.ops = append(p.ops, places[before].ops...); places[before].stream != p.stream {
					keep(d.Wait(p.stream, places[before].event))
				}
			}
			for _, w := range n.works {
				op := w.op
				op.After = slices.Compact(slices.Sorted(slices.Values(p.ops)))
				p.ops, built.ops, built.works = []int{len(built.ops)}, append(built.ops, op), append(built.works, w)
				keep(w.run(p.stream, 0))
			}
			if branches {
				p.event = mark(p.stream)
			}
			places[n], tails[p.stream] = p, n
		}
		for _, n := range ordered {
			if p := places[n]; tails[p.stream] == n && p.stream != first {
				keep(d.Wait(first, p.event))
			}
		}
		handle, ended := d.EndCapture(first)
		for s := range tails {
			keep(d.DestroyStream(s))
		}
		built.handle = handle
		return cmp.Or(err, ended, d.DestroyGraph(in.handle))
	})
	*in = built
}

func (t *thread) setInstanceKernel(h, which handle, params address) {
	in := t.instance(h)
	i := slices.IndexFunc(in.graph.nodes, func(n *node) bool { return n.handle == which && n.kind() == 0 })
	check(i >= 0, "the node is no kernel of the graph that was instantiated")
	in.graph.nodes[i].works = []*work{t.kernelNode(params)}
	t.build(in, in.graph)
}

func (t *thread) updateInstance(h, from handle, result address) {
	const topologyChanged int32 = 2
	in, g := t.instance(h), t.graph(from).clone()
	if !slices.EqualFunc(in.graph.nodes, g.nodes, func(a, b *node) bool { return a.kind() == b.kind() && len(a.after) == len(b.after) }) {
		t.put(result, topologyChanged)
		fail(updateFailure, "the graph has other nodes or dependencies than the one that was instantiated")
	}
	for i, n := range g.nodes {
		n.handle = in.graph.nodes[i].handle
	}
	t.build(in, g)
	t.put(result, int32(0))
}

// launchGraph waits for a graph that copies pageable memory, which the simulator moves before and after all the rest.
func (t *thread) launchGraph(h, to handle) {
	in, s := t.instance(h), t.streamForWork(to)
	if s.capture != nil {
		t.spoil([]*capture{s.capture}, captureUnsupported, "a graph cannot be launched into a stream that is being captured")
	}
	var tag driver.Tag
	pageable := slices.ContainsFunc(in.ops, func(op record.Op) bool { return op.Pageable })
	for _, w := range in.works {
		if w.before != nil {
			w.before(t)
		}
		if t.Recorder != nil && w.written != nil {
			t.Recorder.Issue(t.began, s.ID, w.written, nil)
		}
	}
	if t.Recorder != nil {
		tag = t.Recorder.Issue(t.began, s.ID, nil, nil)
	}
	if t.Counted != nil {
		t.Counted.Replays++
	}
	t.device(func() error { return t.dev.Replay(s.handle, in.handle, tag) })
	if t.noteWork(record.Call{Kind: record.Replay}, s, tag, in.ops); pageable {
		t.began = t.dev.Now()
		t.synchronizeStream(to)
		for _, w := range in.works {
			if w.after != nil {
				w.after(t)
			}
		}
	}
}

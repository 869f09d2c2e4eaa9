package cudart

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A graph is work, and the order that it must keep.
type graph struct{ nodes []*node }

type node struct {
	handle handle
	works  []*work // in turn; none in an empty node
	after  []*node
}

func (t *thread) graph(h handle) *graph { return lookUp[*graph](t, h, invalidValue, "graph") }
func (t *thread) node(h handle) *node   { return lookUp[*node](t, h, invalidValue, "node") }

// kind returns the cudaGraphNodeType.
func (n *node) kind() int32 {
	if len(n.works) == 0 {
		return 5
	}
	return [...]int32{record.Kernel: 0, record.Upload: 1, record.Download: 1, record.DeviceCopy: 1, record.Memset: 2, record.Callback: 3}[n.works[0].op.Kind]
}

// inOrder returns some nodes and all that they follow, each after those that it follows. It returns nil for a cycle.
func inOrder(nodes []*node) (ordered []*node) {
	done := map[*node]bool{}
	var visit func(n *node) bool
	visit = func(n *node) bool {
		if finished, seen := done[n]; seen {
			return finished
		}
		done[n] = false
		if slices.ContainsFunc(n.after, func(before *node) bool { return !visit(before) }) {
			return false
		}
		done[n], ordered = true, append(ordered, n)
		return true
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return !visit(n) }) {
		return nil
	}
	return ordered
}

// clone returns a copy whose nodes keep the handles of the originals.
func (g *graph) clone() *graph {
	twin, twins := &graph{}, map[*node]*node{}
	for _, n := range g.nodes {
		twins[n] = &node{handle: n.handle, works: n.works}
		twin.nodes = append(twin.nodes, twins[n])
	}
	for _, n := range g.nodes {
		for _, before := range n.after {
			twins[n].after = append(twins[n].after, twins[before])
		}
	}
	return twin
}

func (t *thread) cloneGraph(p address, h handle) {
	twin := t.graph(h).clone()
	for _, n := range twin.nodes {
		n.handle = t.adopt(n)
	}
	t.create(p, twin)
}

func (t *thread) destroyGraph(h handle) {
	for _, n := range t.graph(h).nodes {
		delete(t.objects, n.handle)
	}
	delete(t.objects, h)
}

func (t *thread) newNode(g *graph, after []*node, works []*work) *node {
	for _, w := range works {
		if w.op.Site = t.site; w.run == nil {
			refuse("the simulator doesn't support a copy within the host as part of a graph")
		}
	}
	n := &node{works: works, after: slices.Clip(after)}
	n.handle, g.nodes = t.adopt(n), append(g.nodes, n)
	return n
}

// nodesAt reads an array of a graph's nodes.
func (t *thread) nodesAt(g *graph, p address, count uint64) (nodes []*node) {
	check(count <= uint64(len(g.nodes)*len(g.nodes)), "the graph has fewer nodes than %d", count)
	for i := range address(count) {
		var h handle
		t.get(&h, p+8*i)
		nodes = append(nodes, t.node(h))
		check(slices.Contains(g.nodes, nodes[i]), "a node belongs to another graph")
	}
	return nodes
}

func (t *thread) addNode(p address, h handle, after address, count uint64, works ...*work) {
	g := t.graph(h)
	t.need(p)
	t.put(p, t.newNode(g, t.nodesAt(g, after, count), works).handle)
}

func (t *thread) addDependencies(h handle, from, to address, count uint64) {
	g := t.graph(h)
	before := t.nodesAt(g, from, count)
	for i, n := range t.nodesAt(g, to, count) {
		n.after = append(n.after, before[i])
	}
}

// kernelNode reads a cudaKernelNodeParams.
func (t *thread) kernelNode(params address) *work {
	var p struct {
		Function    address
		Grid, Block [3]uint32
		Shared, _   uint32
		Arguments   address
	}
	t.get(&p, params)
	w := t.launch(t.kernel(p.Function), config{Grid: p.Grid, Block: p.Block, Shared: uint64(p.Shared)}, t.listed(p.Arguments))
	w.op.Site = t.site
	return w
}

func (t *thread) addMemsetNode(result address, h handle, after address, count uint64, params address) {
	var p struct {
		To          address
		Pitch       uint64
		Value, Size uint32
		Count, Rows uint64
	}
	t.get(&p, params)
	check(p.Size == 1 || p.Size == 2 || p.Size == 4, "an element has 1, 2 or 4 bytes, not %d", p.Size)
	t.addNode(result, h, after, count, t.memset(p.To, p.Pitch, p.Value, uint64(p.Size), p.Count, p.Rows)...)
}

func (t *thread) addHostNode(result address, h handle, after address, count uint64, params address) {
	var p [2]address
	t.get(&p, params)
	t.addNode(result, h, after, count, t.hostWork(hostFunction{Function: p[0], Data: p[1]}))
}

// listNodes stores the count of nodes, and as many of their handles as there is room for.
func (t *thread) listNodes(h handle, list, countAt address, roots bool) {
	var handles []handle
	for _, n := range t.graph(h).nodes {
		if !roots || len(n.after) == 0 {
			handles = append(handles, n.handle)
		}
	}
	if list != 0 {
		var room uint64
		t.get(&room, countAt)
		handles = handles[:min(room, uint64(len(handles)))]
		t.put(list, handles)
	}
	t.put(countAt, uint64(len(handles)))
}

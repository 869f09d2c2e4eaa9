package sim

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// capture is guarded by Device.mu.
type capture struct {
	streams []*stream // the first began it
	nodes   []node
	ended   bool
}

type graph struct{ nodes []node }

// join lets s wait for an event of the capture c, which is nil for an ordinary event.
func (c *capture) join(s *stream) error {
	switch {
	case c == s.capture:
		return nil
	case c != nil && c.ended:
		return &driver.Error{Code: driver.CapturedEvent, Message: "the event was recorded in a capture that has ended"}
	case s.capture != nil:
		return &driver.Error{Code: driver.CaptureIsolation, Message: "a capturing stream can wait only for events recorded in its own capture"}
	case s.ID == 0:
		return &driver.Error{Code: driver.CaptureUnsupported, Message: "the default stream cannot join a capture"}
	}
	s.capture, c.streams = c, append(c.streams, s)
	return nil
}

// joined reports whether the first stream waits, directly or not, for all the work.
func (c *capture) joined() bool {
	awaited := map[int]bool{c.streams[0].ID: true}
	records := map[int]bool{}
	for i := len(c.nodes) - 1; i >= 0; i-- {
		n := &c.nodes[i]
		id := n.call.Stream.ID
		awaited[id] = awaited[id] || records[i]
		switch {
		case n.effect != nil && !awaited[id]:
			return false
		case n.call.Kind == model.Wait && awaited[id]:
			records[n.record] = true
		}
	}
	return true
}

// BeginCapture makes the stream record its work.
func (d *Device) BeginCapture(h driver.Stream) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.streams[h]
	s.capture = &capture{streams: []*stream{s}}
	return nil
}

// EndCapture turns what was recorded into a graph.
func (d *Device) EndCapture(h driver.Stream) (driver.Graph, error) {
	d.mu.Lock()
	c := d.streams[h].capture
	c.ended = true
	for _, s := range c.streams {
		s.capture = nil
	}
	joined, nodes := c.joined(), c.nodes
	c.nodes, c.streams = nil, nil
	d.mu.Unlock()
	if !joined {
		return 0, &driver.Error{Code: driver.CaptureUnjoined, Message: "the capturing stream has not waited for the work of a stream that joined it"}
	}
	// Instantiating prepares each node much as launching it would.
	if err := d.Work(d.profile.Calls.Launch*time.Duration(1+len(nodes)), nil); err != nil {
		return 0, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	g := driver.Graph(d.handle())
	d.graphs[g] = &graph{nodes}
	return g, nil
}

// Replay queues the graph's nodes.
func (d *Device) Replay(s driver.Stream, h driver.Graph, tag driver.Tag) error {
	d.mu.Lock()
	g := d.graphs[h]
	d.mu.Unlock()
	calls := make([]model.Call, len(g.nodes))
	place := 0
	for i := range g.nodes {
		if g.nodes[i].effect != nil {
			place++
		}
		calls[i] = g.nodes[i].instance(d, tag, place)
	}
	return d.do(&call{Call: model.Call{Kind: model.Replay, Nodes: calls}, stream: d.stream(s), issued: func(*model.Op) { d.expectCallbacks(calls...) }}, nil)
}

// DestroyGraph forgets the graph. Queued replays go on.
func (d *Device) DestroyGraph(h driver.Graph) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.graphs, h)
	return nil
}

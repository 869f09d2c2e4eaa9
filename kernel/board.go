package kernel

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

// maxPanels work at one time. A further one closes the oldest.
const maxPanels = 100

// board holds the panels, and keeps the front ends' copies of them up to date. It is the
// supervisor's, so that it can say what has become of a panel whose worker is gone.
type board struct {
	mu sync.Mutex
	// publish sends a message in answer to the latest request that ran code. It is nil without a front end.
	publish func(t protocol.Type, content object)
	owner   string   // of the panels that open now
	panels  []*panel // oldest first
	// headings are those of the panels whose first call is running, innermost last.
	headings [][]wire.Event
}

// begin comes before code runs. Its output will replace its owner's, and so any panels there.
func (b *board) begin(owner string, publish func(protocol.Type, object)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.owner, b.publish, b.headings = owner, publish, nil
	b.closeOwned(owner)
}

// outputsFor returns what to show for an event of the worker's output.
func (b *board) outputsFor(e wire.Event, worker *process) []wire.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e.Kind {
	case wire.Controls:
		p := &panel{id: e.ID, owner: b.owner, controls: e.Controls}
		p.release = func() { worker.send(wire.Command{Verb: wire.Release, ID: p.id}) }
		if b.publish == nil {
			p.release()
			return []wire.Event{displayOf(object{"text/plain": e.Caption})}
		}
		if len(b.panels) == maxPanels {
			b.close(b.panels[0])
		}
		for _, part := range p.parts() {
			b.publish(protocol.TypeCommOpen, object{
				"comm_id": p.comm(part), "target_name": widgetTarget, "data": object{"state": p.state(part), "buffer_paths": []any{}},
			})
		}
		b.panels, b.headings = append(b.panels, p), append(b.headings, p.heading(e.Caption))
		return b.headings[len(b.headings)-1]
	case wire.FirstResult:
		if len(b.headings) == 0 {
			return nil
		}
		b.headings = b.headings[:len(b.headings)-1]
		return []wire.Event{(&panel{id: e.ID}).ending()}
	case wire.Clear: // a function that clears its output means to keep its controls
		return append([]wire.Event{e}, slices.Concat(b.headings...)...)
	}
	return []wire.Event{e}
}

func displayOf(data object) wire.Event {
	bundle, _ := json.Marshal(wire.Bundle{Data: data}) // text and numbers always encode
	return wire.Event{Kind: wire.Display, Bundle: bundle}
}

// find returns the panel that has a comm, or nil, and the part that it is.
func (b *board) find(comm string) (*panel, string) {
	id, part, _ := strings.Cut(comm, "-")
	if i := slices.IndexFunc(b.panels, func(p *panel) bool { return p.id == id }); i >= 0 && slices.Contains(b.panels[i].parts(), part) {
		return b.panels[i], part
	}
	return nil, ""
}

func (b *board) update(p *panel, part string, state object) {
	b.publish(protocol.TypeCommMsg, stateMessage(p.comm(part), "update", state))
}

func stateMessage(comm, method string, state object) object {
	return object{"comm_id": comm, "data": object{"method": method, "state": state, "buffer_paths": []any{}}}
}

func (b *board) close(p *panel) {
	b.panels = slices.DeleteFunc(b.panels, func(other *panel) bool { return other == p })
	p.release()
	for _, part := range slices.Backward(p.parts()) {
		b.publish(protocol.TypeCommClose, object{"comm_id": p.comm(part), "data": object{}})
	}
	b.closeOwned(p.id)
}

// closeAll makes a page that stays open go back to the first results.
func (b *board) closeAll() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.panels) > 0 {
		b.close(b.panels[0])
	}
}

func (b *board) closeOwned(owner string) {
	for _, p := range slices.Clone(b.panels) {
		if owner != "" && p.owner == owner {
			b.close(p)
		}
	}
}

// stop disables every panel, and says there when that happened.
func (b *board) stop(when string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.panels {
		if p.stopped != "" {
			continue
		}
		p.stopped = when
		p.release()
		for _, part := range p.parts() {
			if p.control(part) != nil {
				b.update(p, part, object{"disabled": true})
			}
		}
		b.update(p, outputPart, object{"outputs": p.shown()})
	}
}

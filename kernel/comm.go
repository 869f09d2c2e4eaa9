package kernel

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/protocol"
)

// The comm targets of ipywidgets' protocol, and its version.
const widgetTarget, controlTarget, widgetProtocol = "jupyter.widget", "jupyter.widget.control", "2.1.0"

// commMessage is the content of any message about comms.
type commMessage struct {
	ID     string `json:"comm_id"`
	Target string `json:"target_name"`
	Data   json.RawMessage
}

// widgetData is the Data of a message to a widget.
type widgetData struct {
	Method string
	State  map[string]json.RawMessage
}

func readComm(m *protocol.Message) (c commMessage, data widgetData, err error) {
	err = m.Decode(&c)
	_ = json.Unmarshal(c.Data, &data) // another target's data has no method that is known here
	return c, data, err
}

// commPublisher returns a function that publishes in answer to a request.
func (s *server) commPublisher(parent *protocol.Message) func(protocol.Type, object) {
	return func(t protocol.Type, content object) {
		if t == protocol.TypeCommOpen {
			s.publish(parent, t, protocol.WithMetadata{Content: content, Metadata: object{"version": widgetProtocol}})
		} else {
			s.publish(parent, t, content)
		}
	}
}

// models returns what describe makes of each widget's model, by the id of its comm.
func (b *board) models(describe func(p *panel, part string) object) object {
	b.mu.Lock()
	defer b.mu.Unlock()
	models := object{}
	for _, p := range b.panels {
		for _, part := range p.parts() {
			models[p.comm(part)] = describe(p, part)
		}
	}
	return models
}

func (s *server) commInfo(m *protocol.Message) (object, error) {
	c, _, err := readComm(m)
	comms := object{}
	if c.Target == "" || c.Target == widgetTarget {
		comms = s.supervisor.board.models(func(*panel, string) object { return object{"target_name": widgetTarget} })
	}
	return object{"comms": comms}, err
}

// commOpen closes the comm at once, as a kernel must when it has no such target. It accepts
// the one by which a page that has been loaded again asks for the widgets.
func (s *server) commOpen(m *protocol.Message) (object, error) {
	c, _, err := readComm(m)
	if err == nil && c.Target != controlTarget {
		s.publish(m, protocol.TypeCommClose, object{"comm_id": c.ID, "data": object{}})
	}
	return nil, err
}

func (s *server) commClose(m *protocol.Message) (object, error) {
	c, _, err := readComm(m)
	b := &s.supervisor.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if p, _ := b.find(c.ID); p != nil {
		b.close(p)
	}
	return nil, err
}

func (s *server) commMsg(m *protocol.Message) (object, error) {
	c, data, err := readComm(m)
	b := &s.supervisor.board
	last := s.backlog.add(c.ID, -1) == 0
	if data.Method == "request_states" {
		states := b.models(func(p *panel, part string) object {
			state := p.state(part)
			return object{
				"model_name": state["_model_name"], "model_module": state["_model_module"], "model_module_version": state["_model_module_version"], "state": state,
			}
		})
		s.publish(m, protocol.TypeCommMsg, object{"comm_id": c.ID, "data": object{"method": "update_states", "states": states, "buffer_paths": []any{}}})
	} else if p := b.answer(c.ID, data, s.commPublisher(m)); p != nil && last {
		s.supervisor.move(p, s.commPublisher(m))
	}
	return nil, err
}

// answer takes a message to a widget. It returns the panel if its function should be called.
func (b *board) answer(comm string, data widgetData, publish func(protocol.Type, object)) *panel {
	b.mu.Lock()
	defer b.mu.Unlock()
	p, part := b.find(comm)
	if p == nil {
		if id, _, ours := strings.Cut(comm, "-"); ours && data.Method == "update" { // it is of a kernel that was killed
			publish(protocol.TypeCommClose, object{"comm_id": (&panel{id: id}).comm(boxPart), "data": object{}})
		}
		return nil
	}
	c := p.control(part)
	switch {
	case data.Method == "request_state":
		publish(protocol.TypeCommMsg, stateMessage(comm, "update", p.state(part)))
	case data.Method == "update" && c != nil && data.State[positionKey(c)] != nil:
		key, before := positionKey(c), c.Position
		publish(protocol.TypeCommMsg, stateMessage(comm, "echo_update", object{key: data.State[key]})) // for other pages
		var asked *int64
		if json.Unmarshal(data.State[key], &asked) != nil {
			asked = nil
		}
		if asked != nil && p.stopped == "" { // a number that is typed in may lie between the steps
			c.Position = c.Min + (min(max(*asked, c.Min), c.Max)-c.Min+c.Step/2)/c.Step*c.Step
		}
		if asked == nil || *asked != c.Position {
			publish(protocol.TypeCommMsg, stateMessage(comm, "update", object{key: c.Position}))
		}
		p.due = p.due || c.Position != before
	}
	if !p.due {
		return nil
	}
	return p
}

// backlog counts the messages to each panel that wait in the queue, so that of many moves only the last makes a call.
type backlog struct {
	mu      sync.Mutex
	waiting map[string]int
}

// add counts a message to a comm in or out, and returns how many then wait for its panel.
func (b *backlog) add(comm string, n int) int {
	id, _, _ := strings.Cut(comm, "-")
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting[id] += n; b.waiting[id] == 0 {
		delete(b.waiting, id)
	}
	return b.waiting[id]
}

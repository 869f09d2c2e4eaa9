package kernel

import (
	"errors"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

// stdinWait is how long a client's stdin socket may lag behind its shell socket.
const stdinWait = 2 * time.Second

func (s *server) execute(m *protocol.Message) (object, error) {
	s.supervisor.turn.Lock()
	defer s.supervisor.turn.Unlock()
	in := protocol.ExecuteRequest{StoreHistory: true}
	if err := m.Decode(&in); err != nil {
		content := errorContent(newError(wire.UsageError, err.Error()))
		content["execution_count"] = s.supervisor.count
		return content, nil
	}
	r := Request{
		Code: in.Code, ID: m.CellID(), Silent: in.Silent, NoHistory: !in.StoreHistory, Expressions: in.UserExpressions,
		Output: func(o Output) { s.publishOutput(m, o) },
	}
	if in.AllowStdin {
		r.Input = func(cancel <-chan struct{}) (string, bool) { return s.input(m, cancel) }
	}
	r.watched = s.watched(m, in)
	s.supervisor.board.begin(r.ID, s.commPublisher(m))
	s.pace.begin()
	reply := s.supervisor.execute(r, func(count int) {
		if !in.Silent {
			s.publish(m, protocol.TypeExecuteInput, object{"code": in.Code, "execution_count": count})
		}
	})
	s.pace.begin() // for background output

	content := object{}
	if reply.Error != nil {
		content = errorContent(reply.Error)
	}
	payload, values := []object{}, object{}
	if reply.Page != "" {
		payload = append(payload, object{"source": "page", "start": 0, "data": object{"text/plain": reply.Page}})
	}
	for key, e := range reply.Expressions {
		values[key] = object{"status": "ok", "data": e.Data, "metadata": e.Metadata}
		if e.Error != nil {
			values[key] = errorContent(e.Error)
		}
	}
	content["execution_count"], content["payload"], content["user_expressions"] = reply.Count, payload, values
	return content, nil
}

func (s *server) abort(*protocol.Message) (object, error) {
	s.supervisor.turn.Lock()
	defer s.supervisor.turn.Unlock()
	return object{"status": "aborted", "execution_count": s.supervisor.count}, nil
}

func (s *server) publishOutput(parent *protocol.Message, o Output) {
	content := o.Content()
	if o.DisplayID != "" {
		content["transient"] = object{"display_id": o.DisplayID}
	} else if o.Type == DisplayData || o.Type == UpdateDisplay {
		content["transient"] = object{}
	}
	switch admitted, first := s.pace.admit(o); {
	case admitted:
		s.publish(parent, protocol.Type(o.Type), content)
	case first:
		s.publish(parent, protocol.Type(Stream), object{"name": "stderr", "text": "\ngpunb: output still waiting to be shown was dropped at the interrupt.\n"})
	}
}

// input asks the client that sent the running cell for a line.
func (s *server) input(cell *protocol.Message, cancel <-chan struct{}) (line string, ok bool) {
	stdin := s.sockets.Stdin
	// Late answers to a question that was interrupted must not answer this one.
	for stale := true; stale; {
		select {
		case <-stdin.Messages():
		case <-time.After(time.Millisecond):
			stale = false
		}
	}
	var id string
	for deadline := time.Now().Add(stdinWait); ; {
		var err error
		if id, err = stdin.Send(cell, protocol.TypeInput, object{"prompt": "", "password": false}); err == nil {
			break
		}
		if !errors.Is(err, protocol.ErrNoClient) || time.Now().After(deadline) {
			return "", false
		}
		select {
		case <-cancel:
			return "", false
		case <-time.After(10 * time.Millisecond):
		}
	}
	for {
		select {
		case m := <-stdin.Messages():
			var answer struct{ Value string }
			// jupyter_client names no parent; JupyterLab names the question.
			answers := m.Parent.ID == "" || m.Parent.ID == id || m.Parent.ID == cell.Header.ID
			if m.Header.Type == protocol.TypeInput.Reply() && answers && m.Decode(&answer) == nil {
				return answer.Value, answer.Value != "\x04" // Ctrl-D, as consoles send it
			}
		case <-cancel:
			return "", false
		}
	}
}

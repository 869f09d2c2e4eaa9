package kernel

import (
	"time"

	"github.com/gpunb/gpunb/protocol"
)

const (
	// maxQueued requests wait in memory; more wait, unread, in their clients.
	maxQueued = 4096
	// A cell can fail before the rest of a "Run All" has arrived. So its reply
	// waits until no request has come for settle, or for maxSettle in all.
	settle    = 20 * time.Millisecond
	maxSettle = time.Second
)

// queued is a request, and the socket that its reply leaves by.
type queued struct {
	*protocol.Message
	router *protocol.Router
}

func (s *server) shellLoop() {
	for {
		select {
		case m := <-s.sockets.Shell.Messages():
			q := queued{m, s.sockets.Shell}
			if t := m.Header.Type; t == protocol.TypeInterrupt || t == protocol.TypeShutdown {
				s.dispatch(q, immediate[t], nil) // older clients send these here
			} else {
				s.enqueue(q)
			}
		case <-s.done:
			return
		}
	}
}

func (s *server) enqueue(q queued) {
	select {
	case s.queue <- q:
	case <-s.done:
	}
}

// queueLoop answers requests in order. When a cell fails, the cells that came
// before its reply left are aborted, and those sent in answer to it are not.
func (s *server) queueLoop() {
	for {
		var q queued
		select {
		case q = <-s.queue:
		case <-s.done:
			return
		}
		var doomed []queued
		s.supervisor.forgetInterrupt() // before "busy", so that an interrupt that follows it is kept
		s.dispatch(q, handlerFor(q), func(reply object) {
			if reply["status"] == "error" && stopsOnError(q.Message) {
				doomed = s.collect()
			}
		})
		for _, q := range doomed {
			h := handlerFor(q)
			if q.Header.Type == protocol.TypeExecute {
				h = (*server).abort
			}
			s.dispatch(q, h, nil)
		}
	}
}

func handlerFor(q queued) handler {
	if h := inTurn[q.Header.Type]; h != nil {
		return h
	}
	return immediate[q.Header.Type]
}

func stopsOnError(m *protocol.Message) bool {
	r := protocol.ExecuteRequest{StopOnError: true}
	return m.Header.Type == protocol.TypeExecute && m.Decode(&r) == nil && r.StopOnError && !r.Silent
}

func (s *server) collect() (waiting []queued) {
	for limit := time.After(maxSettle); ; {
		select {
		case q := <-s.queue:
			if q.Header.Type == protocol.TypeExecute {
				q.Content = nil // it will never run
			}
			waiting = append(waiting, q)
		case <-time.After(settle):
			if len(s.queue) == 0 {
				return waiting
			}
		case <-limit:
			return waiting
		case <-s.done:
			return waiting
		}
	}
}

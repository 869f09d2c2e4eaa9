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

// waitsInQueue reports whether a request waits for those before it. Any other is answered at once.
func (s *server) waitsInQueue(q queued) bool {
	switch q.Header.Type {
	case protocol.TypeExecute, protocol.TypeComplete, protocol.TypeInspect, protocol.TypeIsComplete, protocol.TypeHistory, protocol.TypeCommMsg:
		return true // they need the supervisor, which does one thing at a time
	case protocol.TypeInterrupt, protocol.TypeShutdown:
		return false // older clients send these to the shell socket
	}
	return q.router == s.sockets.Shell
}

// receive takes the requests of the shell or the control socket.
func (s *server) receive(router *protocol.Router) {
	for {
		select {
		case m := <-router.Messages():
			q := queued{m, router}
			if !s.waitsInQueue(q) {
				s.dispatch(q, handlers[m.Header.Type], nil)
				continue
			}
			if m.Header.Type == protocol.TypeCommMsg {
				c, _, _ := readComm(m) // a malformed message has no panel
				s.backlog.add(c.ID, 1)
			}
			select {
			case s.queue <- q:
			case <-s.done:
			}
		case <-s.done:
			return
		}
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
		var behind []queued
		s.supervisor.forgetInterrupt() // before "busy", so that an interrupt that follows it is kept
		s.dispatch(q, handlers[q.Header.Type], func(reply object) {
			if reply["status"] == "error" && stopsOnError(q.Message) {
				behind = s.collect()
			}
		})
		for _, q := range behind {
			h := handlers[q.Header.Type]
			if q.Header.Type == protocol.TypeExecute {
				h = (*server).abort
			}
			s.dispatch(q, h, nil)
		}
	}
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

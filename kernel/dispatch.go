package kernel

import (
	"errors"
	"fmt"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

// object is the content of a message.
type object = map[string]any

// A handler returns the content of the reply. Its status is "ok" unless it says otherwise.
type handler func(*server, *protocol.Message) (object, error)

var handlers = map[protocol.Type]handler{
	protocol.TypeExecute:    (*server).execute,
	protocol.TypeComplete:   (*server).complete,
	protocol.TypeInspect:    (*server).inspect,
	protocol.TypeIsComplete: (*server).isComplete,
	protocol.TypeHistory:    (*server).history,
	protocol.TypeKernelInfo: (*server).kernelInfo,
	protocol.TypeCommInfo:   (*server).commInfo,
	protocol.TypeCommOpen:   (*server).commOpen,
	protocol.TypeCommMsg:    (*server).commMsg,
	protocol.TypeCommClose:  (*server).commClose,
	protocol.TypeConnect:    (*server).connect,
	protocol.TypeInterrupt:  func(*server, *protocol.Message) (object, error) { return object{}, nil },
	protocol.TypeShutdown:   (*server).shutdown,
}

// dispatch answers a request between a busy and an idle status. beforeReply may be nil.
func (s *server) dispatch(q queued, h handler, beforeReply func(object)) {
	if q.Header.Type == protocol.TypeInterrupt {
		s.interrupt() // first, since publishing can wait on a slow subscriber
	}
	s.status(q.Message, "busy")
	var content object
	err := fmt.Errorf("this kernel doesn't support %s", q.Header.Type)
	if h != nil {
		content, err = h(s, q.Message)
	}
	if replyType := q.Header.Type.Reply(); replyType != "" {
		if err != nil {
			content = errorContent(newError(wire.UsageError, err.Error()))
		} else if content["status"] == nil {
			content["status"] = "ok"
		}
		if beforeReply != nil {
			beforeReply(content)
		}
		if _, err := q.router.Send(q.Message, replyType, content); err != nil && !errors.Is(err, protocol.ErrNoClient) {
			s.logf("%v", err)
		}
	}
	s.status(q.Message, "idle")
	if q.Header.Type == protocol.TypeShutdown && err == nil {
		s.stop()
	}
}

func (s *server) status(parent *protocol.Message, state string) {
	s.publish(parent, protocol.TypeStatus, object{"execution_state": state})
}

func (s *server) publish(parent *protocol.Message, t protocol.Type, content any) {
	if err := s.sockets.IOPub.Publish(parent, t, content); err != nil {
		s.logf("%v", err)
	}
}

func errorContent(e *Error) object {
	return object{"status": "error", "ename": e.Name, "evalue": e.Value, "traceback": e.Traceback}
}

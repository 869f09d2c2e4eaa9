package kernel

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/gpunb/gpunb/protocol"
)

const maxPattern = 1 << 10

func (s *server) kernelInfo(*protocol.Message) (object, error) {
	version := cmp.Or(s.version, "devel")
	return object{
		"protocol_version":       protocol.Version,
		"implementation":         "gpunb",
		"implementation_version": version,
		"language_info": object{
			"name":            "go",
			"version":         strings.TrimPrefix(runtime.Version(), "go"),
			"mimetype":        "text/x-go",
			"file_extension":  ".go",
			"pygments_lexer":  "go",
			"codemirror_mode": "go",
		},
		"banner":             "gpunb " + version + ": GPU experiments in Go. Run %help to start.",
		"debugger":           false,
		"supported_features": []string{},
		"help_links": []object{
			{"text": "Go standard library", "url": "https://pkg.go.dev/std"},
			{"text": "CUDA programming guide", "url": "https://docs.nvidia.com/cuda/cuda-c-programming-guide/"},
		},
	}, nil
}

func (s *server) connect(*protocol.Message) (object, error) {
	c := s.sockets.Connection
	return object{
		"shell_port": c.ShellPort, "iopub_port": c.IOPubPort, "stdin_port": c.StdinPort,
		"hb_port": c.HeartbeatPort, "control_port": c.ControlPort,
	}, nil
}

func (s *server) shutdown(m *protocol.Message) (object, error) {
	var r struct{ Restart bool }
	if err := m.Decode(&r); err != nil {
		return nil, err
	}
	s.supervisor.board.closeAll()
	content := object{"status": "ok", "restart": r.Restart}
	s.publish(m, protocol.TypeShutdown.Reply(), content) // for the other clients
	return content, nil
}

func (s *server) history(m *protocol.Message) (object, error) {
	var r protocol.HistoryRequest
	if err := m.Decode(&r); err != nil {
		return nil, err
	}
	if len(r.Pattern) > maxPattern {
		return nil, fmt.Errorf("the pattern is longer than %d bytes", maxPattern)
	}
	s.supervisor.turn.Lock()
	defer s.supervisor.turn.Unlock()
	return object{"history": s.supervisor.history.query(r)}, nil
}

package protocol

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Version is the version of the messaging protocol that this package speaks.
const Version = "5.4"

// Type is the type of a message.
type Type string

// Requests. Each is answered by a message of its Reply type.
const (
	TypeKernelInfo Type = "kernel_info_request"
	TypeExecute    Type = "execute_request"
	TypeComplete   Type = "complete_request"
	TypeInspect    Type = "inspect_request"
	TypeIsComplete Type = "is_complete_request"
	TypeHistory    Type = "history_request"
	TypeCommInfo   Type = "comm_info_request"
	TypeConnect    Type = "connect_request"
	TypeInterrupt  Type = "interrupt_request"
	TypeShutdown   Type = "shutdown_request"
	TypeInput      Type = "input_request"
)

// Messages that get no reply.
const (
	TypeStatus       Type = "status"
	TypeExecuteInput Type = "execute_input"
	TypeWelcome      Type = "iopub_welcome"
	TypeCommOpen     Type = "comm_open"
	TypeCommMsg      Type = "comm_msg"
	TypeCommClose    Type = "comm_close"
)

// Reply returns the type that answers t, or "" if t is not a request.
func (t Type) Reply() Type {
	if name, isRequest := strings.CutSuffix(string(t), "_request"); isRequest && name != "" {
		return Type(name + "_reply")
	}
	return ""
}

// Header identifies a message.
type Header struct {
	ID       string `json:"msg_id"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Type     Type   `json:"msg_type"`
	Version  string `json:"version"`
}

// Message is a message whose signature has been checked.
type Message struct {
	Header   Header
	Parent   Header          // zero if the message answers nothing
	Metadata json.RawMessage // a JSON object
	Content  json.RawMessage // a JSON object

	// rawHeader is echoed as the parent of answers, with any fields that Header lacks.
	rawHeader []byte
	envelope  [][]byte // the frames before the delimiter
	peer      string   // identity of the connection that it came from
}

// WithMetadata is the content of a message to send, with the metadata that goes beside it.
type WithMetadata struct{ Content, Metadata any }

// Decode stores the content in v. Fields that the content lacks keep their
// values, so a caller sets the defaults first.
func (m *Message) Decode(v any) error {
	if err := json.Unmarshal(m.Content, v); err != nil {
		return fmt.Errorf("the content of this %s is malformed: %w", m.Header.Type, err)
	}
	return nil
}

package kernel

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/gpunb/gpunb/protocol"
)

func newConnection(t testing.TB) protocol.Connection {
	dir, err := os.MkdirTemp("", "gpunb") // t.TempDir can be too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return protocol.Connection{
		Transport: "ipc", IP: filepath.Join(dir, "k"), Key: "a key for tests",
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}
}

// serveHere runs a kernel in this process.
func serveHere(t testing.TB, adjust func(*server)) (*server, protocol.Connection) {
	c := newConnection(t)
	sockets, err := protocol.Listen(c, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	s := newServer(sockets, newNotebook(t).Supervisor, "test", t.Logf)
	if adjust != nil {
		adjust(s)
	}
	ctx, ended := t.Context(), make(chan error)
	go func() { ended <- s.serve(ctx, nil, 0) }()
	t.Cleanup(func() {
		if err := await(t, ended); err != nil {
			t.Error(err)
		}
	})
	return s, c
}

// serveApart runs a kernel in a process of its own.
func serveApart(t *testing.T, env ...string) (*exec.Cmd, protocol.Connection) {
	c := newConnection(t)
	data, _ := json.Marshal(c)
	if err := os.WriteFile(c.IP+".json", data, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self(t), "kernel", c.IP+".json")
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd, c
}

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // a process that has gone has none
	return string(data)
}

type message struct {
	*protocol.Message
	content object
}

type channel struct {
	conn     *zmq4.Conn
	messages chan message
}

// client is a Jupyter front end.
type client struct {
	t                            testing.TB
	signer                       *protocol.Signer
	shell, control, stdin, iopub channel
}

func connect(t testing.TB, c protocol.Connection, identity string) *client {
	t.Helper()
	signer, _ := protocol.NewSigner("", c.Key)
	dial := func(port int, kind zmq4.SocketType) channel {
		var raw net.Conn
		var err error
		eventually(t, "a connection", func() bool {
			raw, err = net.Dial("unix", c.IP+"-"+strconv.Itoa(port))
			return err == nil
		})
		ch := channel{messages: make(chan message, 1<<12)}
		if ch.conn, err = zmq4.Open(raw, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = raw.Close() })
		go func() {
			for {
				frames, err := ch.conn.RecvMsg()
				if err != nil {
					return
				}
				var m message
				if m.Message, err = signer.Decode(frames.Frames); err != nil || m.Decode(&m.content) != nil {
					panic(fmt.Sprintf("the kernel sent %v: %v", frames, err))
				}
				ch.messages <- m
			}
		}()
		return ch
	}
	cl := &client{t, signer, dial(c.ShellPort, zmq4.Dealer), dial(c.ControlPort, zmq4.Dealer), dial(c.StdinPort, zmq4.Dealer), dial(c.IOPubPort, zmq4.Sub)}
	if err := cl.iopub.conn.SendMsg(zmq4.NewMsgString("\x01")); err != nil {
		t.Fatal(err)
	}
	if m := await(t, cl.iopub.messages); m.Header.Type != protocol.TypeWelcome {
		t.Fatalf("IOPub began with a %s", m.Header.Type)
	}
	return cl
}

func (c *client) send(ch channel, t protocol.Type, content any) (id string) {
	c.t.Helper()
	frames, id, err := c.signer.Encode(t, nil, content)
	if err == nil {
		err = ch.conn.SendMsg(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return id
}

// reply returns the channel's next message, which must answer id.
func (c *client) reply(ch channel, id string) object {
	c.t.Helper()
	m := await(c.t, ch.messages)
	if m.Parent.ID != id {
		c.t.Fatalf("got a %s in answer to %s, not %s", m.Header.Type, m.Parent.ID, id)
	}
	return m.content
}

// published returns what a request publishes, up to its idle status. each may be nil.
func (c *client) published(id string, each func(message)) (all []message) {
	c.t.Helper()
	for {
		if m := await(c.t, c.iopub.messages); m.Parent.ID == id {
			if all = append(all, m); each != nil {
				each(m)
			}
			if m.content["execution_state"] == "idle" {
				return all
			}
		}
	}
}

// call returns a shell request's reply and what it publishes.
func (c *client) call(t protocol.Type, content any) (object, []message) {
	c.t.Helper()
	id := c.send(c.shell, t, content)
	all := c.published(id, nil)
	return c.reply(c.shell, id), all
}

func (c *client) execute(code string) (reply object, printed string) {
	c.t.Helper()
	reply, all := c.call(protocol.TypeExecute, object{"code": code})
	for _, m := range all {
		if text, ok := m.content["text"].(string); ok {
			printed += text
		}
	}
	return reply, printed
}

// expectJSON compares a value's JSON with a pattern, in which "…" stands for any text.
func expectJSON(t testing.TB, value any, want string) {
	t.Helper()
	if got, _ := json.Marshal(value); !matches(string(got), want) {
		t.Errorf("got  %.2000s\nwant %s", got, want)
	}
}

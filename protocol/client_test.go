package protocol

import (
	"encoding/json"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"go.uber.org/goleak"
)

// patience bounds waits for what must happen, so that a failure isn't a hang.
const patience = 2 * time.Minute

const testKey = "a key for tests"

// rig is a kernel's sockets and a record of what they log.
type rig struct {
	*Sockets
	t      *testing.T
	logged chan string
}

func newRig(t *testing.T, adjust func(*limits)) *rig {
	return newRigAt(t, Connection{IP: "127.0.0.1", Key: testKey}, adjust)
}

func newRigAt(t *testing.T, c Connection, adjust func(*limits)) *rig {
	t.Helper()
	before := goleak.IgnoreCurrent()
	lim := defaultLimits
	lim.handshake, lim.stall, lim.linger = time.Hour, time.Hour, 0
	if adjust != nil {
		adjust(&lim)
	}
	r := &rig{t: t, logged: make(chan string, 1000)}
	var err error
	r.Sockets, err = listen(c, lim, func(format string, args ...any) {
		for _, a := range args {
			if err, ok := a.(error); ok {
				format += " " + err.Error()
			}
		}
		select {
		case r.logged <- format:
		default:
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
		goleak.VerifyNone(t, before)
	})
	return r
}

func (r *rig) awaitLog(want string) {
	r.t.Helper()
	for !strings.Contains(await(r.t, r.logged), want) {
		continue
	}
}

func await[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func (r *rig) dialRaw(port int) net.Conn {
	r.t.Helper()
	network, address, err := r.Connection.address(port)
	if err != nil {
		r.t.Fatal(err)
	}
	conn, err := net.Dial(network, address)
	if err != nil {
		r.t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

type client struct {
	*zmq4.Conn
	raw    net.Conn
	signer *Signer
	t      *testing.T
	mu     sync.Mutex
}

func (r *rig) dial(port int, kind zmq4.SocketType, identity string) *client {
	r.t.Helper()
	raw := r.dialRaw(port)
	conn, err := zmq4.Open(raw, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	if err != nil {
		r.t.Fatal(err)
	}
	signer, _ := NewSigner("", testKey)
	return &client{Conn: conn, raw: raw, signer: signer, t: r.t}
}

func (r *rig) shell(identity string) *client {
	return r.dial(r.Connection.ShellPort, zmq4.Dealer, identity)
}

// subscriber returns a client that has been welcomed.
func (r *rig) subscriber(topic string) *client {
	r.t.Helper()
	c := r.dial(r.Connection.IOPubPort, zmq4.Sub, "")
	c.sendFrames([]byte("\x01" + topic))
	var welcome struct{ Subscription string }
	if m := c.receive(&welcome); m.Header.Type != TypeWelcome || welcome.Subscription != topic {
		r.t.Fatalf("got %s %s, want a welcome to %q", m.Header.Type, m.Content, topic)
	}
	return c
}

func (c *client) sendFrames(frames ...[]byte) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.SendMsg(zmq4.NewMsgFrom(frames...)); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) frames(content any) [][]byte {
	c.t.Helper()
	frames, _, err := c.signer.Encode(TypeExecute, nil, content)
	if err != nil {
		c.t.Fatal(err)
	}
	return frames
}

func (c *client) receive(content any) *Message {
	c.t.Helper()
	msg, err := c.RecvMsg()
	if err != nil {
		c.t.Fatal(err)
	}
	m, err := c.signer.Decode(msg.Frames)
	if err != nil {
		c.t.Fatal(err)
	}
	if content != nil {
		if err := json.Unmarshal(m.Content, content); err != nil {
			c.t.Fatal(err)
		}
	}
	return m
}

// ask sends a request and returns it as the kernel gets it.
func (r *rig) ask(c *client, content string) *Message {
	r.t.Helper()
	c.sendFrames(c.frames(content)...)
	m := await(r.t, r.Shell.Messages())
	var got string
	if err := m.Decode(&got); err != nil || got != content {
		r.t.Fatalf("the kernel got %s, want %q", m.Content, content)
	}
	return m
}

func (r *rig) reply(to *Message, content any) {
	r.t.Helper()
	if _, err := r.Shell.Send(to, TypeExecute.Reply(), content); err != nil {
		r.t.Fatal(err)
	}
}

// roundTrip checks that the shell socket serves a client.
func (r *rig) roundTrip(c *client) {
	r.t.Helper()
	request := r.ask(c, "ping")
	r.reply(request, "pong")
	var got string
	if m := c.receive(&got); got != "pong" || m.Parent != request.Header {
		r.t.Fatalf("got %q in answer to %v, want pong in answer to %v", got, m.Parent, request.Header)
	}
}

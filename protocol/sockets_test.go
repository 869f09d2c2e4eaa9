package protocol

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Most tests here show that a fault of zmq4's own socket types is absent.

func greeting() []byte {
	g := make([]byte, greetingSize)
	g[0], g[9], g[10] = 0xff, 0x7f, 3
	copy(g[12:], "NULL")
	return g
}

func command(body string) string { return string([]byte{flagCommand, byte(len(body))}) + body }

var ready = command("\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER")

func expectClosed(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the connection is still open")
	}
}

func TestSilentConnectionBlocksNobody(t *testing.T) {
	r := newRig(t, nil)
	r.dialRaw(r.Connection.ShellPort)
	r.roundTrip(r.shell("a"))
}

func TestSilentConnectionIsDropped(t *testing.T) {
	r := newRig(t, func(l *limits) { l.handshake = time.Millisecond })
	expectClosed(t, r.dialRaw(r.Connection.ShellPort))
}

func TestMalformedStreamsDropOnlyTheirClient(t *testing.T) {
	hello := string(greeting())
	r := newRig(t, nil)
	bystander := r.shell("bystander")
	for name, stream := range map[string]string{
		"HTTP":                 "GET / HTTP/1.1\r\n" + strings.Repeat("Header: value\r\n", 5),
		"huge handshake":       hello + "\x06\x7f\xff\xff\xff\xff\xff\xff\xff",
		"truncated READY":      hello + command("\x05READY\x0bSocket-Type\x00"),
		"no socket type":       hello + command("\x05READY"),
		"wrong socket type":    hello + command("\x05READY\x0bSocket-Type\x00\x00\x00\x03PUB"),
		"huge frame":           hello + ready + "\x02\x00\x00\x10\x00\x00\x00\x00\x00",
		"negative frame":       hello + ready + "\x02\xff\xff\xff\xff\xff\xff\xff\xff",
		"one past the limit":   hello + ready + "\x01\x01x\x02\x00\x00\x00\x00\x02\x00\x00\x00",
		"endless frames":       hello + ready + strings.Repeat("\x01\x00", maxFrames+1),
		"empty command":        hello + ready + command(""),
		"command in a message": hello + ready + "\x01\x00" + command("\x04PING\x00\x00"),
	} {
		conn := r.dialRaw(r.Connection.ShellPort)
		if _, err := conn.Write([]byte(stream)); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		t.Log(name)
		expectClosed(t, conn)
		r.roundTrip(bystander)
	}
}

func TestUnverifiedMessagesShareABudget(t *testing.T) {
	r := newRig(t, nil)
	for range maxUnverified/MaxMessage + 1 {
		if _, err := r.dialRaw(r.Connection.ShellPort).Write([]byte(string(greeting()) + ready + "\x02\x00\x00\x00\x00\x02\x00\x00\x00")); err != nil {
			t.Fatal(err)
		}
	}
	r.awaitLog("too many large messages")
	r.roundTrip(r.shell("small"))
	if _ = r.Close(); r.Shell.unverified.Load() != 0 {
		t.Errorf("%d bytes were never given back", r.Shell.unverified.Load())
	}
}

var bulk = strings.Repeat("x", 256<<10)

func TestStalledSubscriberIsDropped(t *testing.T) {
	r := newRig(t, func(l *limits) { l.queue, l.stall = 1<<20, 500*time.Millisecond })
	stalled, reader := r.subscriber(""), r.subscriber("")
	// Lockstep with the reader keeps its own queue from filling on a slow machine.
	for len(r.logged) == 0 {
		if err := r.IOPub.Publish(nil, "stream", bulk); err != nil {
			t.Fatal(err)
		}
		reader.receive(nil)
	}
	r.awaitLog("stopped reading")
	expectClosed(t, stalled.raw)
	_ = r.IOPub.Publish(nil, "status", "idle")
	if m := reader.receive(nil); m.Header.Type != TypeStatus {
		t.Errorf("got %s, want the status", m.Header.Type)
	}
}

func TestClientThatReadsNoRepliesIsDropped(t *testing.T) {
	r := newRig(t, func(l *limits) { l.queue = 1 << 20 })
	deaf, other := r.shell("deaf"), r.shell("other")
	request := r.ask(deaf, "flood me")
	for sent := 0; ; sent++ {
		if _, err := r.Shell.Send(request, "execute_reply", bulk); errors.Is(err, ErrNoClient) {
			break
		} else if sent > 1000 {
			t.Fatal("its queue has no bound")
		}
		r.roundTrip(other)
	}
	r.roundTrip(other)
}

func TestFirstSubscriberMissesNothing(t *testing.T) {
	r := newRig(t, nil)
	_ = r.IOPub.Publish(nil, TypeStatus, "early")
	first, second := r.subscriber(""), r.subscriber("")
	_ = r.IOPub.Publish(nil, TypeStatus, "late")
	var a, b, c string
	first.receive(&a)
	first.receive(&b)
	second.receive(&c)
	if a != "early" || b != "late" || c != "late" {
		t.Errorf("the first got %q and %q and the second %q; want early, late and late", a, b, c)
	}
}

func TestTopicsFilter(t *testing.T) {
	r := newRig(t, nil)
	c := r.subscriber("stat")
	_ = r.IOPub.Publish(nil, "stream", "")
	_ = r.IOPub.Publish(nil, TypeStatus, "")
	if m := c.receive(nil); m.Header.Type != TypeStatus {
		t.Errorf("got a %s", m.Header.Type)
	}
	c.sendFrames([]byte("\x00stat"))
	c.sendFrames([]byte("\x01stre"))
	c.receive(nil) // the second welcome
	_ = r.IOPub.Publish(nil, TypeStatus, "")
	_ = r.IOPub.Publish(nil, "stream", "")
	if m := c.receive(nil); m.Header.Type != "stream" {
		t.Errorf("after cancelling, got a %s", m.Header.Type)
	}
}

func TestNewestConnectionOfAnIdentityWins(t *testing.T) {
	r := newRig(t, nil)
	old := r.shell("same")
	request := r.ask(old, "from the old one")
	fresh := r.shell("same")
	r.roundTrip(fresh)
	r.reply(request, "late")
	var got string
	if fresh.receive(&got); got != "late" {
		t.Errorf("got %q", got)
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if msg, err := old.RecvMsg(); err == nil {
		t.Errorf("the old connection got %v", msg)
	}
}

func TestAnonymousClientsGetTheirOwnReplies(t *testing.T) {
	r := newRig(t, nil)
	a, b := r.shell(""), r.shell("")
	r.roundTrip(b)
	r.roundTrip(a)
	r.roundTrip(b)
}

func TestSlowSubscriberLosesNothing(t *testing.T) {
	r := newRig(t, func(l *limits) { l.queue = 1 << 10 })
	c := r.subscriber("")
	const n = 3000
	go func() {
		for i := range n {
			_ = r.IOPub.Publish(nil, "stream", []any{i, bulk[:4<<10]})
		}
	}()
	for i := range n {
		var got []any
		if c.receive(&got); got[0] != float64(i) {
			t.Fatalf("message %d is number %v", i, got[0])
		}
	}
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	r := newRig(t, func(l *limits) { l.linger = patience })
	c := r.subscriber("")
	const n = 48 // more than the system's buffers hold
	for range n {
		_ = r.IOPub.Publish(nil, "stream", bulk)
	}
	closed := make(chan error)
	go func() { closed <- r.Close() }()
	for range n {
		c.receive(nil)
	}
	if err := await(t, closed); err != nil {
		t.Fatal(err)
	}
}

func TestSendCopiesItsFrames(t *testing.T) {
	ours, theirs := net.Pipe()
	p := newPeer(ours, defaultLimits, new(atomic.Int64))
	defer p.close()
	go func() { _, _ = theirs.Write(append(greeting(), ready...)) }()
	if err := p.handshake(zmq4.Router, MaxMessage); err != nil {
		t.Fatal(err)
	}
	frame := []byte("original")
	if err := p.send([][]byte{frame}); err != nil {
		t.Fatal(err)
	}
	copy(frame, "replaced")
	if !bytes.HasSuffix(p.queue, []byte("original")) {
		t.Errorf("the queue holds %q", p.queue)
	}
}

func TestPingsAreAnsweredBetweenMessages(t *testing.T) {
	r := newRig(t, nil)
	c := r.shell("pinger")
	request := r.ask(c, "go")
	const n = 300
	go func() {
		for range n {
			_, _ = r.Shell.Send(request, "execute_reply", bulk[:1000])
		}
	}()
	go func() {
		for range n {
			_ = c.SendCmd(zmq4.CmdPing, []byte{0, 0})
		}
	}()
	pongs := 0
	for range 2 * n {
		msg, err := c.RecvMsg()
		if err == nil && msg.Type == zmq4.CmdMsg {
			pongs++
		} else if _, bad := c.signer.Decode(msg.Frames); err != nil || bad != nil {
			t.Fatal(err, bad)
		}
	}
	if pongs != n || len(r.logged) > 0 {
		t.Errorf("got %d pongs of %d, and %d complaints", pongs, n, len(r.logged))
	}
}

func ipcConnection(t *testing.T) Connection {
	return Connection{
		Transport: "ipc", IP: filepath.Join(t.TempDir(), "k"), Key: testKey,
		ShellPort: 1, ControlPort: 2, StdinPort: 3, IOPubPort: 4, HeartbeatPort: 5,
	}
}

func TestStaleSocketFileIsReplaced(t *testing.T) {
	c := ipcConnection(t)
	left, err := net.Listen("unix", c.IP+"-1")
	if err != nil {
		t.Fatal(err)
	}
	left.(*net.UnixListener).SetUnlinkOnClose(false)
	_ = left.Close()
	r := newRigAt(t, c, nil)
	r.roundTrip(r.shell("a"))
	if info, err := os.Stat(c.IP + "-1"); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the socket file is not private: %v, %v", info, err)
	}
	_ = r.Close()
	if files, _ := filepath.Glob(c.IP + "*"); len(files) > 0 {
		t.Errorf("Close left %v", files)
	}
}

func TestOtherFilesAreNotUnlinked(t *testing.T) {
	c := ipcConnection(t)
	if err := os.WriteFile(c.IP+"-4", []byte("data"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Listen(c, t.Logf); err == nil || !strings.Contains(err.Error(), "iopub socket") {
		t.Errorf("got %v, want an error that names the socket", err)
	}
	if files, _ := filepath.Glob(c.IP + "*"); len(files) != 1 {
		t.Errorf("got the files %v, want only the one that was there", files)
	}
}

func TestHeartbeatEchoes(t *testing.T) {
	r := newRig(t, nil)
	c := r.dial(r.Connection.HeartbeatPort, zmq4.Req, "")
	c.sendFrames(nil, []byte("beat"))
	if msg, err := c.RecvMsg(); err != nil || len(msg.Frames) != 2 || string(msg.Frames[1]) != "beat" {
		t.Errorf("got %v, %v", msg, err)
	}
}

func TestConnectionsAreLimited(t *testing.T) {
	r := newRig(t, func(l *limits) { l.peers = 1 })
	first := r.shell("first")
	expectClosed(t, r.dialRaw(r.Connection.ShellPort))
	r.roundTrip(first)
}

func TestOnlyFreshSignedMessagesArrive(t *testing.T) {
	r := newRig(t, nil)
	c := r.shell("a")
	once := c.frames("once")
	c.sendFrames(once...)
	await(t, r.Shell.Messages())

	stranger, _ := NewSigner("", "another key")
	foreign, _, _ := stranger.Encode(TypeExecute, nil, "foreign")
	unsigned, altered, shouted := c.frames("unsigned"), c.frames("honest"), append([][]byte{}, once...)
	unsigned[1], altered[5], shouted[1] = nil, []byte(`"altered"`), bytes.ToUpper(once[1])
	for _, frames := range [][][]byte{once, foreign, unsigned, altered, shouted, once[:3], {[]byte("noise")}} {
		c.sendFrames(frames...)
		r.awaitLog("ignored a message")
		r.roundTrip(c)
	}

	control := r.dial(r.Connection.ControlPort, zmq4.Dealer, "a")
	control.sendFrames(once...)
	r.awaitLog(errReplayed.Error())
}

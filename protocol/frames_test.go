package protocol

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// recording is a connection whose peer has already said all that it will.
type recording struct {
	net.Conn
	io.Reader
}

func (r recording) Read(p []byte) (int, error)    { return r.Reader.Read(p) }
func (recording) SetReadDeadline(time.Time) error { return nil }

func FuzzHandshakeAndFrames(f *testing.F) {
	hello := string(greeting())
	f.Add([]byte(hello + ready + "\x01\x01a\x00\x01b" + command("\x04PING\x00\x00") + "\x02\x00\x00\x00\x00\x00\x00\x00\x01c"))
	f.Add([]byte(hello + command("\x05READY\x0bSocket-Type\x00")))
	f.Add([]byte(hello + ready + "\x02\x7f\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 1 << 10
		p := newPeer(recording{Reader: bytes.NewReader(stream)}, defaultLimits, new(atomic.Int64))
		for err := p.handshake(zmq4.Router, limit); err == nil; {
			var frames [][]byte
			if frames, err = p.receive(); len(bytes.Join(frames, nil)) > limit || len(frames) > maxFrames {
				t.Fatal("a message is past the limits")
			}
		}
		if !p.sending.TryLock() {
			t.Fatal("the reader has kept the writer out")
		}
	})
}

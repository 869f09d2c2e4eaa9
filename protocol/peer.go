package protocol

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// writeChunk is how much a peer must take for that to count as progress.
const writeChunk = 256 << 10

// limits bound what one client can cost.
type limits struct {
	handshake time.Duration // to finish the handshake
	stall     time.Duration // to take nothing while its queue is full
	linger    time.Duration // to take what is queued, at Close
	queue     int           // bytes queued for it
	peers     int           // connections to one socket
}

var defaultLimits = limits{handshake: 10 * time.Second, stall: 10 * time.Second, linger: time.Second, queue: 32 << 20, peers: 512}

// peer is one client's connection. zmq4 writes into its queue, which never
// blocks, and a goroutine moves the queue to the network.
type peer struct {
	conn   net.Conn
	limits limits
	reader frameReader
	zmtp   *zmq4.Conn

	// sending is held while zmq4 writes one message or answers one command, so
	// that a PONG never lands inside a message.
	sending   sync.Mutex
	answering bool // the reading goroutine holds sending

	mu       sync.Mutex
	changed  sync.Cond
	queue    []byte
	unsent   int       // the queue, and what the writer has taken from it
	progress time.Time // when the peer last took bytes, or had none to take
	closed   bool
}

func newPeer(conn net.Conn, l limits, unverified *atomic.Int64) *peer {
	p := &peer{conn: conn, limits: l}
	p.changed.L = &p.mu
	p.reader = frameReader{in: bufio.NewReaderSize(conn, readBuffer), limit: maxCommand, left: greetingSize, unverified: unverified}
	return p
}

// zmtpConn is the net.Conn that zmq4 sees.
type zmtpConn struct {
	net.Conn
	p *peer
}

func (c zmtpConn) Read(b []byte) (int, error) {
	if c.p.zmtp == nil {
		c.p.changed.Broadcast() // each step of the handshake waits on the last
	}
	return c.p.reader.Read(b)
}

func (c zmtpConn) Write(b []byte) (int, error) {
	p := c.p
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0, net.ErrClosed
	}
	if p.unsent == 0 {
		p.progress = time.Now()
	}
	p.queue = append(p.queue, b...)
	p.unsent += len(b)
	return len(b), nil
}

func (p *peer) handshake(kind zmq4.SocketType, messageLimit uint64) (err error) {
	defer func() {
		// zmq4 indexes past the end of a truncated READY, and panics at an unknown socket type.
		if r := recover(); r != nil {
			err = fmt.Errorf("the handshake is malformed: %v", r)
		}
	}()
	if err := p.conn.SetReadDeadline(time.Now().Add(p.limits.handshake)); err != nil {
		return err
	}
	if p.zmtp, err = zmq4.Open(zmtpConn{p.conn, p}, null.Security(), kind, nil, true, nil); err != nil {
		return err
	}
	p.reader.limit = messageLimit
	p.reader.onCommand = func() {
		p.sending.Lock()
		p.answering = true
	}
	return p.conn.SetReadDeadline(time.Time{})
}

// receive returns the next message, and answers commands on the way.
func (p *peer) receive() ([][]byte, error) {
	defer p.reader.release()
	for {
		msg, err := p.zmtp.RecvMsg()
		if !p.answering {
			return msg.Frames, err
		}
		p.answering = false
		p.sending.Unlock()
		p.changed.Broadcast()
		if err != nil {
			return nil, err
		}
		if p.full() {
			return nil, errors.New("it pings and doesn't read")
		}
	}
}

// send queues a copy of the frames. It fails only if the peer has gone.
func (p *peer) send(frames [][]byte) error {
	p.sending.Lock()
	err := p.zmtp.SendMsg(zmq4.NewMsgFrom(frames...))
	p.sending.Unlock()
	p.changed.Broadcast()
	return err
}

func (p *peer) full() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unsent >= p.limits.queue
}

// awaitRoom waits while the queue is full and the peer keeps reading.
func (p *peer) awaitRoom() bool {
	return p.await(p.limits.queue, func() time.Time { return p.progress.Add(p.limits.stall) })
}

// await reports whether fewer than below bytes were unsent before the deadline,
// which is computed with p.mu held.
func (p *peer) await(below int, deadline func() time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && p.unsent >= below {
		wait := time.Until(deadline())
		if wait <= 0 {
			return false
		}
		timer := time.AfterFunc(wait, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.changed.Broadcast()
		})
		p.changed.Wait()
		timer.Stop()
	}
	return true
}

// write moves the queue to the network until the peer is closed.
func (p *peer) write() {
	defer p.close()
	var batch []byte
	for {
		if cap(batch) > writeChunk {
			batch = nil // let a burst's memory go
		}
		p.mu.Lock()
		for len(p.queue) == 0 && !p.closed {
			p.changed.Wait()
		}
		batch, p.queue = p.queue, batch[:0]
		closed := p.closed
		p.mu.Unlock()
		if closed {
			return
		}
		for rest := batch; len(rest) > 0; {
			n, err := p.conn.Write(rest[:min(len(rest), writeChunk)])
			if err != nil {
				return
			}
			rest = rest[n:]
			p.mu.Lock()
			p.unsent -= n
			p.progress = time.Now()
			p.mu.Unlock()
			p.changed.Broadcast()
		}
	}
}

func (p *peer) close() {
	p.mu.Lock()
	p.closed, p.queue = true, nil
	p.mu.Unlock()
	p.changed.Broadcast()
	_ = p.conn.Close() // a second Close fails, and changes nothing
}

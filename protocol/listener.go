package protocol

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"
)

// listener accepts the clients of one socket, each on goroutines of its own.
type listener struct {
	name   string
	net    net.Listener
	limits limits
	logf   func(format string, args ...any)

	unverified atomic.Int64
	done       chan struct{}
	running    sync.WaitGroup
	mu         sync.Mutex
	peers      map[*peer]struct{}
}

func bind(network, address string) (net.Listener, error) {
	if network == "tcp" {
		return net.Listen(network, address)
	}
	// A killed kernel leaves its socket files behind.
	if info, err := os.Lstat(address); err == nil && info.Mode().Type() == fs.ModeSocket {
		if err := os.Remove(address); err != nil {
			return nil, err
		}
	}
	l, err := net.Listen(network, address)
	if errors.Is(err, syscall.EINVAL) {
		return nil, fmt.Errorf("%w: the path of a socket has at most 107 bytes", err)
	}
	if err != nil || address[0] == '@' { // an abstract socket has no file
		return l, err
	}
	if err := os.Chmod(address, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// start calls serve for each client that completes the handshake.
func (l *listener) start(kind zmq4.SocketType, messageLimit uint64, serve func(*peer) error) {
	l.running.Go(func() {
		for {
			conn, err := l.net.Accept()
			if err != nil {
				select {
				case <-l.done:
					return
				case <-time.After(50 * time.Millisecond): // out of descriptors, most likely
					continue
				}
			}
			p := newPeer(conn, l.limits, &l.unverified)
			if !l.add(p) {
				p.close()
				continue
			}
			l.running.Go(p.write)
			l.running.Go(func() {
				defer l.remove(p)
				err := p.handshake(kind, messageLimit)
				if err == nil {
					err = serve(p)
				}
				if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, net.ErrClosed) && !errors.Is(err, syscall.ECONNRESET) {
					l.logf("%s: dropped a client: %v", l.name, err)
				}
			})
		}
	})
}

func (l *listener) add(p *peer) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.peers == nil {
		return false
	}
	if len(l.peers) >= l.limits.peers {
		l.logf("%s: refused a client: %d are connected already", l.name, len(l.peers))
		return false
	}
	l.peers[p] = struct{}{}
	return true
}

func (l *listener) remove(p *peer) {
	p.close()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.peers, p)
}

// close gives every client until the deadline to take what is queued for it.
func (l *listener) close(deadline time.Time) error {
	l.mu.Lock()
	peers := l.peers
	l.peers = nil
	l.mu.Unlock()
	for p := range peers {
		p.await(1, func() time.Time { return deadline })
		p.close()
	}
	close(l.done)
	err := l.net.Close()
	l.running.Wait()
	return err
}

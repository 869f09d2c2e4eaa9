package protocol

import (
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// maxPing bounds a message on the heartbeat socket.
const maxPing = 1 << 20

// Sockets are a kernel's five sockets. The heartbeat answers by itself.
type Sockets struct {
	Shell, Control, Stdin *Router
	IOPub                 *Publisher
	// Connection is where the sockets listen, with the real port in place of a 0.
	Connection Connection

	listeners []*listener
	closing   sync.Once
}

// Listen binds the sockets of a connection. logf hears of dropped messages and
// clients, at most a few times a second.
func Listen(c Connection, logf func(format string, args ...any)) (*Sockets, error) {
	return listen(c, defaultLimits, throttled(logf))
}

func listen(c Connection, lim limits, logf func(string, ...any)) (*Sockets, error) {
	signer, err := NewSigner(c.SignatureScheme, c.Key)
	if err != nil {
		return nil, err
	}
	s := &Sockets{Connection: c}
	for _, port := range s.Connection.ports() {
		network, address, err := c.address(*port.number)
		var nl net.Listener
		if err == nil {
			nl, err = bind(network, address)
		}
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s socket: %w", port.name, err), s.Close())
		}
		if tcp, ok := nl.Addr().(*net.TCPAddr); ok {
			*port.number = tcp.Port
		}
		s.listeners = append(s.listeners, &listener{
			name: port.name, net: nl, limits: lim, logf: logf,
			done: make(chan struct{}), peers: map[*peer]struct{}{},
		})
	}
	for i, router := range []**Router{&s.Shell, &s.Control, &s.Stdin} {
		r := &Router{listener: s.listeners[i], signer: signer, messages: make(chan *Message), routes: map[string][]*peer{}}
		r.start(zmq4.Router, MaxMessage, r.serve)
		*router = r
	}
	s.IOPub = &Publisher{listener: s.listeners[3], signer: signer, subscribers: map[*peer][]string{}}
	s.IOPub.start(zmq4.XPub, maxCommand, s.IOPub.serve)
	s.listeners[4].start(zmq4.Rep, maxPing, echo)
	return s, nil
}

// Close sends what is queued, for up to a second, and closes every socket.
func (s *Sockets) Close() (err error) {
	s.closing.Do(func() {
		start := time.Now()
		for _, l := range s.listeners {
			err = errors.Join(err, l.close(start.Add(l.limits.linger)))
		}
	})
	return err
}

func echo(p *peer) error {
	for {
		frames, err := p.receive()
		if err != nil {
			return err
		}
		if !p.awaitRoom() {
			return errors.New("it doesn't read its heartbeats")
		}
		if err := p.send(frames); err != nil {
			return err
		}
	}
}

// throttled keeps a flood of bad messages from filling the server's log.
func throttled(logf func(string, ...any)) func(string, ...any) {
	const linesPerSecond = 10
	var (
		mu     sync.Mutex
		window time.Time
		lines  int
	)
	return func(format string, args ...any) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(window) > time.Second {
			window, lines = time.Now(), 0
		}
		if lines++; lines <= linesPerSecond {
			logf(format, args...)
		}
	}
}

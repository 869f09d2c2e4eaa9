package protocol

import (
	"errors"
	"slices"
	"strconv"
	"sync"
)

// ErrNoClient is returned for a message whose client isn't connected to the socket.
var ErrNoClient = errors.New("the client is not connected")

// Router is the shell, control or stdin socket: it takes messages from any
// client and sends each answer to one.
type Router struct {
	*listener
	signer   *Signer
	messages chan *Message

	routing   sync.Mutex
	routes    map[string][]*peer // by identity, oldest first
	anonymous int
}

// Messages returns the messages that pass the signature check; the others are
// logged and dropped. A client's next message isn't read until its last is taken.
// The channel is never closed.
func (r *Router) Messages() <-chan *Message { return r.messages }

// Send sends a message, with parent as its parent, to the client that sent parent
// on this or another Router, and returns its ID. If several connections have that
// client's identity, the newest gets it. Send never waits: a client that has left
// a full queue of answers unread is disconnected.
func (r *Router) Send(parent *Message, t Type, content any) (id string, err error) {
	frames, id, err := r.signer.Encode(t, parent, content)
	if err != nil {
		return "", err
	}
	r.routing.Lock()
	peers := r.routes[parent.peer]
	var p *peer
	if len(peers) > 0 {
		p = peers[len(peers)-1]
	}
	r.routing.Unlock()
	if p == nil {
		return "", ErrNoClient
	}
	if p.full() {
		r.logf("%s: dropped a client that doesn't read its replies", r.name)
		p.close()
	}
	if p.send(append(parent.envelope, frames...)) != nil {
		return "", ErrNoClient
	}
	return id, nil
}

func (r *Router) serve(p *peer) error {
	identity := r.join(p)
	defer r.leave(identity, p)
	for {
		frames, err := p.receive()
		if err != nil {
			return err
		}
		m, err := r.signer.Decode(frames)
		if err != nil {
			r.logf("%s: ignored a message: %v", r.name, err)
			continue
		}
		m.peer = identity
		select {
		case r.messages <- m:
		case <-r.done:
			return nil
		}
	}
}

func (r *Router) join(p *peer) string {
	r.routing.Lock()
	defer r.routing.Unlock()
	identity := "named " + p.zmtp.Peer.Meta["Identity"]
	if identity == "named " {
		r.anonymous++
		identity = r.name + " " + strconv.Itoa(r.anonymous)
	}
	r.routes[identity] = append(r.routes[identity], p)
	return identity
}

func (r *Router) leave(identity string, p *peer) {
	r.routing.Lock()
	defer r.routing.Unlock()
	r.routes[identity] = slices.DeleteFunc(r.routes[identity], func(q *peer) bool { return q == p })
	if len(r.routes[identity]) == 0 {
		delete(r.routes, identity)
	}
}

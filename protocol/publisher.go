package protocol

import (
	"errors"
	"slices"
	"strings"
	"sync"
)

const (
	maxTopics  = 64
	maxBacklog = 1 << 20
)

// Publisher is the IOPub socket. It greets each subscription with iopub_welcome.
type Publisher struct {
	*listener
	signer *Signer

	// publishing keeps the order of messages the same for every subscriber.
	publishing  sync.Mutex
	subscribers map[*peer][]string // topics
	// A client's first request can overtake its subscription, so the kernel's
	// first messages wait in backlog for the first subscriber.
	backlog     [][][]byte
	backlogSize int
	subscribed  bool
}

// Publish sends a message to every subscriber; parent may be nil. Nothing is
// dropped for a subscriber that reads: Publish waits while its queue is full.
// One that takes nothing from a full queue for ten seconds is disconnected.
func (b *Publisher) Publish(parent *Message, t Type, content any) error {
	frames, _, err := b.signer.Encode(t, parent, content)
	if err != nil {
		return err
	}
	frames = slices.Insert(frames, 0, []byte(t))
	b.publishing.Lock()
	defer b.publishing.Unlock()
	if !b.subscribed && b.backlogSize < maxBacklog {
		b.backlog = append(b.backlog, frames)
		for _, f := range frames {
			b.backlogSize += len(f)
		}
	}
	for p, topics := range b.subscribers {
		b.deliver(p, topics, frames)
	}
	return nil
}

func (b *Publisher) deliver(p *peer, topics []string, frames [][]byte) {
	if slices.ContainsFunc(topics, func(t string) bool { return strings.HasPrefix(string(frames[0]), t) }) {
		b.push(p, frames)
	}
}

func (b *Publisher) push(p *peer, frames [][]byte) {
	if !p.awaitRoom() {
		b.logf("%s: dropped a subscriber that has stopped reading", b.name)
		p.close()
	}
	_ = p.send(frames) // a subscriber that has gone is removed by serve
}

func (b *Publisher) serve(p *peer) error {
	defer func() {
		p.close()
		b.publishing.Lock()
		defer b.publishing.Unlock()
		delete(b.subscribers, p)
	}()
	for {
		frames, err := p.receive()
		if err != nil {
			return err
		}
		// ZMTP 3.0: one frame, of 1 to subscribe or 0 to cancel, then the topic.
		if len(frames) == 1 && len(frames[0]) > 0 && frames[0][0] <= 1 {
			if err := b.subscribe(p, string(frames[0][1:]), frames[0][0] == 1); err != nil {
				return err
			}
		}
	}
}

func (b *Publisher) subscribe(p *peer, topic string, on bool) error {
	b.publishing.Lock()
	defer b.publishing.Unlock()
	topics := slices.DeleteFunc(b.subscribers[p], func(t string) bool { return t == topic })
	b.subscribers[p] = topics
	if !on {
		return nil
	}
	if len(topics) == maxTopics || p.full() {
		return errors.New("it subscribes to too many topics")
	}
	topics = append(topics, topic)
	b.subscribers[p] = topics
	welcome, _, err := b.signer.Encode(TypeWelcome, nil, map[string]string{"subscription": topic})
	if err != nil {
		return err
	}
	b.push(p, slices.Insert(welcome, 0, []byte(topic)))
	for _, frames := range b.backlog {
		b.deliver(p, topics, frames)
	}
	b.backlog, b.subscribed = nil, true
	return nil
}

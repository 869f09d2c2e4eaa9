package kernel

import (
	"sync"
	"time"
	"unicode/utf8"
)

// The Jupyter server drops output once, over 3 s, it has seen 3,000 messages or
// 3 MB of stream messages. A burst and three seconds at these rates stay below both.
const (
	burstBytes, bytesPerSecond       = 1_200_000, 550_000
	burstMessages, messagesPerSecond = 1000, 600
	envelopeBytes                    = 600 // a message's headers and signature
)

// pacer slows output to what the Jupyter server will pass on, so that a cell
// that floods is held back instead of losing text.
type pacer struct {
	enabled bool // otherwise it lets all through

	mu              sync.Mutex
	bytes, messages float64 // what may be sent now; negative is a debt
	updated         time.Time
	released        chan struct{} // closed by an interrupt
	dropped         bool
}

func newPacer() *pacer { return &pacer{released: make(chan struct{})} }

// begin undoes release. The server forgets its counts whenever the kernel goes idle.
func (p *pacer) begin() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.updated = time.Time{}
	if isClosed(p.released) {
		p.released, p.dropped = make(chan struct{}), false
	}
}

// release makes admit drop what it would have waited for, so that an interrupt acts at once.
func (p *pacer) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isClosed(p.released) {
		close(p.released)
	}
}

// admit waits until o may be sent. If o is to be dropped instead, first says
// whether it is the cell's first such output.
func (p *pacer) admit(o Output) (admitted, first bool) {
	if !p.enabled || o.Type == ErrorOutput || o.Type == ExecuteResult {
		return true, false
	}
	size := 0.0
	if o.Type == Stream {
		size = float64(envelopeBytes + jsonLength(o.Text))
	}
	wait, released := p.reserve(size, time.Now())
	if wait <= 0 {
		return true, false
	}
	select {
	case <-time.After(wait):
		return true, false
	case <-released:
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes, p.messages = p.bytes+size, p.messages+1
	first, p.dropped = !p.dropped, true
	return false, first
}

func (p *pacer) reserve(size float64, now time.Time) (wait time.Duration, released <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	elapsed := now.Sub(p.updated).Seconds()
	p.updated = now
	p.bytes = min(p.bytes+elapsed*bytesPerSecond, burstBytes) - size
	p.messages = min(p.messages+elapsed*messagesPerSecond, burstMessages) - 1
	return time.Duration(max(-p.bytes/bytesPerSecond, -p.messages/messagesPerSecond) * float64(time.Second)), p.released
}

// jsonLength bounds the length of text as a JSON string.
func jsonLength(text string) (n int) {
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || r == '\r' || r == '"' || r == '\\':
			n += 2
		case r < ' ' || r == '\u2028' || r == '\u2029':
			n += 6
		default:
			n += utf8.RuneLen(r)
		}
	}
	return n
}

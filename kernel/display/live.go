package display

import (
	"crypto/rand"
	"sync"
)

// Live is an output that changes in place, even from a later cell. It appears
// where it is first updated. Outside a kernel each update is printed.
type Live struct {
	mu sync.Mutex
	id string // empty until shown
	in *turn  // of the controls whose output holds it, or nil
}

// NewLive returns an output that shows nothing yet.
func NewLive() *Live { return new(Live) }

// Update replaces what the output shows with a value; see [Of].
func (l *Live) Update(value any) {
	b := Of(value)
	if len(b.Data) == 0 {
		b.Data = map[string]any{mimeText: ""}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := drawing.Load()
	id, shown := l.id, l.id != "" && !now.replaces(l.in)
	if !shown {
		id, l.in = rand.Text(), now
	}
	send(b, id, shown)
	l.id = id
}

// HTML replaces what the output shows with HTML source.
func (l *Live) HTML(source string) { l.Update(markup(mimeHTML, source)) }

// Markdown replaces what the output shows with Markdown source.
func (l *Live) Markdown(source string) { l.Update(markup(mimeMarkdown, source)) }

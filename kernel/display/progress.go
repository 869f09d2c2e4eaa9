package display

import (
	"fmt"
	"html"
	"strings"
	"sync"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

const (
	redrawInterval = 100 * time.Millisecond
	barCells       = 20
)

// Progress is a progress bar. It redraws at most ten times a second, on the
// goroutine that advances it, so nothing runs between steps of a measurement.
// Outside a kernel it prints one line, when it is full or closed.
type Progress struct {
	mu          sync.Mutex
	live        Live
	label       string
	done, total int
	drawn       time.Time
	closed      bool
}

// NewProgress shows a bar for a job of total steps.
func NewProgress(label string, total int) *Progress {
	p := &Progress{label: label, total: max(total, 0)}
	p.Set(0)
	return p
}

// Add counts n more steps as finished.
func (p *Progress) Add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(p.done + n)
}

// Set says how many steps have finished. Reaching the total closes the bar.
func (p *Progress) Set(done int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advance(done)
}

// Close draws the bar as it stands, for a job that ends early. It then stays still.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.closed = true
		p.draw()
	}
}

func (p *Progress) advance(done int) {
	if p.closed {
		return
	}
	p.done = min(max(done, 0), p.total)
	p.closed = p.done == p.total
	if p.closed || outlet.Get() != nil && time.Since(p.drawn) >= redrawInterval {
		p.draw()
	}
}

// draw uses styled spans, which an untrusted notebook keeps and <progress> is not.
func (p *Progress) draw() {
	share := 1.0
	if p.total > 0 {
		share = float64(p.done) / float64(p.total)
	}
	filled := int(share * barCells)
	text := fmt.Sprintf("%s [%s%s] %d/%d", p.label, strings.Repeat("#", filled), strings.Repeat("-", barCells-filled), p.done, p.total)
	page := fmt.Sprintf(`<div>%s <span style="display:inline-block;width:240px;height:10px;background-color:#d0d4d9">`+
		`<span style="display:block;width:%.1f%%;height:10px;background-color:#1976d2"></span></span> %d/%d</div>`,
		html.EscapeString(p.label), 100*share, p.done, p.total)
	p.live.Update(Bundle{Data: map[string]any{mimeText: strings.TrimSpace(text), mimeHTML: page}})
	p.drawn = time.Now()
}

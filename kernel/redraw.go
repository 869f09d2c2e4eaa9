package kernel

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/protocol"
)

// A front end gets this long to draw what a redraw has sent, and longer for its size.
const (
	redrawInterval = 40 * time.Millisecond
	perDisplay     = 2 * time.Millisecond
	perRichByte    = 500 * time.Nanosecond
	perTextByte    = 10 * time.Microsecond
	longestRedraw  = 2 * time.Second
	tailInterval   = 250 * time.Millisecond
)

// watched reports whether a person is looking at a request's output. nbclient, and
// so nbconvert, papermill and nbgrader, allow no input. A script on jupyter_client
// allows it by default, but names no cell and has no Jupyter server.
func (s *server) watched(m *protocol.Message, in protocol.ExecuteRequest) bool {
	return in.AllowStdin && (m.CellID() != "" || s.pace.enabled)
}

// redraws spares a browser the frames of an animation that it has no time to draw,
// without slowing the cell. An update or a clearing that comes too soon waits, with
// all that follows it, and is dropped if a later one undoes it.
type redraws struct {
	waiting []Output
	next    time.Time // when the front end has drawn what it was sent
	timer   *time.Timer
}

// send delivers an output, now or at the next redraw.
func (o *outputs) send(out Output) {
	if o.watched && o.fold.reached(out) {
		o.send(o.fold.reserve())
	}
	r := &o.redraws
	replaces := out.Type == UpdateDisplay || out.Type == ClearOutput
	if !o.watched || len(r.waiting) == 0 && (!replaces || time.Now().After(r.next)) {
		o.draw(out)
		return
	}
	if replaces {
		r.waiting = slices.DeleteFunc(r.waiting, func(old Output) bool {
			if out.Type == ClearOutput {
				return old.Type != UpdateDisplay // which may be of another cell's display
			}
			return old.Type == UpdateDisplay && old.DisplayID == out.DisplayID
		})
	}
	r.waiting = append(r.waiting, out)
	o.redrawAfter(time.Until(r.next))
}

// draw delivers an output, and allows time for drawing it.
func (o *outputs) draw(out Output) {
	o.deliver(out)
	busy := max(time.Until(o.redraws.next), redrawInterval) + out.cost()
	o.redraws.next = time.Now().Add(min(busy, longestRedraw))
}

// cost returns how long a front end gets to draw the output.
func (o Output) cost() time.Duration {
	cost := perDisplay + time.Duration(len(o.Text))*perTextByte
	for _, form := range o.Data {
		text, _ := form.(string)
		cost += time.Duration(len(text)) * perRichByte
	}
	return cost
}

func (o *outputs) redrawAfter(wait time.Duration) {
	if o.redraws.timer == nil {
		o.redraws.timer = time.AfterFunc(wait, o.settle)
	}
}

// redraw sends what is waiting, and the latest end of the overflow.
func (o *outputs) redraw() {
	r := &o.redraws
	if r.timer != nil {
		r.timer.Stop()
	}
	for _, out := range r.waiting {
		o.draw(out)
	}
	r.waiting, r.timer = nil, nil
	if tail, changed := o.overflow.tail(); changed {
		o.draw(tail)
	}
}

package kernel

import (
	"slices"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/protocol"
)

// interim is the least time before a slow call's output so far is shown. A quick call's comes at once, without flicker.
const interim = 400 * time.Millisecond

// move calls a panel's function for the positions of its controls, and puts the output in the panel.
func (s *Supervisor) move(p *panel, publish func(protocol.Type, object)) {
	s.turn.Lock()
	defer s.turn.Unlock()
	b := &s.board
	b.begin(p.id, publish)
	if s.ensureWorker() != nil {
		return
	}
	positions := b.beginCall(p)
	if positions == nil {
		return
	}
	s.worker.capture.flush()
	d := &drawing{board: b, panel: p, elsewhere: s.out.snapshot().receive}
	before := s.out.redirect(destination{receive: d.add, count: s.count, watched: true})
	outcome, failure := s.do(wire.Command{Verb: wire.Move, ID: p.id, Positions: positions}, nil)
	if failure == nil {
		failure = s.explain(outcome.Failure, wire.Cell{Count: -1})
	}
	if failure != nil {
		s.out.emit(Output{Type: ErrorOutput, Error: failure})
	}
	s.out.redirect(before)
	d.end()
}

// beginCall returns the positions to call a panel's function with, or nil if it has none any more.
func (b *board) beginCall(p *panel) (positions []int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.due = false; p.stopped != "" {
		return nil
	}
	p.busy = true
	b.update(p, boxPart, object{"_dom_classes": p.classes()})
	for _, c := range p.controls {
		positions = append(positions, c.Position)
	}
	return positions
}

// A drawing gathers the outputs of one call, as a front end does a cell's. The board's lock guards it.
type drawing struct {
	board     *board
	panel     *panel
	elsewhere func(Output) // takes updates of the displays of cells; it may be nil

	outputs      []Output
	clearPending bool
	timer        *time.Timer
	ended        bool
}

func (d *drawing) add(o Output) {
	if !d.take(o) && d.elsewhere != nil {
		d.elsewhere(o)
	}
}

// take reports whether the output belongs to the call.
func (d *drawing) take(o Output) bool {
	d.board.mu.Lock()
	defer d.board.mu.Unlock()
	if o.Type == UpdateDisplay {
		i := slices.IndexFunc(d.outputs, func(shown Output) bool { return shown.DisplayID == o.DisplayID })
		if i < 0 {
			return false
		}
		d.outputs[i].Data, d.outputs[i].Metadata = o.Data, o.Metadata
	} else {
		if d.clearPending || o.Type == ClearOutput && !o.Wait {
			d.outputs = nil
		}
		d.clearPending = o.Wait
		if n := len(d.outputs); o.Type == Stream && n > 0 && d.outputs[n-1].Name == o.Name {
			d.outputs[n-1].Text += o.Text
		} else if o.Type != ClearOutput {
			d.outputs = append(d.outputs, o)
		}
	}
	if d.timer == nil {
		wait := interim // and longer for many outputs, since all are sent each time
		for _, shown := range d.outputs {
			wait += shown.cost()
		}
		d.timer = time.AfterFunc(wait, d.showSoFar)
	}
	return true
}

func (d *drawing) showSoFar() {
	d.board.mu.Lock()
	defer d.board.mu.Unlock()
	if d.timer = nil; !d.ended {
		d.show()
	}
}

func (d *drawing) end() {
	d.board.mu.Lock()
	defer d.board.mu.Unlock()
	d.ended = true
	d.show()
}

func (d *drawing) show() {
	p := d.panel
	p.outputs, p.moved, p.busy = slices.Clone(d.outputs), true, false
	d.board.update(p, outputPart, object{"outputs": p.shown()})
	d.board.update(p, boxPart, object{"_dom_classes": p.classes()})
}

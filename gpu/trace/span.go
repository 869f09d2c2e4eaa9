package trace

import "time"

// Span is a piece of work that the device ran. Its times count from the start of the trace.
type Span struct {
	Name   string // a kernel's name; otherwise the same as Kind
	Kind   string // "kernel", "upload", "download", "device copy", "memset" or "callback"
	Stream int    // 0 is the default stream
	Engine string // "compute", "upload", "download", "callback", or "copy" on a card with one copy engine

	Cell int    // execution count of the cell that issued it; 0 in compiled Go
	File string // the file that issued it; empty in a cell
	Line int    // 0 if it was issued before the trace began

	Issued, Start, End time.Duration

	Bytes       int64  // of a copy or memset
	Pageable    bool   // the host side of the copy is not pinned
	Grid, Block [3]int // of a kernel

	// HeldBy is the last thing that kept it from starting: "the host", "stream order",
	// "an event", "the default stream", "a busy engine" or "issue order".
	HeldBy   string
	After    int  // index of the span that it waited for; -1 for the host
	Critical bool // it is on the chain of work that decided the elapsed time
}

// Spans returns the device's work in the order of issue. Work whose record was
// dropped starts and ends when it was issued.
func (t *Trace) Spans() []Span {
	l, causes := t.log, t.causes()
	spans := make([]Span, len(l.Ops))
	for i := range l.Ops {
		o, site := &l.Ops[i], l.Site(i)
		spans[i] = Span{
			Name: o.Label(), Kind: o.Kind.String(), Stream: o.Stream, Engine: l.Device.Engine(o.Kind).String(),
			Cell: site.Cell, File: site.File, Line: site.Line,
			Issued: l.Issued(i), Start: o.Start, End: o.End,
			Bytes: o.Bytes, Pageable: o.Pageable, Grid: o.Grid, Block: o.Block,
			HeldBy: causes.Waits[i].Reason.String(), After: causes.Waits[i].Op, Critical: causes.Critical[i],
		}
	}
	return spans
}

// Package quote reads a call's names from the user's own line, so that advice can use them.
// Where the line is missing, or doesn't show the call, usual names stand in.
package quote

import (
	"cmp"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Call is a call as the user wrote it.
type Call struct {
	Stream       string // an expression for the stream that it used
	Host, Device string // the variables behind a copy's two sides; "" if unknown
	Whole        string // the device side, as it was written
	Makes        string // "dev" or "host" if the call makes that side itself, as gpu.Upload and Download do

	spell func(stream string) string
}

// Unknown stands for a call that was made before the trace.
var Unknown = Call{Stream: "s", spell: func(string) string { return "…" }}

// Of returns a call of the log, which issued an operation of the given kind, if any.
func Of(l *record.Log, call int, kind record.OpKind) Call {
	switch l.Language {
	case record.CUDA:
		return ofCUDA(l, &l.Calls[call], kind)
	case record.PyTorch:
		return Call{Stream: "s", spell: func(stream string) string { return "with torch.cuda.stream(" + stream + "): …" }}
	}
	return ofGo(l, &l.Calls[call], kind)
}

// On returns the call as it would be on another stream, or on its own if that is "", without blocking.
func (q Call) On(stream string) string { return q.spell(cmp.Or(stream, q.Stream)) }

// longest is the length past which a call's later arguments are left out.
const longest = 60

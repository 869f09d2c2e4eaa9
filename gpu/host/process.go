package host

import (
	"os/exec"

	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/trace"
)

// WatchProcess has a command, and what it starts, recorded into the trace or the count that is running on a card, if one is.
// Call it before cmd.Start, with cmd.Env as it is to be, and call done once the command has ended.
func WatchProcess(cmd *exec.Cmd) (done func()) { return internals.WatchProcess(cmd) }

// TraceProcess is like WatchProcess, but makes a trace of its own. It fails if there is no card, and done
// does if no process could be recorded or none gave a card work.
func TraceProcess(cmd *exec.Cmd) (done func() (*trace.Trace, error), err error) {
	return internals.TraceProcess(cmd)
}

// NVCC looks for the compiler of whole CUDA programs on a card.
func NVCC() Library { return cuda.NVCC() }

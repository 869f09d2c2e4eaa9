package kernel

import (
	"context"
	"errors"
)

// Options configure a Supervisor. The zero value is ready to use.
type Options struct {
	Device  string   // as for %device; empty leaves the choice to GPUNB_DEVICE
	Dir     string   // the worker's first directory; empty means the current one
	Env     []string // NAME=value pairs added to the worker's environment
	Version string   // the program's version, for kernel_info
}

// Supervisor owns a worker process and the state that outlives it.
type Supervisor struct{}

// RunIfWorker does nothing, unless a Supervisor started this process as its
// worker: then it serves cells and never returns.
func RunIfWorker() {}

// Start starts a worker, and returns without waiting for it to be ready.
func Start(Options) (*Supervisor, error) { return nil, errors.ErrUnsupported }

// Execute runs a cell. Cells run one at a time.
func (s *Supervisor) Execute(Request) Reply { return Reply{} }

// Interrupt stops the running cell, if there is one. It doesn't wait.
func (s *Supervisor) Interrupt() {}

// Close ends the worker and its children. No output arrives after it returns.
func (s *Supervisor) Close() error { return nil }

// Serve runs a Jupyter kernel on the sockets that a connection file names.
func Serve(context.Context, string, Options) error { return errors.ErrUnsupported }

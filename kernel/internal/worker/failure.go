package worker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/check"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

const (
	maxSites   = 12
	maxMessage = 64 << 10
)

// panicked is a panic in compiled code that no cell's statement was running.
type panicked struct{ value any }

func (p *panicked) Error() string { return fmt.Sprint(p.value) }

func (p *panicked) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

// guard turns a panic in f into an error.
func guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &panicked{r}
		}
	}()
	return f()
}

// A programFailure is the end of a %%cuda program that failed.
type programFailure interface {
	error
	Crashed() bool
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// describe gives an error the name that an execute_reply has for it, and its place.
func describe(err error) *wire.Failure {
	f := &wire.Failure{Name: wire.UsageError}
	// The error may be a cell's own, with methods that panic.
	if guard(func() error { f.Message = err.Error(); classify(f, err); return nil }) != nil {
		f.Name, f.Message = wire.Panic, "the cell panicked with a value whose own methods panic"
	}
	if len(f.Message) > maxMessage {
		f.Message = fmt.Sprintf("%s… (%d bytes in all)", f.Message[:maxMessage], len(f.Message))
	}
	return f
}

func classify(f *wire.Failure, err error) {
	if e, ok := errors.AsType[*front.Error](err); ok {
		f.Name, f.Sites = e.Name, sitesOf(e)
	} else {
		if is[*panicked](err) {
			f.Name = wire.Panic
		}
		if e, ok := errors.AsType[*steps.Error](err); ok {
			f.Sites = []wire.Site{{Count: e.Cell, Line: e.Line}}
		}
	}
	switch {
	case errors.Is(err, interrupt.Err):
		f.Name = wire.Interrupted
	case is[*check.Failure](err):
		f.Name = wire.CheckFailed
	case is[programFailure](err):
		f.Name, f.Sites = wire.ProgramError, nil
		quoteNamedLines(f)
	default:
		classifyGPU(f, err)
	}
	// These errors travel as panics, but to the user they are plain failures.
	if e, ok := errors.AsType[*front.Error](err); ok && e.Name == front.Panic && f.Name != wire.Panic {
		f.Message = strings.Replace(f.Message, e.Message, strings.TrimPrefix(e.Message, "panic: "), 1)
	}
}

func sitesOf(e *front.Error) []wire.Site {
	var sites []wire.Site
	add := func(s wire.Site) {
		if s.Line > 0 && len(sites) < maxSites && !slices.Contains(sites, s) {
			sites = append(sites, s)
		}
	}
	for _, frame := range e.Stack {
		add(wire.Site{Count: frame.Cell, Line: frame.Line, Function: frame.Function, File: frame.File})
	}
	if len(sites) == 0 {
		add(wire.Site{Count: e.Cell, Line: e.Line})
	}
	for _, more := range e.More {
		add(wire.Site{Count: more.Cell, Line: more.Line})
	}
	return sites
}

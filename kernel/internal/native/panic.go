package native

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/nativeframe"
)

// initPanic is a panic of a plugin's initialisers, or of its function main.
type initPanic struct {
	value any
	line  int    // of the native cell, or 0
	place string // in a local package, or ""
}

func (p *initPanic) Error() string {
	return fmt.Sprintf("its initialisation panicked%s: %v", p.place, p.value)
}

func (p *initPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

var initialiser = regexp.MustCompile(`\.init(\.\d+)?$`)

// catchInit, when deferred, turns a panic into an *initPanic.
func catchInit(err *error) {
	r := recover()
	if r == nil {
		return
	}
	caught := &initPanic{value: r}
	pcs := make([]uintptr, 64)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	for more := true; more && caught.line == 0; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasSuffix(frame.File, nativeframe.File) {
			caught.line = frame.Line
		} else if rest, ok := strings.CutPrefix(frame.Function, front.LocalRoot); ok {
			caught.place = cmp.Or(caught.place, fmt.Sprintf(" at %s:%d", frame.File, frame.Line))
			if hash, _, _ := strings.Cut(rest, "/"); initialiser.MatchString(rest) {
				spoilt.Store(front.LocalRoot+hash, true)
			}
		}
	}
	*err = caught
}

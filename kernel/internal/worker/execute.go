package worker

import (
	"errors"
	"fmt"
	"go/parser"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/magics"
)

// maxNesting bounds magics inside magics, such as %time %timeit f().
const maxNesting = 16

func (w *worker) execute(j *job) (o wire.Outcome) {
	w.stdio.renew()
	defer w.stdin.serve(j)()
	defer w.noteDevice(j.Cell.Count)
	if page, asked := w.question(j.Cell.Code); asked {
		o.Text = page
	} else if err := (&host{worker: w, count: j.Cell.Count}).runCell(j.Cell.Code); err != nil {
		return wire.Outcome{Failure: describe(err)}
	}
	if w.stdin.wasCutShort() {
		return wire.Outcome{Failure: describe(interrupt.Err)}
	}
	if err := letSimulatorRun(); err != nil {
		return wire.Outcome{Failure: describe(err)}
	}
	o.Values = make(map[string]wire.Value, len(j.Expressions))
	for _, key := range slices.Sorted(maps.Keys(j.Expressions)) {
		var v wire.Value
		err := guard(func() error {
			values, err := (&host{worker: w, count: j.Cell.Count}).runGo(j.Expressions[key], 1)
			if err == nil {
				v.Bundle, err = encode(bundleOf(values))
			}
			return err
		})
		if err != nil {
			v.Failure = describe(err)
		}
		o.Values[key] = v
	}
	return o
}

// host is the notebook as the magics of one cell see it.
type host struct {
	*worker
	count     int
	depth     int
	replaying bool
	// defined collects what a magic that can be restored defines.
	defined map[string]any
}

func (h *host) runCell(code string) error {
	return guard(func() error {
		steps, err := h.parse(code, 1)
		if err != nil {
			return err
		}
		values, err := h.runSteps(steps)
		if err == nil {
			h.Result(values)
		}
		return err
	})
}

func (h *host) parse(code string, line int) ([]magics.Step, error) {
	steps, err := magics.Parse(code, h.count, line)
	if err != nil {
		return nil, &placed{err, h.count, steps[len(steps)-1].Line}
	}
	return steps, nil
}

// runSteps returns the values of the last step, if that is Go.
func (h *host) runSteps(steps []magics.Step) (values []any, err error) {
	for _, s := range steps {
		switch values = nil; {
		case interrupt.Raised():
			return nil, interrupt.Err
		case s.Magic == nil:
			values, err = h.runGo(s.Body, s.Line)
		case s.Magic.Name == "!" && h.negatesVariable(s.Args):
			values, err = h.runGo("!"+s.Args, s.Line)
		default:
			err = h.runMagic(s)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// negatesVariable tells Go such as !ok from a shell command such as !ls.
func (h *host) negatesVariable(text string) bool {
	name := text
	if end := strings.IndexFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end >= 0 {
		name = text[:end]
	}
	object := h.session.Scope().Lookup(name)
	if _, isPackage := object.(*types.PkgName); object == nil || isPackage {
		return false
	}
	basic, _ := object.Type().Underlying().(*types.Basic)
	if (basic == nil || basic.Info()&types.IsBoolean == 0) && !strings.HasPrefix(text[len(name):], ".") {
		return false
	}
	_, err := parser.ParseExpr("!" + text)
	return err == nil
}

func (h *host) runGo(code string, line int) ([]any, error) {
	run, err := h.prepareGo(code, line)
	if err != nil {
		return nil, err
	}
	return run()
}

func (h *host) prepareGo(code string, line int) (func() ([]any, error), error) {
	p, err := h.session.Prepare(code, h.count, line)
	if err != nil {
		return nil, err
	}
	// The supervisor hears before the code runs, since running it may end this process.
	if p.Restorable || len(p.Variables) > 0 {
		h.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{Code: code, Count: h.count, Line: line}, Variables: p.Variables})
	}
	return p.Run, nil
}

func (h *host) runMagic(s magics.Step) error {
	if h.depth == maxNesting {
		return &magics.UsageError{Message: fmt.Sprintf("magics are nested more than %d deep", maxNesting)}
	}
	inner := &host{worker: h.worker, count: h.count, depth: h.depth + 1, replaying: h.replaying}
	if s.Magic.Restore {
		inner.defined = map[string]any{}
	}
	if err := guard(func() error { return s.Run(inner) }); err != nil {
		return &placed{err, h.count, s.Line}
	}
	// A line magic with no arguments only reports.
	if s.Magic.Restore && (s.CellForm || s.Args != "") {
		dir, _ := os.Getwd() // without one, the magic is restored wherever the new worker is
		h.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{
			Dir: dir, Magic: s.Magic.Name, Args: s.Args, Code: s.Body, CellForm: s.CellForm, Count: h.count, Line: s.Line,
			Names: slices.Sorted(maps.Keys(inner.defined)), Setting: !s.CellForm && len(inner.defined) == 0,
		}})
	}
	return nil
}

func (h *host) Prepare(code string, line int) (func() ([]any, error), error) {
	steps, err := h.parse(code, line)
	switch {
	case err != nil:
		return nil, err
	case len(steps) == 1 && steps[0].Magic == nil:
		return h.prepareGo(steps[0].Body, steps[0].Line)
	}
	// Each step may need what the one before declares, so they are compiled as they run.
	return func() ([]any, error) { return h.runSteps(steps) }, nil
}

func (h *host) Result(values []any) {
	if len(values) == 0 {
		return
	}
	b := bundleOf(values)
	if len(b.Data) == 0 {
		return
	}
	bundle, err := encode(b)
	if err != nil {
		panic(fmt.Errorf("showing the result: %w", err))
	}
	h.link.show(wire.Event{Kind: wire.Result, Bundle: bundle})
}

func (h *host) Define(name string, value any) error {
	if err := h.session.Define(name, value); err != nil {
		return err
	}
	if h.defined != nil {
		h.defined[name] = value
	} else {
		h.link.send(wire.Event{Kind: wire.Declared, Variables: []string{name}})
	}
	return nil
}

func (h *host) Native(code string, line int) error {
	return native.Cell(h.session, code, h.count, line)
}

func (h *host) Variables() []magics.Variable {
	var variables []magics.Variable
	for _, v := range h.session.Variables() {
		variables = append(variables, magics.Variable(v))
	}
	return variables
}

func (h *host) Reset() error {
	h.session.Reset()
	h.link.send(wire.Event{Kind: wire.Forgot})
	return nil
}

func (h *host) Replay() error {
	if h.replaying {
		return errors.New("%replay can't run inside a replay")
	}
	h.link.send(wire.Event{Kind: wire.NeedPast})
	cells := <-h.past
	if dir, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(dir) }() // if a cell has removed it, stay where the cell left us
	}
	for _, c := range cells {
		_ = os.Chdir(c.Dir) // if it is gone, the cell may not need it
		replayed := &host{worker: h.worker, count: c.Count, depth: h.depth, replaying: true}
		if err := replayed.runCell(c.Code); err != nil {
			fmt.Fprintf(os.Stderr, "The replay stopped at In[%d].\n", c.Count)
			return err
		}
	}
	fmt.Printf("Cells replayed: %d\n", len(cells))
	return nil
}

package worker

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/magics"
)

func (w *worker) execute(j *job) (o wire.Outcome) {
	w.stdio.renew()
	defer w.stdin.serve(j)()
	defer w.noteDevice(j.Cell.Count)
	if name, asked := steps.Question(j.Cell.Code); asked {
		o.Text = w.answer(name)
	} else if err := w.runCell(j.Cell, false); err != nil {
		return wire.Outcome{Failure: w.failed(err)}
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
			values, err := w.notebookOf(j.Cell).runGo(j.Expressions[key], 1, true)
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

// notebook is the worker as the magics of one cell see it: their [magics.Host].
type notebook struct {
	*worker
	*execution
	// defined collects what a magic that can be restored defines.
	defined map[string]any
}

// execution is what the steps of one cell share.
type execution struct {
	count                int
	id                   string
	replaying, restoring bool
	recompiling          bool       // a magic runs again only for its kernels
	run                  *front.Run // nil for an expression, which the ledger leaves out
	rewritten            []string   // the arguments of its %%writefile, if it has run that before
	hidden               []string   // what its kernels' names hide
}

func (w *worker) notebookOf(c wire.Cell) *notebook {
	return &notebook{worker: w, execution: &execution{count: c.Count, id: c.ID}}
}

func (w *worker) runCell(c wire.Cell, replaying bool) error {
	callsite.Remember(c.Count, c.Code)
	nb := w.notebookOf(c)
	nb.replaying, nb.run, w.kernels.told = replaying, w.session.Begin(c.ID, c.Count, c.Code), &sync.Map{}
	defer nb.run.End()
	w.interactions.count.Store(int64(c.Count))
	defer host.BeginCell(host.BeginCell(c.Count))
	var list []magics.Step
	var values []any
	err := guard(func() (err error) {
		if list, err = steps.Parse(c.Code, c.Count, 1); err == nil {
			values, err = nb.runSteps(list, true)
		}
		return err
	})
	e, _ := err.(*front.Error) //nolint:errorlint // to unwrap it could run a cell's own methods
	nb.settle(err == nil || len(list) == 1 && e != nil && e.Name == front.Panic)
	if err != nil {
		return err
	}
	return guard(func() error { nb.Result(values); return nil })
}

// runSteps returns the values of the last step, if that is Go. Shown says that they are the cell's result.
func (nb *notebook) runSteps(list []magics.Step, shown bool) (values []any, err error) {
	err = nb.walker.Walk(list, func(s magics.Step, last bool) (err error) {
		switch values = nil; {
		case interrupt.Raised():
			return interrupt.Err
		case s.Magic != nil:
			return nb.runMagic(s)
		}
		values, err = nb.runGo(s.Body, s.Line, shown && last)
		return err
	})
	return values, err
}

func (nb *notebook) runGo(code string, line int, shown bool) ([]any, error) {
	run, err := nb.prepareGo(code, line, shown)
	if err != nil {
		return nil, err
	}
	return run()
}

func (nb *notebook) prepareGo(code string, line int, shown bool) (func() ([]any, error), error) {
	p, err := nb.session.Prepare(code, nb.count, line)
	if err != nil {
		return nil, err
	}
	if !shown {
		p.HideResult()
	}
	// The supervisor hears before the code runs, since running it may end this process.
	if p.Restorable || len(p.Variables) > 0 {
		dir, _ := os.Getwd() // without one, its imports are looked for from wherever the new worker is
		nb.link.send(wire.Event{Kind: wire.Declared, Entry: &wire.Entry{Code: code, Dir: dir, Count: nb.count, ID: nb.id, Line: line}, Variables: p.Variables})
	}
	nb.review()
	if nb.run != nil {
		nb.watchGraphs(p.Variables)
	}
	p.OnRetype(nb.review)
	return p.Run, nil
}

func (nb *notebook) runMagic(s magics.Step) error {
	inner := &notebook{worker: nb.worker, execution: nb.execution}
	if s.Magic.Restore {
		inner.defined = map[string]any{}
		defer nb.kernels.loans.take() // which a failure would leave for the next magic
	}
	if err := guard(func() error { return s.Run(inner) }); err != nil {
		return err
	}
	if s.Magic.Name == "writefile" {
		nb.noteWrite(s.Args)
	}
	if len(nb.hidden) > 0 && !nb.replaying {
		advice := "run this cell again"
		if nb.id == "" {
			advice = "run %reset and the cells again"
		}
		notice.Printf("This cell's kernels hide %s from later cells. To undo that, rename them and %s.", front.List(nb.hidden), advice)
	}
	nb.hidden = nil
	// A line magic with no arguments only reports.
	if s.Magic.Restore && (s.CellForm || s.Args != "") {
		dir, _ := os.Getwd() // without one, the magic is restored wherever the new worker is
		e := &wire.Entry{
			Dir: dir, Magic: s.Magic.Name, Args: s.Args, Code: s.Body, CellForm: s.CellForm, Count: nb.count, ID: nb.id, Line: s.Line,
			Names: slices.Sorted(maps.Keys(inner.defined)), Setting: !s.CellForm && len(inner.defined) == 0, Loan: nb.kernels.loans.take(),
		}
		nb.kernels.add(e, inner.defined)
		nb.link.send(wire.Event{Kind: wire.Declared, Entry: e})
	}
	return nil
}

func (nb *notebook) Prepare(code string, line int) (func() ([]any, error), error) {
	list, err := steps.Parse(code, nb.count, line)
	switch {
	case err != nil:
		return nil, err
	case len(list) == 1 && list[0].Magic == nil:
		return nb.prepareGo(list[0].Body, list[0].Line, false)
	}
	// Each step may need what the one before declares, so they are compiled as they run.
	return func() ([]any, error) { return nb.runSteps(list, false) }, nil
}

func (nb *notebook) Result(values []any) {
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
	nb.link.show(wire.Event{Kind: wire.Result, Bundle: bundle})
}

func (nb *notebook) Define(name string, value any) error {
	if nb.restoring { // whoever has run the magic again decides what becomes of it
		nb.defined[name] = value
		return nil
	}
	if k, isKernel := value.(*gpu.Kernel); isKernel {
		if hidden := nb.session.Hides(name); hidden != "" {
			nb.hidden = append(nb.hidden, hidden)
		}
		nb.succeed(name, k)
	}
	if err := nb.session.Define(name, value); err != nil {
		return err
	}
	if nb.defined != nil {
		nb.defined[name] = value
	} else {
		nb.link.send(wire.Event{Kind: wire.Declared, Variables: []string{name}})
	}
	return nil
}

func (nb *notebook) Native(code string, line int) error {
	if nb.restoring {
		return native.Restore(nb.session, code, nb.count, line)
	}
	return native.Cell(nb.session, code, nb.count, line)
}

func (nb *notebook) Variables() []magics.Variable {
	var variables []magics.Variable
	for _, v := range nb.session.Variables() {
		variables = append(variables, magics.Variable(v))
	}
	return variables
}

func (nb *notebook) Reset() error {
	nb.session.Reset()
	nb.kernels, nb.memory = kernels{told: nb.kernels.told}, memory{}
	nb.link.send(wire.Event{Kind: wire.Forgot})
	return nil
}

func (nb *notebook) Replay() error {
	if nb.replaying {
		return errors.New("%replay can't run inside a replay")
	}
	nb.link.send(wire.Event{Kind: wire.NeedPast})
	cells := <-nb.past
	if dir, err := os.Getwd(); err == nil {
		defer func() { _ = os.Chdir(dir) }() // if a cell has removed it, stay where the cell left us
	}
	for _, c := range cells {
		_ = os.Chdir(c.Dir) // if it is gone, the cell may not need it
		if err := nb.runCell(c, true); err != nil {
			fmt.Fprintf(os.Stderr, "The replay stopped at In[%d].\n", c.Count)
			return err
		}
	}
	fmt.Printf("Cells replayed: %d\n", len(cells))
	return nil
}

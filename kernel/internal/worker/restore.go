package worker

import (
	"fmt"
	"go/types"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/snapshot"
	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/magics"
)

// restore redoes the journal's declarations, then takes in the last worker's values.
func (w *worker) restore(journal []wire.Entry, texts map[int]string) (o wire.Outcome) {
	for count, text := range texts {
		callsite.Remember(count, text)
	}
	r := restorer{worker: w, ran: map[place]map[string]any{}, defined: map[string]any{}}
	for i, e := range journal {
		w.link.send(wire.Event{Kind: wire.Restoring, Index: i})
		if err := guard(func() error { interrupt.Poll(); return r.redo(e) }); err != nil {
			reason, _, _ := strings.Cut(err.Error(), "\n")
			o.Unrestored = append(o.Unrestored, fmt.Sprintf("In[%d] (%s)", e.Count, reason))
		}
	}
	_ = guard(func() error { r.leave(); return nil }) // what stays stale is named when it is used
	for _, value := range r.defined {
		if k, ok := value.(*gpu.Kernel); ok {
			_ = guard(func() error { host.Load(k.Module()); return nil }) // its first use would say why not
		}
	}
	w.link.send(wire.Event{Kind: wire.Restoring, Index: len(journal)})
	w.device = gpu.Opened()

	for obj := range w.session.Objects() {
		switch obj.(type) {
		case *types.Const, *types.TypeName, *types.Func:
			o.Restored = append(o.Restored, obj.Name())
		}
	}
	for _, v := range w.session.Variables() {
		if _, ok := r.defined[v.Name]; ok {
			o.Restored = append(o.Restored, v.Name)
		}
	}
	var err error
	if o.Kept, err = w.loadValues(); err != nil {
		o.Unrestored = append(o.Unrestored, err.Error())
	}
	w.link.send(wire.Event{Kind: wire.Declared, Variables: o.Kept})
	return o
}

type place struct {
	count, line int
	code        string
}

type restorer struct {
	*worker
	ran     map[place]map[string]any // what each magic defined
	defined map[string]any
	run     *front.Run
	last    wire.Entry // the one that began the run
}

// enter makes the run that of an entry's cell. Dependents are declared again just as they were the first time.
func (r *restorer) enter(e wire.Entry) {
	if r.run != nil && e.Count == r.last.Count && e.ID == r.last.ID {
		return
	}
	r.leave()
	r.run, r.last = r.session.Begin(e.ID, e.Count, e.Code), e
}

func (r *restorer) leave() {
	if run := r.run; run != nil {
		r.run = nil
		defer run.End()
		run.Stop()
		r.renew(run)
	}
}

func (r *restorer) redo(e wire.Entry) (err error) {
	switch r.enter(e); {
	case e.Withdrawn != nil:
		r.run.Withdraw(e.Withdrawn)
	case e.Lent != nil:
		r.kernels.loans.add(*e.Lent)
	case e.Magic == "":
		defer visit(e.Dir)()
		err = r.session.Restore(e.Code, e.Count, e.Line)
	default:
		err = r.redoMagic(e)
	}
	if err == nil {
		r.link.send(wire.Event{Kind: wire.Declared, Entry: &e})
	}
	return err
}

func (r *restorer) redoMagic(e wire.Entry) (err error) {
	key := place{e.Count, e.Line, e.Code}
	if e.Loan != nil {
		key.code = e.Loan.Source.Text
	}
	if len(r.ran[key]) == 0 || e.InGo() {
		r.kernels.loans.last, r.kernels.loans.repeat = e.Loan, true
		defer r.kernels.loans.take()
		if r.ran[key], err = r.rerunMagic(e); err != nil {
			return err
		}
	}
	if e.Recompiled {
		maps.DeleteFunc(r.ran[key], func(name string, _ any) bool { return !slices.Contains(e.Names, name) })
	}
	r.kernels.add(&e, r.ran[key])
	for name, value := range r.ran[key] {
		r.defined[name] = value
		if err := r.session.Define(name, value); err != nil {
			return err
		}
	}
	return nil
}

// visit goes to a folder, if it can, until leave is called.
func visit(folder string) (leave func()) {
	if dir, err := os.Getwd(); err == nil && folder != dir && os.Chdir(folder) == nil {
		return func() { _ = os.Chdir(dir) } // it was there a moment ago
	}
	return func() {}
}

// rerunMagic runs a magic again where it first ran. It returns the variables that the magic would define.
func (w *worker) rerunMagic(e wire.Entry) (map[string]any, error) {
	nb := w.notebookOf(wire.Cell{Count: e.Count, ID: e.ID})
	nb.restoring, nb.recompiling, nb.defined = true, e.Recompiled, map[string]any{}
	defer visit(e.Dir)()
	m, _ := magics.Lookup(e.Magic)
	step := magics.Step{Magic: &m, CellForm: e.CellForm, Call: magics.Call{Args: e.Args, Body: e.Code, Cell: e.Count, Line: e.Line, Restoring: true}}
	if err := step.Run(nb); err != nil {
		return nil, err
	}
	return nb.defined, nil
}

func (w *worker) saveValues() error {
	var variables []snapshot.Variable
	for _, v := range w.session.Variables() {
		// A variable of interface type gives its value's type, which isn't its own.
		if t, ok := w.session.TypeOf(v.Name); ok && t == reflect.TypeOf(v.Value) {
			variables = append(variables, snapshot.Variable{Name: v.Name, Value: reflect.ValueOf(v.Value)})
		}
	}
	file := os.NewFile(wire.SnapshotOutFD, "values")
	defer func() { _ = file.Close() }() // it is only memory
	return snapshot.Save(file, variables, memoryKind)
}

func (w *worker) loadValues() (names []string, err error) {
	file := os.NewFile(wire.SnapshotInFD, "values")
	defer func() { _ = file.Close() }() // which frees the memory, once the supervisor closes it too
	variables, err := snapshot.Load(io.NewSectionReader(file, 0, math.MaxInt64), w.session.TypeOf, allocatePinned)
	for _, v := range variables {
		if w.session.Assign(v.Name, v.Value.Interface()) == nil {
			names = append(names, v.Name)
		}
	}
	return names, err
}

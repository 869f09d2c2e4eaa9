package worker

import (
	"crypto/rand"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/outlet"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// interactions holds the functions of controls, until the supervisor releases them.
type interactions struct {
	byID   sync.Map
	thread atomic.Int64 // the one that runs jobs, and so may use the session
	count  atomic.Int64 // of the cell whose code runs
}

type interaction struct {
	outlet.Interaction
	count int
	uses  *front.Kept    // nil unless a cell's statements made it
	held  map[string]any // the variables whose pointers are among its choices, as kernels are
}

// interactor is package display's outlet.
type interactor struct {
	*link
	worker *worker
}

func (o interactor) Interact(given outlet.Interaction) {
	w, id := o.worker, rand.Text()
	in := &interaction{Interaction: given, count: int(w.interactions.count.Load())}
	if int64(syscall.Gettid()) == w.interactions.thread.Load() {
		var name string
		name, in.Function = w.session.Follow(in.Function)
		if run := w.session.Running(); run != nil {
			in.uses, in.held = run.Keep(name), w.variablesAmong(in.Choices)
		}
	}
	w.interactions.byID.Store(id, in)
	o.show(wire.Event{Kind: wire.Controls, ID: id, Controls: in.Controls, Caption: in.Caption})
	var first []int64
	for _, c := range in.Controls {
		first = append(first, c.Position)
	}
	in.Call(given.Function, first)
	o.show(wire.Event{Kind: wire.FirstResult, ID: id})
}

// variablesAmong returns the variables that hold one of the pointers among values.
func (w *worker) variablesAmong(values []any) map[string]any {
	isPointer := func(v any) bool { return reflect.ValueOf(v).Kind() == reflect.Pointer }
	found := map[string]any{}
	if slices.ContainsFunc(values, isPointer) {
		for _, v := range w.session.Variables() {
			if isPointer(v.Value) && slices.Contains(values, v.Value) {
				found[v.Name] = v.Value
			}
		}
	}
	return found
}

// move calls the function of controls that the user has moved.
func (w *worker) move(j *job) (o wire.Outcome) {
	found, _ := w.interactions.byID.Load(j.ID)
	in, ok := found.(*interaction)
	if !ok {
		return o // they have just been closed
	}
	w.stdio.renew()
	w.interactions.count.Store(int64(in.count))
	defer w.stdin.serve(j)()
	defer w.noteDevice(in.count)
	defer host.BeginCell(host.BeginCell(in.count))
	if in.uses != nil {
		now := w.variablesAmong(in.Choices)
		tell(in.uses.Stale(slices.DeleteFunc(slices.Sorted(maps.Keys(in.held)), func(name string) bool { return now[name] == in.held[name] })))
	}
	if err := w.session.Call(in.count, func() { in.Call(in.Function, j.Positions) }); err != nil {
		o.Failure = w.failed(err)
	} else if err := letSimulatorRun(); err != nil {
		o.Failure = describe(err)
	}
	return o
}

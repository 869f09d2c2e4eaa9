// Package kineto reads the files of PyTorch's profiler, which its library Kineto writes as Chrome trace JSON.
//
// For x.to("cuda") such a file has these events, in any order:
//
//	python_function  train.py(9): step     on a host thread, only with stacks
//	cpu_op           aten::to              within that, and around aten::copy_
//	cuda_runtime     cudaMemcpyAsync       within those; correlation 41
//	gpu_memcpy       Memcpy HtoD (…)       on a card's stream; correlation 41
//	cuda_runtime     cudaStreamSynchronize with no word of which stream
//
// One pass keeps a few numbers of each event. Then the correlations join operations to their calls, the events
// around a call give it a line and an operator, and the times show which streams the waits were for.
package kineto

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Busiest stands for the card that worked longest.
const Busiest = -1

// ErrForeign is the error for JSON that has no list of events.
var ErrForeign = errors.New("not a gpunb trace, nor a file of PyTorch's profiler")

// Read returns the log of one card.
func Read(r io.Reader, card int) (*record.Log, error) {
	f, err := scan(r)
	switch {
	case err != nil:
		return nil, err
	case len(f.ops) == 0 && len(f.scopes)+len(f.calls) > 0:
		return nil, errors.New("this PyTorch profile has no GPU activity: profile work on a CUDA device, with ProfilerActivity.CUDA among the activities")
	case len(f.ops) == 0:
		return nil, errors.New("this is Chrome trace JSON, which is for Perfetto, but it holds no events of PyTorch's profiler")
	case slices.ContainsFunc(f.calls, func(c call) bool { return strings.HasPrefix(f.names[c.name], "hip") }):
		return nil, errors.New("this profile is of an AMD card, and gpunb models only NVIDIA's")
	}
	l := &record.Log{Language: record.PyTorch, Method: "CUPTI"}
	if card, err = f.choose(l, card); err != nil {
		return nil, err
	}
	b := builder{file: f, log: l, card: card}
	b.build()
	return l, nil
}

// choose describes a card in the log, and returns its number.
func (f *file) choose(l *record.Log, card int) (int, error) {
	busy := map[int]time.Duration{}
	for i := range f.ops {
		busy[int(f.ops[i].card)] += f.ops[i].end - f.ops[i].start
	}
	cards, why := slices.Sorted(maps.Keys(busy)), ""
	if card == Busiest {
		card, why = slices.MaxFunc(cards, func(a, b int) int { return cmp.Compare(busy[a], busy[b]) }), ", the busiest"
	}
	var listed []string
	for _, c := range cards[:min(len(cards), 16)] {
		listed = append(listed, fmt.Sprintf("%d (%s)", c, units.Duration(busy[c])))
	}
	if !slices.Contains(cards, card) {
		return 0, fmt.Errorf("card %d did no work in this profile; those that did are %s", card, strings.Join(listed, ", "))
	}
	if len(cards) > 1 {
		l.AddNote(fmt.Sprintf("This is card %d%s. The file has work on cards %s: `gpunb explain --card N` or LoadCard shows another.", card, why, strings.Join(listed, ", ")))
	}
	// The file doesn't count copy engines. Cards that PyTorch supports have at least two, or behave so.
	l.Device = record.Device{Name: fmt.Sprint("card ", card), Major: 9, CopyEngines: 2}
	if i := slices.IndexFunc(f.cards, func(p properties) bool { return p.ID == card }); i >= 0 {
		p, d := f.cards[i], &l.Device
		d.Name, d.Major, d.Minor = cmp.Or(p.Name, d.Name), cmp.Or(p.ComputeMajor, d.Major), p.ComputeMinor
		d.Multiprocessors, d.ThreadsPerSM = p.NumSms, p.MaxThreadsPerMultiprocessor
	}
	return card, nil
}

package provenance

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
)

// The limits keep a notebook small enough to open. A sweep has a few thousand samples.
const (
	maxRecordedSamples = 200_000
	maxRecordedResults = 10_000
	maxRecordedSeeds   = 1_000
	// A result that comes after the samples' limit still keeps this many.
	leastRecordedSamples = 20
)

// recorder collects the inputs and results of a run.
type recorder struct {
	mu         sync.Mutex
	kernels    map[string]string
	parameters map[string]string
	seeds      []string
	results    []Result
	uses       map[string]int // how many results have had each name
	samples    int
}

var recorded = newRecorder()

// Observer returns the observer that keeps this process's kernels, seeds and measurements
// for [Collect], once it has been given to hook.Observe. It ignores progress.
func Observer() hook.Observer { return recorded }

// Collect returns a record of this process so far: its machine, its device, all that
// [Observer] has seen, and the parameters of this call and of the earlier ones.
func Collect(parameters map[string]string) *Record {
	record := recorded.record(parameters)
	record.Device = openedDevice()
	return record
}

func newRecorder() *recorder {
	return &recorder{kernels: map[string]string{}, parameters: map[string]string{}, uses: map[string]int{}}
}

func (*recorder) Progress(string, int) func(int) { return func(int) {} }

func (r *recorder) Compiled(kernel, hash string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kernels[kernel] = hash
}

func (r *recorder) Seeded(seed uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if text := strconv.FormatUint(seed, 10); len(r.seeds) < maxRecordedSeeds && !slices.Contains(r.seeds, text) {
		r.seeds = append(r.seeds, text)
	}
}

// Measured keeps every measurement: a name's second use becomes "name #2".
func (r *recorder) Measured(name, unit string, samples []float64) {
	device := gpu.Opened()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.results) == maxRecordedResults {
		return
	}
	if r.uses[name]++; r.uses[name] > 1 {
		name += " #" + strconv.Itoa(r.uses[name])
	}
	// Evenly spaced samples stand for the whole run better than its first ones do.
	keep := min(len(samples), max(maxRecordedSamples-r.samples, leastRecordedSamples))
	kept := make([]float64, 0, keep)
	for i := range keep {
		if v := samples[i*len(samples)/keep]; !math.IsNaN(v) && !math.IsInf(v, 0) {
			kept = append(kept, v)
		}
	}
	r.samples += len(kept)
	r.results = append(r.results, Result{
		Name: name, Unit: unit, Simulated: device != nil && device.Simulated(), Samples: kept, Omitted: len(samples) - len(kept),
	})
}

// record notes some parameters, and returns all that is known.
func (r *recorder) record(parameters map[string]string) *Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.Copy(r.parameters, parameters)
	record := New()
	record.Kernels, record.Parameters = maps.Clone(r.kernels), maps.Clone(r.parameters)
	record.Seeds, record.Results = slices.Clone(r.seeds), slices.Clone(r.results)
	return record
}

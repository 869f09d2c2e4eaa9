package gpu

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/inject"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	// maxRecords bounds a trace's memory. Later calls run as usual, and are counted as dropped.
	maxRecords = 1 << 21
	// noteCost is about what it takes to record one call here, apart from the back end's share.
	noteCost = 600 * time.Nanosecond
)

// A recorder collects the host's side of a trace. Its times are those of the driver's clock.
type recorder struct {
	origin time.Duration // what the watch's times count from
	users  atomic.Int32
	tags   atomic.Uint64
	full   atomic.Bool
	watch  record.Watch

	mu      sync.Mutex
	entries entries
	records int             // calls, operations and ranges
	polling map[int64]int   // the entry of each goroutine whose last call was a poll
	spare   []record.Access // room for the next launches' memory
	ranges  []record.Range
	dropped int

	processes []inject.Run

	activities map[driver.Tag][]driver.Activity
	changed    map[int]time.Duration
	how        driver.Recording // the last, without its activities
}

type entry struct {
	call   record.Call
	s      *stream
	tag    driver.Tag
	ops    []record.Op
	owners []int // Graph.owners, for a replay; nil if each op is one node

	// A quick launch is turned into ops only when the trace has ended.
	f           *function
	grid, block [3]uint32
	shared      uint32
	memory      []record.Access
}

func (e *entry) operations() []record.Op {
	if e.f == nil {
		return slices.Clone(e.ops)
	}
	op := e.f.op(e.grid, e.block, e.shared)
	op.Memory = e.memory
	return []record.Op{op}
}

// entries grows without moving, so that no traced call pays for a large copy. It starts with one page.
type entries [][]entry

const entriesPerPage = 64

func (es entries) len() int {
	return (len(es)-1)*entriesPerPage + len(es[len(es)-1])
}

func (es entries) at(i int) *entry { return &es[i/entriesPerPage][i%entriesPerPage] }

func (es *entries) add() *entry {
	if len((*es)[len(*es)-1]) == entriesPerPage {
		*es = append(*es, make([]entry, 0, entriesPerPage))
	}
	last := &(*es)[len(*es)-1]
	*last = (*last)[:len(*last)+1]
	return &(*last)[len(*last)-1]
}

// A mark is a recorder's state when a trace began.
type mark struct{ entries, ranges, dropped, processes int }

func newRecorder(d *Device) *recorder {
	r := &recorder{origin: d.drv.Now(), polling: map[int64]int{}, activities: map[driver.Tag][]driver.Activity{}, changed: map[int]time.Duration{}}
	r.watch.Whole = d.Simulated()
	r.entries = entries{make([]entry, 0, entriesPerPage)}
	return r
}

func (r *recorder) nested() bool { return r.users.Load() > 1 }

func (r *recorder) mark() mark {
	r.mu.Lock()
	defer r.mu.Unlock()
	clear(r.polling)
	return mark{r.entries.len(), len(r.ranges), r.dropped, len(r.processes)}
}

// issue returns the tag for work that is about to be queued, and has its host memory watched.
func (r *recorder) issue(now time.Duration, stream int, uses []use) driver.Tag {
	if r.full.Load() {
		return 0
	}
	tag := driver.Tag(r.tags.Add(1))
	for i := range uses {
		if u := &uses[i]; u.host != nil && u.Write {
			r.watch.Release(now-r.origin, u.host)
		}
	}
	if len(uses) == 2 && uses[0].upload { // a copy, not a graph that may also write its source
		r.watch.Upload(int(tag), stream, uses[0].host)
	}
	return tag
}

func (r *recorder) add(call record.Call, s *stream, tag driver.Tag, ops []record.Op, owners []int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.polling[call.Goroutine]; ok {
		if last := &r.entries.at(i).call; call.Kind == record.Poll && last.Stream == call.Stream && last.Event == call.Event {
			last.End = call.End
			return
		}
		delete(r.polling, call.Goroutine)
	}
	if !r.room(1 + len(ops)) {
		return
	}
	if call.Kind == record.Poll {
		r.polling[call.Goroutine] = r.entries.len()
	}
	e := r.entries.add()
	e.call, e.s, e.tag, e.ops, e.owners = call, s, tag, ops, owners
}

// launch makes and records a quick launch.
func (r *recorder) launch(s *stream, f *function, l *driver.Launch, memory []record.Access) error {
	drv := s.d.drv
	start, tag := drv.Now(), r.issue(0, s.id, nil)
	if err := drv.Launch(s.handle, l, tag); err != nil {
		return err
	}
	end, goroutine, site := drv.Now(), goid.Get(), callsite.Here()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.polling) > 0 {
		delete(r.polling, goroutine)
	}
	if !r.room(2) {
		return nil
	}
	if len(r.spare) < len(memory) {
		r.spare = make([]record.Access, 2*entriesPerPage)
	}
	e, n := r.entries.add(), copy(r.spare, memory)
	c := &e.call
	c.Kind, c.Name, c.Goroutine, c.Site, c.Start, c.End, c.Stream = record.Issue, "Launch", goroutine, site, start, end, s.id
	e.s, e.tag, e.f, e.grid, e.block, e.shared = s, tag, f, l.Grid, l.Block, l.Shared
	e.memory, r.spare = r.spare[:n:n], r.spare[n:]
	return nil
}

func (r *recorder) addRange(named record.Range) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.room(1) {
		r.ranges = append(r.ranges, named)
	}
}

func (r *recorder) addProcesses(runs ...inject.Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.processes = append(r.processes, runs...)
}

func (r *recorder) room(records int) bool {
	if r.records >= maxRecords {
		r.full.Store(true)
		r.dropped++
		return false
	}
	r.records += records
	return true
}

// merge takes in the device's side. Activities that were lost show as operations without times.
func (r *recorder) merge(recording *driver.Recording) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range recording.Activities {
		r.activities[a.Tag] = append(r.activities[a.Tag], a)
	}
	maps.Copy(r.changed, r.watch.Changed())
	r.how = *recording
	r.how.Activities = nil
}

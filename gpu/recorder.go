package gpu

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	// maxRecords bounds a trace's memory. Later calls run as usual, and are counted as dropped.
	maxRecords = 1 << 21
	// noteCost is about what it takes to record one call here, apart from the back end's share.
	noteCost = 300 * time.Nanosecond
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
	records int           // calls, operations and ranges
	polling map[int64]int // the entry of each goroutine whose last call was a poll
	ranges  []record.Range
	dropped int

	activities map[driver.Tag][]driver.Activity
	changed    map[int]time.Duration
	method     string
	callCost   time.Duration
}

type entry struct {
	call record.Call
	s    *stream
	tag  driver.Tag
	ops  []record.Op // a graph's nodes, or op
	op   [1]record.Op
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
type mark struct{ entries, ranges, dropped int }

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
	return mark{r.entries.len(), len(r.ranges), r.dropped}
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

func (r *recorder) add(call record.Call, s *stream, tag driver.Tag, op *record.Op, nodes []record.Op) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, ok := r.polling[call.Goroutine]; ok {
		if last := &r.entries.at(i).call; call.Kind == record.Poll && last.Stream == call.Stream && last.Event == call.Event {
			last.End = call.End
			return
		}
		delete(r.polling, call.Goroutine)
	}
	if !r.room(2 + len(nodes)) {
		return
	}
	if call.Kind == record.Poll {
		r.polling[call.Goroutine] = r.entries.len()
	}
	e := r.entries.add()
	e.call, e.s, e.tag, e.ops = call, s, tag, nodes
	if op != nil {
		e.op[0], e.ops = *op, e.op[:]
	}
}

func (r *recorder) addRange(named record.Range) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.room(1) {
		r.ranges = append(r.ranges, named)
	}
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
	r.method, r.callCost = recording.Method, recording.CallCost
}

package race

import (
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/logtest"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

// bruteForce orders a log by CUDA's rules, one edge at a time, and closes the
// relation. Its points are the operations, and for each call the moment that it
// begins, its entry into a stream, its exit from that stream, and its return.
type bruteForce struct {
	log    *record.Log
	before [][]bool
}

const begins, enters, exits, returns, pointsOfCall = 0, 1, 2, 3, 4

func (b *bruteForce) point(call, which int) int { return len(b.log.Ops) + pointsOfCall*call + which }

func newBruteForce(l *record.Log) *bruteForce {
	b := &bruteForce{log: l, before: make([][]bool, len(l.Ops)+pointsOfCall*len(l.Calls))}
	for i := range b.before {
		b.before[i] = make([]bool, len(b.before))
	}
	for j := range l.Calls {
		b.orderCall(j)
	}
	first := 0
	for op, o := range l.Ops {
		if op == 0 || o.Call != l.Ops[op-1].Call {
			first = op
		}
		b.before[b.point(o.Call, enters)][op], b.before[op][b.point(o.Call, exits)] = true, true
		for _, p := range o.After {
			b.before[first+p][op] = true
		}
		if l.Calls[o.Call].Blocks || o.Kind == record.Download && o.Pageable {
			b.before[op][b.point(o.Call, returns)] = true
		}
	}
	for via := range b.before {
		for _, row := range b.before {
			if row[via] {
				for to, reached := range b.before[via] {
					row[to] = row[to] || reached
				}
			}
		}
	}
	return b
}

func (b *bruteForce) orderCall(j int) {
	l, c := b.log, b.log.Calls[j]
	queues := func(c record.Call) bool {
		return c.Kind == record.Issue || c.Kind == record.Replay || c.Kind == record.RecordEvent || c.Kind == record.WaitEvent
	}
	blocking := func(c record.Call) bool { return !l.Stream(c.Stream).NonBlocking }
	edge := func(i, from, to int) { b.before[b.point(i, from)][b.point(j, to)] = true }
	edge(j, begins, enters)
	edge(j, enters, exits)
	edge(j, begins, returns)
	recorded := record.None
	for i, earlier := range l.Calls[:j] {
		edge(i, returns, begins)
		if !queues(earlier) {
			continue
		}
		if earlier.Kind == record.RecordEvent && earlier.Event == c.Event {
			recorded = i
		}
		same, legacy := earlier.Stream == c.Stream, blocking(earlier) && blocking(c)
		if queues(c) && (same || legacy && (c.Stream == 0 || earlier.Stream == 0)) {
			edge(i, exits, enters)
		}
		if c.Kind == record.SyncDevice || c.Kind == record.Free || c.Kind == record.SyncStream && (same || legacy && c.Stream == 0) {
			edge(i, exits, returns)
		}
	}
	if recorded != record.None && c.Kind == record.WaitEvent {
		edge(recorded, exits, exits)
	}
	if recorded != record.None && c.Kind == record.SyncEvent {
		edge(recorded, exits, returns)
	}
}

// conflict compares two lists of accesses byte by byte.
func conflict(xs, ys []record.Access) bool {
	bytesOf := func(a record.Access) map[uint64]bool {
		set := map[uint64]bool{}
		for row := range max(a.Rows, 1) {
			for i := range a.Bytes {
				set[a.Offset+row*a.Pitch+i] = true
			}
		}
		return set
	}
	for _, x := range xs {
		for _, y := range ys {
			if x.Buffer == y.Buffer && (x.Write || y.Write) {
				inY := bytesOf(y)
				for at := range bytesOf(x) {
					if inY[at] {
						return true
					}
				}
			}
		}
	}
	return false
}

// asynchronous returns what an operation touches after its call has returned.
func asynchronous(o record.Op) (accesses []record.Access) {
	for _, a := range o.Memory {
		if !o.Pageable || a.Buffer != record.Host {
			accesses = append(accesses, a)
		}
	}
	return accesses
}

func TestAgreesWithBruteForce(t *testing.T) {
	type pair struct{ first, op, call int }
	racy, clean := 0, 0
	for seed := range uint64(1500) {
		l := logtest.Random(seed, 4+int(seed%45))
		g, b := order.Build(l), newBruteForce(l)

		want := map[pair]bool{}
		for first, o := range l.Ops {
			for op := range l.Ops {
				if got := g.Before(first, op); got != b.before[first][op] {
					t.Fatalf("seed %d: Before(%d, %d) = %v, but brute force says otherwise", seed, first, op, got)
				}
				if first < op && !b.before[first][op] && conflict(asynchronous(o), asynchronous(l.Ops[op])) {
					want[pair{first, op, record.None}] = true
				}
			}
			for i, c := range l.Calls {
				if i > o.Call && !b.before[first][b.point(i, begins)] && conflict(asynchronous(o), c.Memory) {
					want[pair{first, record.None, i}] = true
				}
			}
		}

		blamed := map[[2]int]bool{}
		for _, r := range Find(g) {
			if p := (pair{r.First.Op, r.Op, r.Call}); !want[p] {
				t.Fatalf("seed %d: reported %+v, which is no race", seed, p)
			}
			blamed[[2]int{r.Op, r.Call}] = true
		}
		for p := range want {
			if !blamed[[2]int{p.op, p.call}] {
				t.Fatalf("seed %d: missed %+v", seed, p)
			}
		}
		if len(want) > 0 {
			racy++
		} else {
			clean++
		}
	}
	if racy < 300 || clean < 300 {
		t.Errorf("%d programs raced and %d didn't: the generator should give plenty of each", racy, clean)
	}
}

// A wait for the default stream queues nothing, so it orders no work that another goroutine issues meanwhile.
func TestWorkIssuedDuringAnothersWaitStillRaces(t *testing.T) {
	for issued, want := range map[time.Duration]int{50: 1, 150: 0} {
		write := []record.Access{{Buffer: 1, Bytes: 4, Write: true}}
		l := &record.Log{
			Calls: []record.Call{
				{Kind: record.Issue, Goroutine: 1, Stream: 1, End: 10},
				{Kind: record.SyncStream, Goroutine: 1, Start: 20, End: 100},
				{Kind: record.Issue, Goroutine: 2, Stream: 2, Start: issued, End: issued + 10},
			},
			Ops: []record.Op{
				{Call: 0, Stream: 1, Start: 10, End: 90, Memory: write},
				{Call: 2, Stream: 2, Start: issued + 10, End: issued + 20, Memory: write},
			},
		}
		l.Normalize()
		if got := Find(order.Build(l)); len(got) != want {
			t.Errorf("issued at %v, with a wait until 100ns: got %+v, want %d races", issued, got, want)
		}
	}
}

// Package streams holds the rules by which CUDA orders streams without being asked.
// The timing model schedules by them, and the analysis of a trace finds races and causes by them.
//
//  1. Work in the default stream waits for all earlier work in blocking streams.
//  2. Work in a blocking stream waits for all earlier work in the default stream.
//  3. A non-blocking stream does neither, and nor do the branches of a graph.
//  4. A wait for the default stream covers what its next work would wait for, but
//     queues nothing, and so holds up no stream. A query asks about the same work.
//  5. A wait for the device covers all streams.
//
// With blocking streams A and B, and the default stream D, work issued in the order
//
//	a1 b1 d1 a2 a3
//
// is told that d1 follows a1 and b1, and that a2 follows d1. Nothing is said of a3, which
// follows a2 in its own stream. Naming each dependency only once keeps the cost linear.
package streams

import "strconv"

// Default is the ID of CUDA's legacy default stream.
const Default = 0

// Name returns "default stream", or such as "stream 3".
func Name(id int) string {
	if id == Default {
		return "default stream"
	}
	return "stream " + strconv.Itoa(id)
}

// Stream describes a stream. The zero Stream is the default one. Traces store it as JSON.
type Stream struct {
	ID          int  `json:"id"`
	NonBlocking bool `json:"non_blocking,omitzero"`
	Priority    int  `json:"priority,omitzero"` // as in CUDA: lower runs first
}

// Blocking reports whether s is another stream that takes turns with the default one.
func (s Stream) Blocking() bool { return s.ID != Default && !s.NonBlocking }

// Ordered reports whether work in two streams runs in the order of issue without any event.
func Ordered(a, b Stream) bool {
	return a.ID == b.ID || a.ID == Default && b.Blocking() || b.ID == Default && a.Blocking()
}

// Queue is the state of one stream. W is the caller's name for a piece of work.
type Queue[W any] struct {
	Tail   W // the latest work, which the caller keeps up to date
	listed [barriers]bool
}

// The three things that wait for many streams at once.
const (
	defaultWork = iota
	defaultSync
	deviceSync
	barriers
)

// Order is the state of one device's streams. Its zero value is ready for use. Its methods
// name work by calling follow, perhaps with the Tail of a queue that has had none.
type Order[W any] struct {
	defaultQueue *Queue[W]             // nil until it is given work
	since        [barriers][]*Queue[W] // the queues given work since the latest barrier of each kind
	waits        [barriers]Queue[W]    // their Tails are the host's latest waits, which stand for all before them
}

// Issue names the work in other streams that the next work in s, whose queue is q,
// must follow. The caller then makes that next work q's Tail.
func (o *Order[W]) Issue(s Stream, q *Queue[W], follow func(W)) {
	switch {
	case s.Blocking():
		if !q.listed[defaultWork] && o.defaultQueue != nil {
			follow(o.defaultQueue.Tail)
		}
		o.list(defaultWork, q)
		o.list(defaultSync, q)
	case !s.NonBlocking:
		o.defaultQueue = q
		o.pass(defaultWork, follow)
		o.pass(defaultSync, func(W) {}) // the new work stands for all of these
		o.list(defaultSync, q)
	}
	o.list(deviceSync, q)
}

// QueryDefault names the work that must have ended for the default stream to be idle.
func (o *Order[W]) QueryDefault(follow func(W)) {
	for _, q := range o.since[defaultSync] {
		follow(q.Tail)
	}
}

// SyncDefault names the work that a wait for the default stream must follow. Later waits may be told to follow this one.
func (o *Order[W]) SyncDefault(wait W, follow func(W)) { o.sync(defaultSync, wait, follow) }

// SyncDevice does the same for a wait for all streams.
func (o *Order[W]) SyncDevice(wait W, follow func(W)) { o.sync(deviceSync, wait, follow) }

func (o *Order[W]) sync(barrier int, wait W, follow func(W)) {
	o.pass(barrier, follow)
	o.waits[barrier].Tail = wait
	o.list(barrier, &o.waits[barrier])
}

func (o *Order[W]) list(barrier int, q *Queue[W]) {
	if !q.listed[barrier] {
		q.listed[barrier], o.since[barrier] = true, append(o.since[barrier], q)
	}
}

// pass names what a new barrier follows, and starts its list again.
func (o *Order[W]) pass(barrier int, follow func(W)) {
	for _, q := range o.since[barrier] {
		follow(q.Tail)
		q.listed[barrier] = false
	}
	o.since[barrier] = o.since[barrier][:0]
}

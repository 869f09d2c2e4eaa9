// Package record holds what tracing saw, and no opinion about it. Package gpu
// fills a Log, and package trace explains, draws and stores it.
//
// All times count from the start of the trace, on one clock for host and device.
//
// The fields' JSON names, and their order, are those of a stored trace. They stay
// when a field is renamed, and a test holds them to a file of each version.
package record

import (
	"encoding/json"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// None stands for a missing index.
const None = -1

// Log is one traced run.
type Log struct {
	Device    Device        `json:"device"`
	Method    string        `json:"method,omitzero"`     // how device times were taken: "CUPTI", "events" or "model"
	Note      string        `json:"note,omitzero"`       // what a reader should know of the times, such as why CUPTI was not used
	EmptySpan time.Duration `json:"empty_span,omitzero"` // the length that events give a kernel that does nothing; 0 if unknown
	Elapsed   time.Duration `json:"elapsed"`             // until the traced function had returned and the device was idle
	Returned  time.Duration `json:"returned,omitzero"`   // when that function returned
	Cost      time.Duration `json:"cost,omitzero"`       // host time that tracing added, in all; an estimate
	Dropped   int           `json:"dropped,omitzero"`    // records that were lost
	Goroutine int64         `json:"goroutine,omitzero"`  // the one that ran the traced function
	Code      []Line        `json:"code,omitempty"`      // the lines that made calls, as far as they are known
	Language  Language      `json:"language,omitzero"`   // what the program is written in

	Streams []Stream `json:"-"` // every stream that a call or an operation names
	Calls   []Call   `json:"-"` // each goroutine's in the order that it made them
	Ops     []Op     `json:"-"` // in any order, except that one call's are in the order of issue
	Ranges  []Range  `json:"-"`
}

// Language says whose names a log's calls have, and in whose words advice is given.
type Language string

// The languages. In all but Go, a call has CUDA's name for it, such as "cudaMemcpyAsync",
// and a goroutine is a host thread. Such a log may cover a whole program: the analysis leaves
// out what comes before its first GPU work and after its last.
const (
	Go      Language = ""
	CUDA    Language = "cuda"
	PyTorch Language = "pytorch"
)

// PythonPause is more than Python and PyTorch take by themselves, under the profiler, to get from one call to the next.
const PythonPause = 500 * time.Microsecond

// Thread returns the language's word for what makes calls.
func (l Language) Thread() string {
	if l == Go {
		return "goroutine"
	}
	return "thread"
}

// Device is the card that ran the work.
type Device struct {
	Name            string          `json:"name"`
	Simulated       bool            `json:"simulated"`
	Major           int             `json:"major,omitzero"` // compute capability
	Minor           int             `json:"minor,omitzero"`
	CopyEngines     int             `json:"copy_engines"`
	Multiprocessors int             `json:"multiprocessors,omitzero"`
	ThreadsPerSM    int             `json:"threads_per_sm,omitzero"` // most resident threads on one multiprocessor
	LinkRate        float64         `json:"link_rate,omitzero"`      // the most bytes a second that its link can carry each way; 0 if unknown
	Link            Link            `json:"link,omitzero"`           // zero if it wasn't measured
	Profile         json.RawMessage `json:"profile,omitzero"`        // the card's profile as a JSON value; nil if it has none
}

// Link holds the measured speeds of pinned copies, in bytes a second.
type Link struct {
	Upload   float64 `json:"upload"`
	Download float64 `json:"download"`
	Both     float64 `json:"both"` // in all, with as much going each way at once
}

// Stream describes a stream. Its ID is the number that users see.
type Stream = streams.Stream

// CallKind says what a host call does to the order of work.
type CallKind uint8

// The kinds of call.
const (
	Other       CallKind = iota // orders nothing: an allocation, a new stream, a pooled free
	Issue                       // queues an operation on Stream
	Replay                      // queues a graph's operations on Stream
	RecordEvent                 // records Event on Stream
	WaitEvent                   // makes Stream wait for Event
	SyncStream                  // returns once Stream is idle; also a Stream.Done that said true
	SyncEvent                   // returns once Event is complete; also an Event.Done that said true
	SyncDevice                  // returns once the device is idle
	Free                        // waits for the device unasked: a free of device or pinned memory
	Poll                        // a run of queries of Stream or Event that said "not yet"
	Work                        // host work that gpunb knows of: gpu.Fill, or work given a duration
)

// Call is a call that the host made. Calls made while capturing a graph are Other.
// The wait with which tracing itself ends is not a call.
type Call struct {
	Kind      CallKind      `json:"-"`
	Name      string        `json:"name,omitzero"` // as the user wrote it: "CopyAsync", "Launch", "Sync", "Free"
	Goroutine int64         `json:"goroutine,omitzero"`
	Site      callsite.Site `json:"site,omitzero"`
	Operator  string        `json:"operator,omitzero"` // the PyTorch operator that made it, such as "aten::copy_"
	Inside    bool          `json:"inside,omitzero"`   // most of the time since the thread's last call was spent in that operator
	Start     time.Duration `json:"start"`
	End       time.Duration `json:"end"`
	Stream    int           `json:"stream,omitzero"`  // for kinds that name a stream
	Event     int           `json:"event,omitzero"`   // for kinds that name an event: any number but 0, unique to the event
	Blocks    bool          `json:"blocks,omitzero"`  // an Issue that by contract returns only when its work is done, as gpu.Copy does
	Guessed   bool          `json:"guessed,omitzero"` // of a wait for an event: the trace didn't say which, so Event and Stream come from the times
	Memory    []Access      `json:"memory,omitempty"` // host memory that Work read or wrote
}

// OpKind says what the device did.
type OpKind uint8

// The kinds of operation.
const (
	Kernel     OpKind = iota
	Upload            // host to device
	Download          // device to host
	DeviceCopy        // device to device
	Memset
	Callback // a host function that a stream ran
)

// Op is a piece of work that the device ran.
type Op struct {
	Kind    OpKind        `json:"-"`
	Name    string        `json:"name,omitzero"` // a kernel's name; may be empty for other kinds
	Call    int           `json:"call"`          // index of the Issue or Replay; None if issued before the trace began
	Stream  int           `json:"stream,omitzero"`
	Start   time.Duration `json:"start"`
	End     time.Duration `json:"end"`
	Untimed bool          `json:"untimed,omitzero"` // it was issued, but the record of its times was lost

	Bytes    int64  `json:"bytes,omitzero"`
	Element  string `json:"element,omitzero"`  // the Go type of a copy's elements; may be empty
	Pageable bool   `json:"pageable,omitzero"` // the host side of the copy is not pinned
	Staged   bool   `json:"staged,omitzero"`   // part of gpu.Upload or Buffer.Download, which stage pageable memory themselves

	Grid        [3]int `json:"grid,omitzero"`
	Block       [3]int `json:"block,omitzero"`
	Shared      int    `json:"shared,omitzero"`        // bytes for each block, static and dynamic
	Registers   int    `json:"registers,omitzero"`     // for each thread; 0 if unknown
	BlocksPerSM int    `json:"blocks_per_sm,omitzero"` // blocks that fit on one multiprocessor; 0 if unknown

	Memory []Access `json:"memory,omitempty"`
	// Unsure says that what the operation touched is unknown, as for a kernel of a program that was traced
	// from outside. Memory then lists the allocations that it was given, of which it may use any part, or
	// is empty if not even those are known. Such an operation is never said to race, and advice that
	// takes it to be independent of other work says so.
	Unsure bool `json:"unsure,omitzero"`
	// Touched is what a simulated kernel really did to the allocations in Memory. It is nil where that is unknown.
	Touched []Access `json:"touched,omitzero"`
	// Scattered is how many times the sectors that it needed a simulated kernel moved, if twice or more.
	// Apart is then the bytes between neighbouring threads in its worst access, or 0 if that varies.
	Scattered int   `json:"scattered,omitzero"`
	Apart     int64 `json:"apart,omitzero"`

	// After lists, for a node of a replayed graph, the nodes that it depends on,
	// each by its position among the operations of the same Replay. Nodes with no
	// path between them are unordered, so a chain must list each predecessor.
	After []int `json:"after,omitempty"`
	// Site is where a graph's node was captured; other operations leave it zero.
	Site callsite.Site `json:"site,omitzero"`

	// Changed is set by Watch on an upload whose source the host changed: it is the
	// time at which that was first seen. It is 0 otherwise.
	Changed time.Duration `json:"changed,omitzero"`
}

// Host is the Buffer of an Access to host memory.
const Host = 0

// Access is a range of memory that an operation may touch. A kernel's Memory has one for
// each buffer or mapped slice among its arguments; a const pointer only reads.
type Access struct {
	Buffer uint64 `json:"buffer,omitzero"` // a device allocation's number, never reused; or Host
	Offset uint64 `json:"offset,omitzero"` // bytes from the start of the allocation; for Host, the address
	Bytes  uint64 `json:"bytes"`           // length; of one row, if there are several
	Rows   uint64 `json:"rows,omitzero"`   // of a 2-D copy; 0 otherwise
	Pitch  uint64 `json:"pitch,omitzero"`  // bytes from one row to the next
	Write  bool   `json:"write,omitzero"`
	Symbol bool   `json:"symbol,omitzero"` // a device variable, which any kernel may use unseen
	Atomic bool   `json:"atomic,omitzero"` // in Touched: by atomic or volatile accesses
	Rough  bool   `json:"rough,omitzero"`  // in Touched: only some of the bytes, too scattered to list
}

// Range is a named stretch of one goroutine's time. Ranges may nest and hold calls.
type Range struct {
	Name      string        `json:"name"`
	Goroutine int64         `json:"goroutine,omitzero"`
	Site      callsite.Site `json:"site,omitzero"`
	Start     time.Duration `json:"start"`
	End       time.Duration `json:"end"`
}

// Package model is a discrete-event model of a CUDA card and its driver: streams,
// hardware queues, copy engines on a shared link, and a block scheduler.
//
// The simulator drives a Card one call at a time. Schedule runs a whole recorded
// program through the same mechanisms. All times count from the model's start.
package model

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// Kind is the kind of a host call.
type Kind uint8

// The kinds of call.
const (
	Host       Kind = iota // host work or a query: takes Cost and touches no stream
	Upload                 // host to device
	Download               // device to host
	DeviceCopy             // device to device
	Memset
	Launch
	Callback   // a host function in a stream, lasting Duration
	Record     // Event now stands for the stream's work so far
	Wait       // the stream waits for Event's latest Record
	Replay     // a graph of Nodes
	SyncStream // the host waits for Stream
	SyncEvent  // the host waits for Event's latest Record
	SyncDevice // the host waits for all work issued so far
	Alloc      // device memory; waits for nothing
	Pin        // page-locks Bytes; waits for nothing
	Free       // device or pinned memory; waits as SyncDevice does
	Pool       // a stream-ordered allocation or free
	Gate       // holds its stream while Held
)

// Stream identifies a stream. The zero Stream is the default one.
type Stream = streams.Stream

// Grid is what a kernel asks of the block scheduler.
type Grid struct {
	Blocks    int64 // 0 if unknown: the kernel then fills the card
	Threads   int   // in a block
	Registers int   // of a thread
	Shared    int   // bytes for a block, static and dynamic
}

// Call is one host call and the work that it queues.
type Call struct {
	Kind   Kind
	Stream Stream
	Event  int // any number that names the event, for Record, Wait and SyncEvent

	Bytes    int64 // of a copy, Memset or Pin
	Pageable bool  // the copy's host side is not page-locked
	Blocking bool  // the call returns only when its own work has ended, as cudaMemcpy does
	Held     bool  // the Callback or Gate lasts until Card.Release
	Grid     Grid

	// Cost is the call's host time apart from waiting, and Duration the work's time
	// on an otherwise idle card. Zero takes either from the profile; for a kernel
	// that is the time of an empty one.
	Cost, Duration time.Duration
	// Load is the share of the card's throughput, 0 to 1, that a kernel uses when
	// alone. Kernels side by side slow down once their loads add up to more than 1.
	Load float64

	// Nodes is a graph as it was captured: copies, launches, and the Records and
	// Waits that join its streams. Its stream and event numbers are its own.
	Nodes []Call

	// Thread, Gap and After place the call in a program given to Schedule. The call
	// begins Gap after the return of its thread's previous call and of all the calls
	// in After, which are indexes of earlier calls.
	Thread int
	Gap    time.Duration
	After  []int

	// Effect, if set, carries out the work when a Card reaches it.
	Effect Effect

	streamed int64 // pageable bytes uploaded before this call since the host last synchronised
}

// Effect is what a call's work does. Its methods must not call the Card.
type Effect interface {
	// Start is called as the work starts. It may set the Duration and Load of op.Call.
	Start(op *Op)
	// End is called as the work ends.
	End(op *Op)
}

// Timing is when a call and its work happened. For a call that queues no work,
// Ready, Start and End equal Returned.
type Timing struct {
	Called, Returned time.Duration // on the host
	Ready            time.Duration // the work had been issued, and all that it depends on had ended
	Start, End       time.Duration // Start-Ready was spent in a queue or waiting for the engine
	Engine           Engine
	Nodes            []Timing // of a Replay, matching Call.Nodes
}

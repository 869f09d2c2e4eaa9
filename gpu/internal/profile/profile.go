// Package profile describes a card and its host in the numbers that the timing
// model needs, and reads and writes them as versioned text files.
package profile

import (
	"maps"
	"time"
)

// Source says where a number comes from.
type Source string

// The sources of a profile's numbers.
const (
	Measured  Source = "measured"  // timed on a real card, or reported by its driver
	DataSheet Source = "datasheet" // published by the card's maker
	Estimated Source = "estimated" // derived from similar cards
)

// Profile is one card in one host. Sizes are in bytes, clocks in Hz and
// bandwidths in bytes a second. In JSON, a Profile is a string that holds its file.
type Profile struct {
	Name string // short name, such as "h100"
	Card string // the card's own name, such as "NVIDIA H100 80GB HBM3"
	Note string // how the numbers were obtained

	Major, Minor    int // compute capability
	Multiprocessors int
	Cores           int // single-precision lanes of one multiprocessor
	DoubleCores     int // double-precision lanes of one multiprocessor
	Clock           float64

	Limits Limits
	Memory Memory
	Queues Queues
	Link   Link
	Delays Delays
	Calls  Calls

	// Sources maps each key of the file, such as "link.upload", to its origin.
	Sources map[string]Source
}

// Limits holds the resources that decide occupancy.
type Limits struct {
	ThreadsPerBlock, ThreadsPerSM, BlocksPerSM int
	RegistersPerBlock, RegistersPerSM          int
	SharedPerBlock, SharedPerSM                int
	SharedOptIn                                int // the most that a block can ask for
	SharedReserved                             int // taken by the driver for each block
}

// Memory describes the card's own memory.
type Memory struct {
	Size        int64
	Clock       float64
	BusBits     int
	Bandwidth   float64 // reached by a streaming kernel, reads and writes together
	Latency     time.Duration
	L2          int
	L2Bandwidth float64
}

// Queues says what the card can do at once.
type Queues struct {
	// CopyEngines is 0 if copies exclude kernels, 1 if both directions share an
	// engine, and 2 or more if each has its own.
	CopyEngines int
	// Work is the number of hardware queues that streams' kernels are spread over: 1
	// before Hyper-Q, and CUDA_DEVICE_MAX_CONNECTIONS, by default 8, with it. Each
	// copy engine has half as many.
	Work int
	// Kernels is the most kernels that run side by side.
	Kernels int
	// LateSignals says that kernels issued back to back are all reported finished
	// only when the last one is, as on Fermi.
	LateSignals bool
}

// Link describes the bus between host and card.
type Link struct {
	Upload, Download float64 // pinned memory, one direction at a time
	Both             float64 // the sum of both directions at once
	UploadShare      float64 // the percentage of Both that uploads then get
	Mapped           float64 // a kernel's accesses to mapped host memory

	// Pageable copies pass through the driver's staging buffers at the speed of one
	// host core. For uploads that is higher while the data fits in HostCache.
	PageableUpload, PageableDownload float64
	PageableUploadCached             float64
	HostCache                        int64
	// Staging is the size of one such buffer.
	Staging int64
}

// Delays holds the fixed times on the card.
type Delays struct {
	Submit    time.Duration // from a call's return until an idle card can start the work
	Kernel    time.Duration // the duration of an empty kernel
	KernelGap time.Duration // between two kernels of one stream
	Block     time.Duration // for a multiprocessor to start one block
	Copy      time.Duration // the duration of an empty download
	Fetch     time.Duration // a read across the link, which an upload takes in addition
	CopyGap   time.Duration // between two copies on one engine
	Signal    time.Duration // from the end of work until work on another engine can follow it
	Event     time.Duration // to record an event in a stream
	GraphNode time.Duration // from the start of an empty kernel in a graph to the start of the next
	Wake      time.Duration // from the end of work until a call that waits for it returns
	Callback  time.Duration // to hand a stream to a host function and back
}

// Calls holds the host time of calls, apart from any waiting.
type Calls struct {
	Launch, Copy, Record, Wait, Query, Sync time.Duration
	Graph                                   time.Duration // one replay
	Alloc, Free                             time.Duration
	Pool                                    time.Duration // a stream-ordered allocation or free
	Pin                                     time.Duration // page-locking, before its cost by size
	PinRate                                 float64       // bytes page-locked in a second
}

// Clone returns a copy that shares nothing with p.
func (p *Profile) Clone() *Profile {
	q := *p
	q.Sources = maps.Clone(p.Sources)
	return &q
}

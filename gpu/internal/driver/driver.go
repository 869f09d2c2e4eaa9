// Package driver is the interface between package gpu and its two back ends:
// real CUDA and the simulator.
//
// Package gpu checks every argument once, above this interface. A back end may
// assume that handles are live and its own, that ranges lie inside their
// allocations and are not empty, that arguments match a kernel's parameters, and
// that a launch is within the device's limits. Each method has the behaviour of
// the CUDA call that it stands for, implicit synchronisation included.
//
// All methods may be called from many goroutines at once, and one that blocks
// must not hold up the others. Failures are returned as *Error or *CompileError.
package driver

import "time"

// Ptr is an address in device memory. Adding a byte offset to it is valid.
type Ptr uint64

// Stream is a stream's handle. Only the default stream's is zero.
type Stream uintptr

// Event is an event's handle.
type Event uintptr

// Function is a loaded kernel's handle.
type Function uintptr

// Graph is an instantiated graph's handle.
type Graph uintptr

// DefaultStream is CUDA's legacy default stream. Its work waits for all earlier
// work in blocking streams, and their later work waits for it.
const DefaultStream Stream = 0

// Tag numbers a call while a trace is running, and is zero otherwise. The
// activities that the call causes carry its tag.
type Tag uint64

// Cancel is closed when a blocking call should give up and return ErrCancelled.
// The device's work goes on. A nil Cancel leaves the matter to the [Program].
type Cancel <-chan struct{}

// Program is what a back end may ask about the goroutine that is calling it.
type Program interface {
	// Interrupt returns the Cancel for a call that is given none. On a card such a call
	// never blocks for long, but the simulator runs queued kernels inside any call.
	Interrupt() Cancel
	// Line returns the user's line that made the call, such as "In[3]:7", or "".
	Line() string
}

// Plain is a Program that is never interrupted, and knows no lines.
type Plain struct{}

// Interrupt returns nil.
func (Plain) Interrupt() Cancel { return nil }

// Line returns "".
func (Plain) Line() string { return "" }

// Device is one open card.
type Device interface {
	// Properties never changes and is cheap.
	Properties() *Properties
	// Sync waits for all work in all streams.
	Sync(Cancel) error
	// Idle reports whether all work in all streams has finished. It is bookkeeping:
	// it never blocks, costs no modelled time and doesn't disturb a capture.
	Idle() (bool, error)
	// Close releases everything. No method is called afterwards.
	Close() error

	Clock
	Memory
	Streams
	Kernels
	Products
	Graphs
	Tracer
	Counter
}

// Clock is the host's time as the device sees it.
type Clock interface {
	// Now is the time since an arbitrary origin: monotonic on a card, and the
	// calling goroutine's modelled time when simulated. Reading it costs no modelled time.
	Now() time.Duration
	// Work keeps the calling goroutine busy for d: really on a card, and only in the model when simulated.
	Work(d time.Duration, c Cancel) error
	// Speed reports the multiprocessors' present clock rate in kHz, and whether
	// heat or power holds it down. The rate is zero where it is unknown.
	Speed() (kHz int, throttled bool)
}

// Memory allocates and moves bytes.
type Memory interface {
	// MemInfo returns free and total device memory in bytes.
	MemInfo() (free, total int64, err error)
	// Alloc returns memory aligned to 256 bytes, with undefined contents.
	Alloc(bytes int64) (Ptr, error)
	// Free waits for the whole device, as cudaFree does. Even if it is cancelled, p is not used again.
	Free(p Ptr, c Cancel) error
	// AllocAsync and FreeAsync use the stream-ordered pool, and never wait.
	// Pooled memory may also be given to Free.
	AllocAsync(s Stream, bytes int64) (Ptr, error)
	FreeAsync(s Stream, p Ptr) error

	// Register page-locks Go memory that starts and ends on page boundaries. The
	// caller keeps it allocated until Unregister; a back end must not keep it reachable. If mapped is set, kernels reach the
	// same bytes at the returned address.
	Register(mem []byte, mapped bool) (Ptr, error)
	// Unregister waits for the whole device, as cudaFreeHost does.
	Unregister(mem []byte) error

	// Copy moves bytes. When it returns, pageable memory has been read or written in full.
	Copy(s Stream, c Copy, t Tag, cancel Cancel) error
	// Peek reads a little memory while no other call is under way. Like Idle it costs no modelled time
	// and warns of nothing. unset, unless it is nil, tells which bytes were never written. It fails with
	// ErrBusy or ErrSampled rather than wait. A blocking upload that has returned counts as finished.
	Peek(p Ptr, bytes int) (data []byte, unset []bool, err error)
	// Memset queues the filling of count elements of 1, 2 or 4 bytes with value.
	Memset(s Stream, p Ptr, value uint32, elemSize int, count int64, t Tag) error
}

// Direction says which sides of a copy are on the device.
type Direction uint8

// The directions of a copy. Package gpu refuses host-to-host copies.
const (
	HostToDevice Direction = iota + 1
	DeviceToHost
	DeviceToDevice
)

// Copy describes a transfer of Rows rows of Width bytes. A plain copy has one row.
type Copy struct {
	Direction          Direction
	Dst, Src           Ptr    // the device sides; zero for the host side
	Host               []byte // the host side, from its first byte to its last; nil for DeviceToDevice
	Pinned             bool   // Host is page-locked
	Width, Rows        int64
	DstPitch, SrcPitch int64 // bytes from one row's start to the next; unused with one row
	Blocking           bool  // cudaMemcpy, always on the default stream, rather than cudaMemcpyAsync
}

// Bytes returns how much the copy moves.
func (c *Copy) Bytes() int64 { return c.Width * c.Rows }

// Streams orders work.
type Streams interface {
	// NewStream takes a priority within the device's range; lower numbers run first.
	NewStream(nonBlocking bool, priority int) (Stream, error)
	// DestroyStream returns at once; queued work still completes.
	DestroyStream(Stream) error
	// Lend returns CUDA's own handle. From then on the stream may have work that the back end was never given.
	Lend(Stream) uintptr
	SyncStream(Stream, Cancel) error
	// QueryStream reports whether the stream's work has finished. A loop that
	// polls it must end, so in the simulator each call costs modelled time.
	QueryStream(Stream) (done bool, err error)
	// Callback queues f, which runs on another goroutine once earlier work has
	// finished. Later work waits until f returns. f neither panics nor calls the
	// device, except for Now and Work. It is never used during a capture.
	Callback(s Stream, f func(), t Tag) error
	// Hold queues a gate: later work in the stream starts only once release has
	// been called. Package gpu calls release once, from any goroutine, and always
	// before the holding goroutine makes a blocking call.
	Hold(Stream) (release func(), err error)

	// NewEvent returns an event with timing. Package gpu records an event before
	// any other use, and may record it again later.
	NewEvent() (Event, error)
	DestroyEvent(Event) error
	Record(Stream, Event) error
	// Wait makes later work in the stream wait for the event's last Record.
	Wait(Stream, Event) error
	SyncEvent(Event, Cancel) error
	// QueryEvent is like QueryStream.
	QueryEvent(Event) (done bool, err error)
	// Elapsed returns end's time minus start's, or NotReady if either is pending.
	Elapsed(start, end Event) (time.Duration, error)
}

// Graphs records work and replays it.
type Graphs interface {
	// BeginCapture makes a stream other than the default one record its launches,
	// pinned and device copies, memsets, Records and Waits instead of running them.
	// A stream that waits for an event recorded in the capture joins the capture.
	// Package gpu refuses every other use of a capturing stream, and device syncs.
	BeginCapture(Stream) error
	// EndCapture ends the capture on all its streams, even when it fails, and
	// instantiates the graph. It fails with CaptureUnjoined if the first stream has
	// not waited for all the work of the others.
	EndCapture(Stream) (Graph, error)
	// Replay queues the whole graph. Each of its nodes yields an activity with tag t.
	Replay(s Stream, g Graph, t Tag) error
	// DestroyGraph returns at once; queued replays still complete.
	DestroyGraph(Graph) error
}

package record

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/petermattis/goid"
)

// Limits that keep a Watch cheap beside the calls that it watches.
const (
	maxWatched  = 64  // uploads at a time; the oldest gives way
	wholeBytes  = 512 // a source this short is hashed whole
	sampleCount = 16  // words read from a longer one
)

// Watch notices that the host changed a pinned slice after its asynchronous upload
// was issued. It only notes when; whether the upload might still have been pending
// then is for the race detector to say. It is safe for many goroutines, and the
// zero value is ready.
type Watch struct {
	// Whole makes it hash all of each source, where by default it samples long ones.
	// That suits the simulator, whose clock doesn't count the time.
	Whole bool

	mu      sync.Mutex
	watched []watched
	changed map[int]time.Duration
}

type watched struct {
	key    int
	stream int
	owner  int64 // the goroutine that issued it
	source []byte
	sum    uint64
}

var seed = maphash.MakeSeed()

// Upload starts watching the source of a pinned upload that is about to be issued.
// The key is the caller's name for the operation, which Changed gives back.
func (w *Watch) Upload(key, stream int, source []byte) {
	sum := w.fingerprint(source)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.watched) == maxWatched {
		w.watched = slices.Delete(w.watched, 0, 1)
	}
	w.watched = append(w.watched, watched{key, stream, goid.Get(), source, sum})
}

// Release takes a last look at the sources that overlap host, and stops watching
// them. Call it before issuing work that writes to host, or freeing host.
func (w *Watch) Release(now time.Duration, host []byte) {
	w.look(now, func(u *watched) (look, last bool) {
		o := overlap(u.source, host)
		return o, o
	})
}

// AllStreams and NoStream are arguments of Watch.Sync.
const (
	AllStreams = -1
	NoStream   = -2
)

// Sync looks at the sources of the given stream, for the last time, and at the
// others that the calling goroutine issued. Call it at the start of each call that
// waits for the device (or after a query that said true) with that call's Start,
// and when the traced function returns.
func (w *Watch) Sync(now time.Duration, stream int) {
	me := goid.Get()
	w.look(now, func(u *watched) (look, last bool) {
		last = stream == AllStreams || stream == u.stream
		return last || u.owner == me, last
	})
}

// Changed returns the value for Op.Changed of each upload that has one, by key.
func (w *Watch) Changed() map[int]time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed := w.changed
	w.changed = nil
	return changed
}

func (w *Watch) look(now time.Duration, choose func(*watched) (look, last bool)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watched = slices.DeleteFunc(w.watched, func(u watched) bool {
		look, last := choose(&u)
		if !look || w.fingerprint(u.source) == u.sum {
			return last
		}
		if w.changed == nil {
			w.changed = map[int]time.Duration{}
		}
		w.changed[u.key] = max(now, 1)
		return true
	})
}

func (w *Watch) fingerprint(b []byte) uint64 {
	if w.Whole || len(b) <= wholeBytes {
		return maphash.Bytes(seed, b)
	}
	var samples [sampleCount * 8]byte
	for i := range sampleCount {
		at := (len(b) - 8) * i / (sampleCount - 1)
		copy(samples[i*8:i*8+8], b[at:])
	}
	return maphash.Bytes(seed, samples[:])
}

func overlap(a, b []byte) bool {
	pa, pb := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return pa < pb+uintptr(len(b)) && pb < pa+uintptr(len(a))
}

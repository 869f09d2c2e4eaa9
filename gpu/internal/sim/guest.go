package sim

import (
	"os"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

// guest is what a device has when it serves a whole program, whose host code runs in another process.
type guest struct {
	print func([]byte)

	managed sync.Map // by the address of each piece of managed memory, whether it is on the card

	// These belong to the clock's stepper.
	repeats map[string]*repeat
	pace    pace
}

// managedPiece is how much managed memory moves to the card at once. It is the size of a cpu.Footprint.
const managedPiece = 1 << 20

// NewGuest returns a device of its own for a whole program, as a card gives each process a context. It is
// of d's kind and shows d's time, and it has at most so much memory. What its kernels print goes to output.
func (d *Device) NewGuest(program driver.Program, memory int64, output func([]byte)) (*Device, error) {
	g, err := New(d.Profile())
	if err != nil {
		return nil, err
	}
	g.program, g.guest = program, &guest{print: output, repeats: map[string]*repeat{}}
	g.props.Memory = min(g.props.Memory, memory)
	return g, g.Work(d.Now(), nil)
}

// MemoryFile returns the file that holds device memory, for the program to map at cpu.Arena.
func (d *Device) MemoryFile() *os.File { return d.machine.File() }

// Bytes returns some allocated memory itself.
func (d *Device) Bytes(p driver.Ptr, n int64) ([]byte, error) {
	return d.machine.Bytes(uint64(p), int(n))
}

// AllocPinned returns host memory that kernels reach at the same address as the program. Free releases it.
func (d *Device) AllocPinned(bytes int64) (driver.Ptr, error) {
	if err := d.do(&call{Call: model.Call{Kind: model.Pin, Bytes: bytes}}, nil); err != nil {
		return 0, err
	}
	addr, err := d.machine.AllocOpen(int(bytes), d.label("pinned memory"), true)
	return driver.Ptr(addr), hostError(driver.OutOfMemory, err)
}

// AllocManaged returns device memory that the program can use too. It starts on the host. Free releases it.
func (d *Device) AllocManaged(bytes int64) (driver.Ptr, error) {
	if err := d.do(&call{Call: model.Call{Kind: model.Alloc, Bytes: bytes}}, nil); err != nil {
		return 0, err
	}
	addr, err := d.machine.AllocOpen(int(bytes), d.label("managed memory"), false)
	if err == nil {
		d.Place(driver.Ptr(addr), bytes, false)
	}
	return driver.Ptr(addr), hostError(driver.OutOfMemory, err)
}

// Place notes where some managed memory lies from now on.
func (d *Device) Place(p driver.Ptr, bytes int64, onCard bool) {
	for at := uint64(p) &^ (managedPiece - 1); at < uint64(p)+uint64(bytes); at += managedPiece {
		d.guest.managed.Store(at, onCard)
	}
}

// OnCard reports whether all of some managed memory lies there.
func (d *Device) OnCard(p driver.Ptr, bytes int64) bool {
	for at := uint64(p) &^ (managedPiece - 1); at < uint64(p)+uint64(bytes); at += managedPiece {
		if onCard, _ := d.guest.managed.Load(at); onCard == false {
			return false
		}
	}
	return true
}

// Move queues what takes as long as a pinned copy, and changes nothing.
func (d *Device) Move(s driver.Stream, direction driver.Direction, bytes int64, tag driver.Tag) error {
	return d.queue(d.stream(s), node{
		call: model.Call{Kind: copyKinds[direction], Bytes: bytes}, kind: driver.CopyActivity, effect: func(w work) model.Effect { return &w },
	}, tag, nil)
}

// FreeManaged is Free for what AllocManaged returned.
func (d *Device) FreeManaged(p driver.Ptr, bytes int64) error {
	err := d.Free(p, nil)
	for at := uint64(p); at < uint64(p)+uint64(bytes); at += managedPiece {
		d.guest.managed.Delete(at)
	}
	return err
}

func (d *Device) isManaged(address uint64) bool {
	_, ok := d.guest.managed.Load(address &^ (managedPiece - 1))
	return ok
}

// migrate returns how long a kernel waits for the managed memory that it is the first to use.
func (d *Device) migrate(used []cpu.Footprint) time.Duration {
	var bytes uint64
	for _, f := range used {
		if d.guest.managed.CompareAndSwap(f.Address, false, true) {
			a := d.machine.AllocationAt(f.Address)
			bytes += min(managedPiece, a.Address+uint64(a.Size)-f.Address)
		}
	}
	return time.Duration(float64(bytes) / d.profile.Link.PageableUpload * float64(time.Second))
}

// Finish lets time pass until all work has ended, and leaves any fault for the next wait.
func (d *Device) Finish() {
	_ = d.do(&call{Call: model.Call{Kind: model.SyncDevice}}, nil) // fails only if the program has ended
}

// ForgetStream is DestroyStream for a stream that a careless thread may still be using.
func (d *Device) ForgetStream(h driver.Stream) {
	d.clock.Change(func() { d.card.ForgetStream(int(h)) })
}

// SetHeap drops what kernels have allocated, and gives their heap a size.
func (d *Device) SetHeap(bytes int64) error { return d.machine.ResetHeap(int(bytes)) }

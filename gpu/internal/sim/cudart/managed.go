package cudart

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

func (t *thread) mallocManaged(p address, n uint64, flags uint32) {
	check(flags == 1 || flags == 2, "the flags must be cudaMemAttachGlobal or cudaMemAttachHost")
	t.refuseDuringCapture()
	t.use(t.allocate(p, n, managed, t.dev.AllocManaged))
}

func (t *thread) managedAt(p address, n uint64) *allocation {
	a := t.memory.find(p)
	check(a != nil && a.space == managed, "the memory is not from cudaMallocManaged")
	return t.holding(p, n, "the range")
}

// prefetch takes as long as a pinned copy, unless the bytes are on the card already.
func (t *thread) prefetch(p address, n uint64, device int32, s handle) {
	const theHost = -1
	if device != theHost {
		checkDevice(device)
	}
	ptr := t.managedAt(p, n).ptrTo(p)
	if t.stream(s); n == 0 || device != theHost && t.dev.OnCard(ptr, int64(n)) {
		return
	}
	direction, op := driver.HostToDevice, record.Op{Kind: record.Upload, Bytes: int64(n), Unsure: true}
	if device == theHost {
		direction, op.Kind = driver.DeviceToHost, record.Download
	}
	t.submit(s, &work{op: op, run: func(s driver.Stream, tag driver.Tag) error {
		t.dev.Place(ptr, int64(n), device != theHost)
		return t.dev.Move(s, direction, int64(n), tag)
	}})
}

package sim

import (
	"encoding/binary"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

// Memset queues a fill.
func (d *Device) Memset(s driver.Stream, p driver.Ptr, value uint32, elemSize int, count int64, tag driver.Tag) error {
	return d.MemsetRows(s, p, value, elemSize, count, 1, 0, tag)
}

// MemsetRows queues a fill of count elements in each of some rows, which start pitch bytes apart.
func (d *Device) MemsetRows(s driver.Stream, p driver.Ptr, value uint32, elemSize int, count, rows, pitch int64, tag driver.Tag) error {
	pattern := binary.LittleEndian.AppendUint32(nil, value)[:elemSize]
	return d.queue(d.stream(s), node{
		call: model.Call{Kind: model.Memset, Bytes: int64(elemSize) * count * rows, Load: 1}, kind: driver.MemsetActivity,
		effect: func(w work) model.Effect { return &filling{w, p, pattern, rows, pitch} },
	}, tag, nil)
}

type filling struct {
	work
	p           driver.Ptr
	pattern     []byte
	rows, pitch int64
}

func (f *filling) End(op *model.Op) {
	for row := range f.rows {
		f.fill(uint64(f.p)+uint64(row*f.pitch), int(op.Call.Bytes/f.rows))
	}
	f.work.End(op)
}

func (f *filling) fill(at uint64, bytes int) {
	dst, err := f.d.machine.Bytes(at, bytes)
	f.d.fail(hostError(driver.IllegalAddress, err))
	f.d.cacheRange(at, uint64(len(dst)))
	if err == nil {
		f.d.owed.write(at, len(dst), func() {
			for n := copy(dst, f.pattern); n < len(dst); {
				n += copy(dst[n:], dst[:n])
			}
		})
		f.d.overwritten(at, uint64(len(dst)))
	}
}

package cudart

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A kind is a cudaMemcpyKind.
type kind uint32

const (
	withinHost kind = iota
	toDevice
	toHost
	withinDevice
	inferred
)

// A rectangle is a copy of some rows of bytes.
type rectangle struct {
	to, from                        address
	toPitch, fromPitch, width, rows uint64
	kind                            kind
}

func line(to, from address, n uint64, k kind) rectangle { return rectangle{to, from, n, n, n, 1, k} }

func span(pitch, width, rows uint64) uint64 { return times(pitch, rows-1) + min(width, 1<<62) }

// holding returns the allocation at p, which must hold n bytes from there. It is nil for memory that CUDA doesn't know.
func (t *thread) holding(p address, n uint64, role string) *allocation {
	check(p != 0, "%s is null", role)
	a := t.memory.find(p)
	if a == nil {
		check(!inArena(p), "%s has been freed, or lies past the end of its allocation", role)
		return nil
	}
	check(n <= a.size-uint64(p-a.start), "%s needs %d bytes from offset %d of %v, which has %d", role, n, p-a.start, a, a.size)
	t.use(a)
	return a
}

// A side is one end of a copy.
type side struct {
	*allocation
	at       address
	pitch    uint64
	isDevice bool
}

// side checks one end. The pointer decides where that is; the kind only says whether it may be pageable.
func (t *thread) side(role string, p address, pitch uint64, r *rectangle, saidDevice bool) side {
	a := t.holding(p, span(pitch, r.width, r.rows), role)
	check(a != nil || !saidDevice, "the kind says that %s is on the device, and it isn't; check the order of the pointers, and the kind", role)
	return side{a, p, pitch, a != nil && (a.space == onDevice || a.space == managed && (saidDevice || r.kind == inferred))}
}

func (s *side) use(r *rectangle, write bool) record.Access {
	access := s.access(s.at, r.width, write)
	if access.Symbol = s.allocation != nil && s.isVariable; r.rows > 1 {
		access.Rows, access.Pitch = r.rows, s.pitch
	}
	return access
}

// copy checks a copy, and returns its work, if it has any.
func (t *thread) copy(r rectangle, blocking bool) []*work {
	if r.kind > inferred {
		fail(invalidDirection, "%d is no cudaMemcpyKind", r.kind)
	}
	if r.width == 0 || r.rows == 0 {
		return nil
	}
	if r.rows > 1 && r.width > min(r.toPitch, r.fromPitch) {
		fail(invalidPitch, "a row has %d bytes, which is more than the pitch of %d", r.width, min(r.toPitch, r.fromPitch))
	}
	to := t.side("the destination", r.to, r.toPitch, &r, r.kind == toDevice || r.kind == withinDevice)
	from := t.side("the source", r.from, r.fromPitch, &r, r.kind == toHost || r.kind == withinDevice)
	c := driver.Copy{Width: int64(r.width), Rows: int64(r.rows), DstPitch: int64(r.toPitch), SrcPitch: int64(r.fromPitch), Blocking: blocking, Pinned: true}
	w := &work{op: record.Op{Bytes: c.Bytes(), Memory: []record.Access{from.use(&r, false), to.use(&r, true)}}}
	staging := func() []byte {
		t.checkRoom(times(r.width, r.rows))
		return make([]byte, c.Bytes())
	}
	fetch := func(t *thread) { t.getRows(c.Host, r.from, r.rows, r.fromPitch) }
	deliver := func(t *thread) { t.putRows(r.to, c.Host, r.rows, r.toPitch) }
	switch {
	case to.isDevice && from.isDevice:
		c.Direction, c.Dst, c.Src, w.op.Kind = driver.DeviceToDevice, to.ptrTo(r.to), from.ptrTo(r.from), record.DeviceCopy
	case to.isDevice:
		c.Direction, c.Dst, w.op.Kind, w.blocks = driver.HostToDevice, to.ptrTo(r.to), record.Upload, blocking
		if from.allocation == nil {
			c.Host, c.SrcPitch, c.Pinned, w.before = staging(), c.Width, false, fetch
		} else if c.Host = t.bytes(from.ptrTo(r.from), span(r.fromPitch, r.width, r.rows)); !blocking && r.rows == 1 {
			w.uploaded = c.Host
		}
	case from.isDevice:
		c.Direction, c.Src, w.op.Kind, w.blocks = driver.DeviceToHost, from.ptrTo(r.from), record.Download, blocking
		if to.allocation == nil {
			c.Host, c.DstPitch, c.Pinned, w.after = staging(), c.Width, false, deliver
		} else {
			c.Host = t.bytes(to.ptrTo(r.to), span(r.toPitch, r.width, r.rows))
			w.written = c.Host
		}
	default:
		c.Host = staging()
		return []*work{{before: fetch, after: deliver}}
	}
	w.op.Pageable, w.run = !c.Pinned, func(s driver.Stream, tag driver.Tag) error { return t.dev.Copy(s, c, tag, nil) }
	return []*work{w}
}

func (t *thread) copyAsync(to, from address, n uint64, k kind, s handle) {
	t.submit(s, t.copy(line(to, from, n, k), false)...)
}

func (t *thread) copyPeer(to address, toDevice int32, from address, fromDevice int32, n uint64, s handle) {
	checkDevice(toDevice)
	checkDevice(fromDevice)
	t.copyAsync(to, from, n, withinDevice, s)
}

// These are a cudaPos or a cudaExtent, and a cudaPitchedPtr.
type (
	triple  struct{ X, Y, Z uint64 }
	pitched struct {
		Ptr                  address
		Pitch, Width, Height uint64
	}
)

func (p pitched) at(x, y, z uint64) address { return p.Ptr + address(x+(y+z*p.Height)*p.Pitch) }

// mostPlanes is far above a real box's depth.
const mostPlanes = 1 << 20

// planes calls f with the first of some planes of a box, and their rows. It takes all at once if they have no rows between them.
func planes(box triple, whole bool, f func(z, rows uint64)) {
	check(box.Z <= mostPlanes, "the depth %d is too large", box.Z)
	if whole {
		f(0, times(box.Y, box.Z))
		return
	}
	for z := range box.Z {
		f(z, box.Y)
	}
}

func (t *thread) copy3D(params address, blocking bool) (works []*work) {
	var p struct {
		From, To struct {
			Array address
			Pos   triple
			Box   pitched
		}
		Size triple
		Kind kind
	}
	t.get(&p, params)
	from, to := p.From, p.To
	if p.Size.X > min(from.Box.Pitch, to.Box.Pitch) && p.Size.Y*p.Size.Z > 1 {
		fail(invalidPitch, "a row has %d bytes, which is more than the pitch of %d", p.Size.X, min(from.Box.Pitch, to.Box.Pitch))
	}
	planes(p.Size, p.Size.Y == from.Box.Height && p.Size.Y == to.Box.Height, func(z, rows uint64) {
		works = append(works, t.copy(rectangle{
			to.Box.at(to.Pos.X, to.Pos.Y, to.Pos.Z+z), from.Box.at(from.Pos.X, from.Pos.Y, from.Pos.Z+z), to.Box.Pitch, from.Box.Pitch, p.Size.X, rows, p.Kind,
		}, blocking)...)
	})
	return works
}

// memset checks a fill of rows of elements, and returns its work, if it has any.
func (t *thread) memset(p address, pitch uint64, value uint32, size, count, rows uint64) []*work {
	r := rectangle{width: times(size, count), rows: rows}
	if r.width == 0 || rows == 0 {
		return nil
	}
	check(rows == 1 || r.width <= pitch, "a row has %d bytes, which is more than the pitch of %d", r.width, pitch)
	to := side{allocation: t.holding(p, span(pitch, r.width, rows), "the memory"), at: p, pitch: pitch}
	check(to.allocation != nil, "the memory is the host's; fill that with memset")
	return []*work{{
		op: record.Op{Kind: record.Memset, Bytes: int64(r.width * rows), Memory: []record.Access{to.use(&r, true)}},
		run: func(s driver.Stream, tag driver.Tag) error {
			return t.dev.MemsetRows(s, to.ptrTo(p), value, int(size), int64(count), int64(rows), int64(pitch), tag)
		},
	}}
}

// memset2D waits only for a blocking call's memory that the host can see.
func (t *thread) memset2D(p address, pitch uint64, value uint32, width, rows uint64, s handle) {
	works := t.memset(p, pitch, value, 1, width, rows)
	t.submit(s, works...)
	if len(works) > 0 && (t.name == "cudaMemset" || t.name == "cudaMemset2D") && t.memory.find(p).reachesHost() {
		t.synchronizeStream(s)
	}
}

func (t *thread) memset3D(boxAt address, value uint32, sizeAt address, s handle) {
	var box pitched
	var size triple
	var works []*work
	t.get(&box, boxAt)
	t.get(&size, sizeAt)
	planes(size, size.Y == box.Height, func(z, rows uint64) {
		works = append(works, t.memset(box.at(0, 0, z), box.Pitch, value, 1, size.X, rows)...)
	})
	t.submit(s, works...)
}

package cpu

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Marks, as in runner/protocol.h.
const (
	loaded = iota
	stored
	repeated
	added
	claimed
	polled
	posted
	marks
)

// Piece is rows of bytes in one allocation that a launch used in one way. Reads of what the launch had itself written are left out.
type Piece struct {
	Address, Bytes, Rows, Pitch uint64

	Write   bool
	Atomic  bool   // or volatile
	Updates bool   // the new values depend on the old
	Rough   bool   // only some of the bytes were used, too scattered to list
	Mapped  []byte // the host's memory from the first byte to the last, if it is that

	in allocation
}

// End returns the address just past the last row.
func (p *Piece) End() uint64 { return p.Address + (p.Rows-1)*p.Pitch + p.Bytes }

// Meets reports whether p has a byte from one address up to another.
func (p *Piece) Meets(from, to uint64) bool {
	_, ok := p.firstIn(from, to)
	return ok
}

func (p *Piece) firstIn(from, to uint64) (uint64, bool) {
	at := max(from, p.Address)
	if p.Rows > 1 {
		if into := (at - p.Address) % p.Pitch; into >= p.Bytes {
			at += p.Pitch - into
		}
	}
	return at, at < min(to, p.End())
}

// SharesAllocation reports whether an argument points into p's allocation.
func (p *Piece) SharesAllocation(e driver.Extent) bool {
	return uint64(e.Ptr)-p.in.addr <= uint64(p.in.size)
}

// IsIn reports whether p is part of a variable.
func (p *Piece) IsIn(v Variable) bool { return p.in.addr == v.Address }

// takePieces adds the runner's list to the running launch's.
func (m *Machine) takePieces(body []byte) {
	for ; len(body) >= 48; body = body[48:] {
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(body[8*i:]) }
		mark := word(4)
		p := Piece{
			Address: word(0), Bytes: word(1), Rows: word(2), Pitch: word(3), Rough: word(5) != 0,
			Write: mark != loaded && mark != polled, Atomic: mark != loaded && mark != stored, Updates: mark == added,
		}
		if p.in, _ = m.memory.snapshot(p.Address); p.in.host != 0 {
			p.Mapped, _ = m.memory.view(p.Address, int(p.End()-p.Address)) // it is nil only if it has just been freed
		}
		m.touched = append(m.touched, p)
	}
}

// writable returns the arguments that aren't pointers to const.
func (l *Launch) writable() []driver.Extent {
	params := l.Module.Kernels[l.Kernel].Params
	return slices.DeleteFunc(slices.Clone(l.Buffers), func(e driver.Extent) bool {
		t := &params[e.Param]
		return t.Kind == signature.Pointer && t.Elem != nil && t.Elem.Const
	})
}

// outside returns the first byte of p that none of some extents holds.
func (p *Piece) outside(extents []driver.Extent) (uint64, bool) {
	for at, ok := p.Address, true; ok; {
		i := slices.IndexFunc(extents, func(e driver.Extent) bool { return at-uint64(e.Ptr) < uint64(e.Bytes) })
		if i < 0 && p.Rough && at != p.Address {
			at = p.End() - 1 // only its ends are sure
			i = slices.IndexFunc(extents, func(e driver.Extent) bool { return at-uint64(e.Ptr) < uint64(e.Bytes) })
		}
		if i < 0 {
			return at, true
		}
		at, ok = p.firstIn(uint64(extents[i].Ptr)+uint64(extents[i].Bytes), p.End())
	}
	return 0, false
}

// warnOfOverruns looks for writes to an argument's allocation outside the slices that were passed.
func (m *Machine) warnOfOverruns(l *Launch) error {
	writable := l.writable()
	var blamed []uint64
	for i := range m.touched {
		p := &m.touched[i]
		// A kernel may also reach a device variable by its name.
		if !p.Write || slices.Contains(blamed, p.in.addr) || slices.Contains(l.Module.globals, p.in.addr) || !slices.ContainsFunc(writable, p.SharesAllocation) {
			continue
		}
		address, found := p.outside(writable)
		if !found {
			continue
		}
		blamed = append(blamed, p.in.addr)
		body, err := m.ask(l, blameMessage, []uint64{address}, nil)
		if err != nil {
			return err
		}
		n := note{Cause: overrun, Address: address}
		if _, err := binary.Decode(body, binary.LittleEndian, &n.By); err != nil {
			return errLost
		}
		if l.Module.flawAt(l.Kernel, &n).Tell() {
			m.warnings = append(m.warnings, m.explainOverrun(l, &n, slices.DeleteFunc(slices.Clone(writable), func(e driver.Extent) bool { return !p.SharesAllocation(e) })))
		}
	}
	return nil
}

// explainOverrun blames the nearest slice that starts before the address, or else the first.
func (m *Machine) explainOverrun(l *Launch, n *note, extents []driver.Extent) string {
	slice := extents[0]
	for _, e := range extents {
		if n.Address-uint64(e.Ptr) < n.Address-uint64(slice.Ptr) {
			slice = e
		}
	}
	e := explainer{launch: l, memory: m.memory}
	name := fmt.Sprintf("argument %d", slice.Param+1)
	if names, pointers := e.arguments(); slices.Contains(pointers, uint64(slice.Ptr)) {
		name = names[slices.Index(pointers, uint64(slice.Ptr))]
	}
	size := 0
	if t := &l.Module.Kernels[l.Kernel].Params[slice.Param]; t.Kind == signature.Pointer && t.Elem != nil {
		size = t.Elem.Size
	}
	return fmt.Sprintf("%s: warning: wrote outside its slice: %s. That is another part of the same buffer, so a card would change it in silence; "+
		"pass the slice's own length to the kernel and guard the access, or pass a longer Slice",
		l.heading(n.By), position(int(n.Address-uint64(slice.Ptr)), size, int(slice.Bytes), "the slice passed as "+name))
}

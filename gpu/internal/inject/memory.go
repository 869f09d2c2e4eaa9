package inject

import (
	"cmp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// No size or address is taken to be larger, so that sums cannot overflow.
const (
	mostBytes   = 1 << 48
	mostAddress = 1 << 56
)

// elsewhere is the buffer of all device memory whose allocation wasn't seen, such as variables'.
const elsewhere = 1

// An allocation is device memory, or pinned memory if its buffer is record.Host.
type allocation struct{ start, bytes, buffer uint64 }

// memory is what a process has allocated at some moment.
type memory struct {
	live []allocation // by start
	made uint64
}

func (m *memory) search(address uint64) (int, bool) {
	return slices.BinarySearchFunc(m.live, address, func(a allocation, address uint64) int { return cmp.Compare(a.start, address) })
}

func (m *memory) add(start, bytes uint64, host bool) {
	a := allocation{start % mostAddress, bytes % mostBytes, record.Host}
	if !host {
		m.made++
		a.buffer = elsewhere + m.made
	}
	from, _ := m.search(a.start)
	to, _ := m.search(a.start + max(a.bytes, 1)) // those were released unseen, as by a reset
	m.live = slices.Replace(m.live, from, to, a)
}

func (m *memory) remove(start uint64) {
	if i, ok := m.search(start); ok {
		m.live = slices.Delete(m.live, i, i+1)
	}
}

// rest returns the part of an allocation from an address on.
func (m *memory) rest(address uint64) (_ record.Access, ok bool) {
	i, ok := m.search(address)
	if !ok {
		i--
	}
	if i < 0 || address-m.live[i].start >= m.live[i].bytes {
		return record.Access{}, false
	}
	a := m.live[i]
	rest := record.Access{Buffer: a.buffer, Offset: address - a.start, Bytes: a.start + a.bytes - address}
	if a.buffer == record.Host {
		rest.Offset = address
	}
	return rest, true
}

// side returns what a copy or a memset of so many bytes uses at one end.
func (m *memory) side(address, pitch, rows uint64, bytes int64, host bool) record.Access {
	a, known := m.rest(address)
	switch {
	case host && !known:
		a = record.Access{Buffer: record.Host, Offset: address % mostAddress}
	case !known:
		a = record.Access{Buffer: elsewhere, Offset: address % mostAddress, Symbol: true}
	}
	if a.Bytes = uint64(bytes); rows > 1 && pitch > 0 && pitch < mostBytes/rows {
		a.Bytes, a.Rows, a.Pitch = a.Bytes/rows, rows, pitch
	}
	return a
}

// given returns the allocations that a launch's arguments point into, each from that address on.
func (m *memory) given(values []uint64, k kernel) (all []record.Access) {
	for _, v := range values {
		if a, ok := m.rest(v % mostAddress); ok {
			parameter := int(v / mostAddress)
			a.Write = parameter >= len(k.onlyReads) || !k.onlyReads[parameter]
			all = append(all, a)
		}
	}
	return all
}

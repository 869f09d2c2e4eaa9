package cpu

import "encoding/binary"

// After device memory, its file has a bit for each byte that has been written. The runner sets those that kernels write.
const (
	filledAt = ArenaSize
	fileSize = filledAt + ArenaSize/8 + granule
)

// Fill notes that the host has written n bytes of device memory, which lie within one allocation.
func (m *Machine) Fill(addr, n uint64) {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	if a := m.memory.owner(addr); a != nil && !a.freed {
		m.memory.fill(addr-Arena, n)
	}
}

// FillLike notes a copy within the device: a byte has now been written if its source had.
func (m *Machine) FillLike(dst, src, n uint64) {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	from := m.memory.owner(src)
	if from == nil || m.memory.owner(dst) == nil {
		return
	}
	if dst, src = dst-Arena, src-Arena; from.flags&filled != 0 {
		m.memory.fill(dst, n)
		return
	}
	bits := m.memory.bytes[filledAt:]
	for n > 0 {
		step := min(n, 56)
		if dst%8 == 0 && src%8 == 0 && n >= 8 {
			step = 8 * uint64(copy(bits[dst/8:][:n/8], bits[src/8:]))
		} else {
			mask, word := uint64(1)<<step-1, binary.LittleEndian.Uint64(bits[src/8:])>>(src%8)
			binary.LittleEndian.PutUint64(bits[dst/8:], binary.LittleEndian.Uint64(bits[dst/8:])&^(mask<<(dst%8))|word&mask<<(dst%8))
		}
		dst, src, n = dst+step, src+step, n-step
	}
}

// Unset tells which of n bytes, within one allocation, have never been written.
func (m *Machine) Unset(addr uint64, n int) []bool {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	unset := make([]bool, n)
	if a := m.memory.owner(addr); a != nil && a.flags&filled == 0 {
		for i := range unset {
			at := addr - Arena + uint64(i)
			unset[i] = m.memory.bytes[filledAt+at/8]>>(at%8)&1 == 0
		}
	}
	return unset
}

// firstUnwritten returns the offset of the first of n bytes that has never been written.
func (m *Machine) firstUnwritten(addr, n uint64) (offset uint64, found bool) {
	if a, _ := m.memory.snapshot(addr); a.flags&filled != 0 {
		return 0, false
	}
	bits, from := m.memory.bytes[filledAt:], addr-Arena
	for at := from; at < from+n; at++ {
		if b := bits[at/8]; b == 0xFF {
			at |= 7
		} else if b>>(at%8)&1 == 0 {
			return at - from, true
		}
	}
	return 0, false
}

// fill sets the bits of n bytes from an offset in the arena.
func (m *memory) fill(at, n uint64) {
	bits, end := m.bytes[filledAt:], at+n
	for ; at < end && at%8 != 0; at++ {
		bits[at/8] |= 1 << (at % 8)
	}
	for ; at < end && end%8 != 0; end-- {
		bits[(end-1)/8] |= 1 << ((end - 1) % 8)
	}
	if whole := bits[at/8 : end/8]; len(whole) > 0 {
		whole[0] = 0xFF
		for done := 1; done < len(whole); {
			done += copy(whole[done:], whole[:min(done, 1<<15)])
		}
	}
}

// giveUpFilled follows a launch that was stopped, of whose writes there is no record.
func (m *Machine) giveUpFilled(l *Launch) {
	for _, e := range l.writable() {
		m.Fill(uint64(e.Ptr), uint64(e.Bytes))
	}
}

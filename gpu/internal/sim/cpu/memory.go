package cpu

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/text/units"
	"golang.org/x/sys/unix"
)

// The layout of device memory, which lies at Arena in every process that maps it. runner/protocol.h describes it.
const (
	Arena       = 0x200000000000
	ArenaSize   = 1 << 39
	granule     = 1 << 20
	granules    = ArenaSize / granule
	outputAt    = 4 << 20
	outputSize  = 8 << 20
	onHost      = 1 << 31
	readOnly    = 1 << 30
	filled      = 1 << 29
	firstUsable = 64 // granule
)

// Addresses are reused only after this many granules, or four times those in use,
// so that a stale pointer still shows as one while the page tables stay small.
const quarantine = 16 << 10

// An allocation owns its granules and a gap after them, in which overruns land.
type allocation struct {
	addr  uint64
	size  int
	label string
	host  uintptr // what Map was given, hidden from the collector; 0 for device memory
	flags uint32
	freed bool
}

func (a *allocation) first() int { return int((a.addr - Arena) / granule) }

func (a *allocation) hostBytes() []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&a.host)), a.size)
}

func granulesFor(size int) (used, withGap int) {
	used = (size + granule - 1) / granule
	return used, used + min(max(used, 1), 256)
}

// memory is the sparse file that holds all device memory.
type memory struct {
	file  *os.File
	bytes []byte

	mu     sync.Mutex
	owners []*allocation // by granule; a freed one stays until its place is taken
	cursor int
	live   int // granules
}

var errClosed = errors.New("the simulator is closed")

func newMemory() (*memory, error) {
	fd, err := unix.MemfdCreate("gpunb-device", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating the simulator's device memory: %w", err)
	}
	m := &memory{file: os.NewFile(uintptr(fd), "device memory"), owners: make([]*allocation, granules), cursor: firstUsable}
	if err = m.file.Truncate(fileSize); err == nil {
		m.bytes, err = unix.Mmap(fd, 0, fileSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reserving %s of addresses for the simulator's device memory: %w "+
			"(it uses only what kernels touch, but ulimit -v and -f must allow it)", units.Bytes(fileSize), err), m.file.Close())
	}
	_ = unix.Madvise(m.bytes, unix.MADV_DONTDUMP) // only keeps core files small
	return m, nil
}

func (m *memory) close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owners == nil {
		return nil
	}
	m.owners = nil
	return errors.Join(unix.Munmap(m.bytes), m.file.Close())
}

func (m *memory) publish(g int, entry uint32) {
	(*atomic.Uint32)(unsafe.Pointer(&m.bytes[4*g])).Store(entry)
}

// room returns the first of n free granules at or after from, or 0.
func (m *memory) room(from, n int) int {
	for g := from; from+n <= granules; g++ {
		if g == from+n {
			return from
		}
		if a := m.owners[g]; a != nil && !a.freed {
			from = g + 1
		}
	}
	return 0
}

func (m *memory) alloc(size int, label string, host []byte, flags uint32) (uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owners == nil {
		return 0, errClosed
	}
	if size < 0 || size > ArenaSize {
		return 0, fmt.Errorf("cannot allocate %d bytes", size)
	}
	used, n := granulesFor(size)
	if m.cursor > max(quarantine, 4*m.live) {
		m.cursor = firstUsable
	}
	first := m.room(m.cursor, n)
	if first == 0 {
		if first = m.room(firstUsable, n); first == 0 {
			return 0, fmt.Errorf("the simulator has no addresses left for %d bytes: it holds at most %d buffers; free some", size, granules/2-firstUsable)
		}
	}
	a := &allocation{addr: Arena + uint64(first)*granule, size: size, label: label, flags: flags, host: uintptr(unsafe.Pointer(unsafe.SliceData(host)))}
	if flags&onHost != 0 && host == nil { // it is its own host memory
		a.host = uintptr(unsafe.Pointer(&m.bytes[a.addr-Arena]))
	}
	for i := range n {
		m.owners[first+i] = a
		if i < used {
			m.publish(first+i, uint32(min(size-i*granule, granule))|flags)
		}
	}
	m.cursor, m.live = first+n, m.live+n
	return a.addr, nil
}

// owner returns the allocation whose granules hold addr, or nil. The caller holds m.mu.
func (m *memory) owner(addr uint64) *allocation {
	if g := (addr - Arena) / granule; g < uint64(len(m.owners)) {
		return m.owners[g]
	}
	return nil
}

func (m *memory) free(addr uint64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.owner(addr)
	if a == nil || a.addr != addr || a.freed {
		return fmt.Errorf("%#x is not the start of allocated device memory", addr)
	}
	used, n := granulesFor(a.size)
	a.freed, a.host, m.live = true, 0, m.live-n
	for i := range used {
		m.publish(a.first()+i, 0)
	}
	at, size := int64(addr-Arena), int64(max(used, 1))*granule
	return errors.Join(m.release(at, size), m.release(filledAt+at/8, size/8))
}

// release gives a part of the file back to the system. It then reads as zeros.
func (m *memory) release(at, size int64) error {
	return unix.Fallocate(int(m.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, at, size)
}

func (m *memory) view(addr uint64, n int) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.owner(addr)
	if a == nil || a.freed || n < 0 || n > a.size-int(addr-a.addr) {
		return nil, fmt.Errorf("the %d bytes at %#x are not within allocated device memory", n, addr)
	}
	if a.host != 0 {
		return a.hostBytes()[addr-a.addr:][:n:n], nil
	}
	return m.bytes[addr-Arena:][:n:n], nil
}

// mirror copies the part of a mapped slice that lies in [from, to), to the device or back.
func (m *memory) mirror(from, to uint64, toDevice bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	a := m.owner(from)
	if a == nil || a.host == 0 || from-a.addr >= uint64(a.size) || to < from {
		return
	}
	host := a.hostBytes()[from-a.addr : min(to-a.addr, uint64(a.size))]
	if toDevice {
		copy(m.bytes[from-Arena:], host)
	} else {
		copy(host, m.bytes[from-Arena:])
	}
}

// snapshot returns a copy of the allocation at addr, and whether there is one.
func (m *memory) snapshot(addr uint64) (allocation, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if a := m.owner(addr); a != nil {
		return *a, true
	}
	return allocation{}, false
}

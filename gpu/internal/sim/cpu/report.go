package cpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Causes of a report, and kinds of access, as in runner/protocol.h.
const (
	badAddress = iota + 1
	badShared
	badAlignment
	constantWrite
	race
	barrierSkipped
	barriersDiffer
	laneMissing
	assertFailed
	trapped
	crashed
	dividedByZero
	stackOverflow
	stackSmashed
	stuck
	badFree
	localAtomic
	noReturn
)

var verbs = [...]string{"read", "wrote", "atomically updated", "used", "atomically updated"}

type report struct {
	Cause, Block, Thread            uint64
	Address, Size, Kind             uint64
	OtherThread, OtherKind, OtherPC uint64
	PCs                             [16]uint64
	Text                            [512]byte
}

// A story turns a report into words.
type story struct {
	report
	launch *Launch
	memory *memory
	buffer string
}

func coordinates(n uint64, size [3]int) [3]int {
	i := int(n)
	return [3]int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}
}

func triple(c [3]int) string { return fmt.Sprintf("(%d,%d,%d)", c[0], c[1], c[2]) }

func (m *Machine) describe(l *Launch, body []byte) error {
	s := story{launch: l, memory: m.memory}
	if _, err := binary.Decode(body, binary.LittleEndian, &s.report); err != nil || max(s.Kind, s.OtherKind) >= uint64(len(verbs)) {
		return errLost
	}
	f := &Fault{Kernel: l.Module.Kernels[l.Kernel].Name, Block: coordinates(s.Block, l.Grid), Thread: coordinates(s.Thread, l.Block)}
	f.File, f.Line = l.Module.locate(slices.DeleteFunc(s.PCs[:], func(pc uint64) bool { return pc == 0 })...)
	var what string
	f.Kind, what = s.tell()
	f.Buffer = s.buffer
	f.Message = fmt.Sprintf("kernel %s%s, block %s, thread %s: %s", f.Kernel, at(f.File, f.Line), triple(f.Block), triple(f.Thread), what)
	return f
}

func at(file string, line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", file, line)
}

func (s *story) tell() (FaultKind, string) {
	other := "thread " + triple(coordinates(s.OtherThread, s.launch.Block))
	otherAt := ""
	if s.OtherPC != 0 {
		otherAt = at(s.launch.Module.locate(s.OtherPC))
	}
	access := fmt.Sprintf("%s %s", verbs[s.Kind], plural(int(s.Size), "byte"))
	switch s.Cause {
	case badAddress:
		return IllegalAddress, s.globalAccess(access)
	case badShared:
		v := s.sharedVariable()
		hint := "check the index against the array's size"
		if v.Name == "" {
			hint = "ask for enough with .Shared(bytes) at the launch"
		}
		return IllegalAddress, fmt.Sprintf("out of bounds: %s %s; %s", access, position(int(s.Address)-v.Offset, int(s.Size), v.Size, s.buffer), hint)
	case badAlignment:
		return Misaligned, fmt.Sprintf("misaligned address: a value that must lie at a multiple of %d bytes is at %s", s.Size, s.offset())
	case constantWrite:
		return IllegalAddress, fmt.Sprintf("%s at %s, which kernels can only read", access, s.offset())
	case race:
		return SharedRace, fmt.Sprintf("race on shared memory: %s %s, which %s %s%s with no barrier in between; put %s between the two",
			verbs[s.Kind], s.offset(), other, verbs[s.OtherKind], otherAt, s.cure())
	case barrierSkipped:
		return DivergentBarrier, fmt.Sprintf("divergent barrier: waits at __syncthreads(), but %s went past it to the kernel's end; "+
			"every thread of a block must reach the same barrier, so move it out of the branch or loop", other)
	case barriersDiffer:
		return DivergentBarrier, fmt.Sprintf("divergent barrier: waits at __syncthreads(), but %s waits at another%s; "+
			"every thread of a block must reach the same barrier, so move it out of the branch or loop", other, otherAt)
	case laneMissing:
		return DivergentBarrier, fmt.Sprintf("divergent warp: waits in a warp operation with mask %#08x, but %s, which the mask names, waits elsewhere%s; "+
			"name only the lanes that take this branch", s.Address, other, otherAt)
	case assertFailed:
		text, _, _ := bytes.Cut(s.Text[:], []byte{0})
		return Assert, fmt.Sprintf("assertion failed: %s", text)
	case trapped:
		return Trap, "trapped"
	case noReturn:
		return Trap, "reached the end of a function that should return a value"
	case dividedByZero:
		return Trap, "integer division by zero, or overflow in one; a card would go on with an undefined result"
	case stackOverflow:
		return IllegalAddress, "stack overflow: a thread has 512 KiB for its local variables and calls; check for endless recursion"
	case stackSmashed:
		return IllegalAddress, "out of bounds: wrote past the end of a local array, in the function that ends here"
	case stuck:
		return Deadlock, fmt.Sprintf("waits for a change at %s that never comes: the simulator runs blocks one after another, "+
			"so a block cannot wait for a later block, another kernel or the host", s.offset())
	case badFree:
		return IllegalAddress, fmt.Sprintf("freed %#x, which malloc did not return or is already free", s.Address)
	case localAtomic:
		return IllegalAddress, "used an atomic function on a local variable; atomics work on global and shared memory only"
	}
	if s.Address == ^uint64(0) {
		return Misaligned, "misaligned address or wild pointer: a vector such as float4 must lie at a multiple of its size"
	}
	return IllegalAddress, fmt.Sprintf("illegal address %#x; check pointers and the indices of local arrays", s.Address)
}

func (s *story) cure() string {
	if s.Thread/32 == s.OtherThread/32 {
		return "__syncthreads() (or, within one warp, __syncwarp())"
	}
	return "__syncthreads()"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// position says where an access of size bytes lies, outside something of length bytes.
func position(offset, size, length int, name string) string {
	side := "past the end"
	if offset < 0 {
		side = "before the start"
	}
	text := fmt.Sprintf("at offset %d, %s of %s, which has %s", offset, side, name, plural(length, "byte"))
	if size > 0 && offset%size == 0 && length%size == 0 {
		text += fmt.Sprintf(" (index %d of %d)", offset/size, length/size)
		if index := offset / size; index>>16 == 1<<16-1 {
			text += fmt.Sprintf(", which is %d as an unsigned int", int32(index))
		}
	}
	return text
}

// offset says where the address lies, in whatever memory that is.
func (s *story) offset() string {
	if a, ok := s.allocation(); ok {
		return fmt.Sprintf("offset %d of %s", s.Address-a.addr, s.buffer)
	}
	if offset := int(s.Address); offset > -1<<36 && offset < 1<<36 {
		return fmt.Sprintf("offset %d of %s", offset-s.sharedVariable().Offset, s.buffer)
	}
	return fmt.Sprintf("address %#x", s.Address)
}

// distance returns how far the address is from some bytes, allowing for an unsigned index that went below zero.
func (s *story) distance(start uint64, size int) int {
	offset := int(s.Address - start)
	if below := int(s.Size)<<32 - offset; below > 0 && below < 1<<16 {
		return below
	}
	return max(-offset, offset-size, 0)
}

// sharedVariable returns the kernel's shared array nearest the address. The dynamic one has no name.
func (s *story) sharedVariable() local {
	distance := func(v local) int { return s.distance(uint64(v.Offset), v.Size) }
	img := s.launch.Module.image
	nearest := local{Size: s.launch.Shared}
	for i, j := range img.Entries[s.launch.Kernel].Shared {
		// Without dynamic memory, that array is to blame only for what lands in it.
		unused := i == 0 && s.launch.Shared == 0 && distance(nearest) > sharedAlignment/4
		if v := img.Locals[j]; unused || distance(v) < distance(nearest) {
			nearest = v
		}
	}
	s.buffer = "shared array " + nearest.Name
	if nearest.Name == "" {
		s.buffer = "the dynamic shared memory"
	}
	return nearest
}

// arguments returns the name and value of each pointer argument.
func (s *story) arguments() (names []string, pointers []uint64) {
	k := s.launch.Module.Kernels[s.launch.Kernel]
	var declared []string
	base, _, _ := strings.Cut(k.Name, "<")
	kernels, _ := signature.Scan(s.launch.Module.source.Text)
	for _, d := range kernels {
		if d.Name == base && len(d.Params) == len(k.Params) {
			declared = d.Params
		}
	}
	offsets, _ := signature.Offsets(k.Params)
	for i, p := range k.Params {
		if p.Kind != signature.Pointer {
			continue
		}
		name := fmt.Sprintf("argument %d", i+1)
		if declared != nil && declared[i] != "" {
			name = declared[i]
		}
		names, pointers = append(names, name), append(pointers, binary.LittleEndian.Uint64(s.launch.Args[offsets[i]:]))
	}
	return names, pointers
}

// allocation returns the memory that the address was meant for, and names it in s.buffer:
// the argument nearest to it, unless another allocation is nearer still.
func (s *story) allocation() (best allocation, found bool) {
	distance := func(a allocation) int { return s.distance(a.addr, a.size) }
	name := ""
	names, pointers := s.arguments()
	for i, p := range pointers {
		if a, ok := s.memory.snapshot(p); ok && distance(a) < 1<<36 && (!a.freed || distance(a) < granule/2) && (!found || distance(a) < distance(best)) {
			best, name, found = a, names[i], true
		}
	}
	for _, near := range []uint64{s.Address, s.Address + granule/2} {
		if a, ok := s.memory.snapshot(near); ok && (!found || distance(a) < min(distance(best), 4096)) {
			best, name, found = a, "", true
		}
	}
	switch {
	case !found:
	case name != "" && best.label != "":
		s.buffer = name + " (" + best.label + ")"
	case name != "" || best.label != "":
		s.buffer = name + best.label
	default:
		s.buffer = fmt.Sprintf("the buffer at %#x", best.addr)
	}
	return best, found
}

func (s *story) globalAccess(access string) string {
	a, found := s.allocation()
	offset := int(s.Address - a.addr)
	switch {
	case found && a.freed:
		return fmt.Sprintf("use after free: %s at offset %d of %s, which was freed; free it only after the kernels that use it", access, offset, s.buffer)
	case found && s.distance(a.addr, a.size) > granule:
		return fmt.Sprintf("out of bounds: %s far from any buffer; by the nearest argument, that is %s; check how the index is worked out",
			access, position(offset, int(s.Size), a.size, s.buffer))
	case found:
		return fmt.Sprintf("out of bounds: %s %s; guard the access, as in if (i < n)", access, position(offset, int(s.Size), a.size, s.buffer))
	case s.Address < 1<<32:
		names, pointers := s.arguments()
		if i := slices.Index(pointers, 0); i >= 0 {
			s.buffer = names[i]
			return fmt.Sprintf("illegal address: %s at %#x, through a null pointer (%s is null)", access, s.Address, names[i])
		}
		return fmt.Sprintf("illegal address: %s at %#x, through a null pointer", access, s.Address)
	}
	return fmt.Sprintf("illegal address: %s at %#x, which is in no device memory; the pointer is uninitialised, or points to the host's memory", access, s.Address)
}

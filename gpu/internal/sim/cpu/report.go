package cpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/dialect"
	"github.com/gpunb/gpunb/gpu/internal/driver"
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
	panicked
)

var verbs = [...]string{"read", "wrote", "atomically updated", "used", "atomically updated"}

type report struct {
	Cause, Block, Thread            uint64
	Address, Size, Kind             uint64
	OtherThread, OtherKind, OtherPC uint64
	PCs                             [16]uint64
	Text                            [512]byte
}

// An explainer turns a report into words.
type explainer struct {
	report
	launch *Launch
	memory *memory
	buffer string
	words  dialect.Dialect
}

// worded chooses between the words for a launch from Go, and those for one in a whole program.
func (e *explainer) worded(inGo, inProgram string) string {
	if e.launch.Module.image.Entries[e.launch.Kernel].Symbol != "" {
		return inProgram
	}
	return inGo
}

func coordinates(n uint64, size [3]int) [3]int {
	i := int(n)
	return [3]int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}
}

func triple(c [3]int) string { return fmt.Sprintf("(%d,%d,%d)", c[0], c[1], c[2]) }

func (m *Machine) describe(l *Launch, body []byte) error {
	e := explainer{launch: l, memory: m.memory}
	if _, err := binary.Decode(body, binary.LittleEndian, &e.report); err != nil || max(e.Kind, e.OtherKind) >= uint64(len(verbs)) {
		return errLost
	}
	f := &Fault{Kernel: l.Module.Kernels[l.Kernel].Name, Block: coordinates(e.Block, l.Grid), Thread: coordinates(e.Thread, l.Block)}
	f.File, f.Line = l.Module.locate(slices.DeleteFunc(e.PCs[:], func(pc uint64) bool { return pc == 0 })...)
	f.Source, e.words = l.Module.quote(f.File, f.Line), l.Module.dialect(f.File, f.Line)
	var what string
	f.Kind, what = e.explain()
	f.Buffer, f.OnCard = e.buffer, f.Kind == IllegalAddress || f.Kind == Misaligned || f.Kind == Assert || e.Cause == trapped
	f.Message = fmt.Sprintf("kernel %s%s, block %s, thread %s: %s", f.Kernel, at(f.File, f.Line), triple(f.Block), triple(f.Thread), e.words.Say(what))
	return f
}

// warnOfWarpsApart warns once for each kernel.
func (m *Machine) warnOfWarpsApart(l *Launch, one, other uint64) {
	if slices.Contains(l.Module.warned, l.Kernel) {
		return
	}
	l.Module.warned = append(l.Module.warned, l.Kernel)
	words := l.Module.dialect(l.Module.locate(one))
	m.warnings = append(m.warnings, fmt.Sprintf(words.Say("kernel %s%s: warning: some warps wait at this __syncthreads() while others wait at another%s. ")+
		"Cards pair such barriers up, and so does the simulator, but CUDA leaves it undefined; to be safe, put one barrier outside the branch",
		l.Module.Kernels[l.Kernel].Name, at(l.Module.locate(one)), at(l.Module.locate(other))))
}

func at(file string, line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", file, line)
}

func (e *explainer) explain() (FaultKind, string) {
	other := "thread " + triple(coordinates(e.OtherThread, e.launch.Block))
	otherAt := ""
	if e.OtherPC != 0 {
		otherAt = at(e.launch.Module.locate(e.OtherPC))
	}
	access := fmt.Sprintf("%s %s", verbs[e.Kind], plural(int(e.Size), "byte"))
	switch e.Cause {
	case badAddress:
		return IllegalAddress, e.globalAccess(access)
	case badShared:
		v := e.sharedVariable()
		hint := "check the index against the array's size"
		if v.Name == "" {
			hint = e.worded("ask for enough with .Shared(bytes) at the launch", "ask for enough at the launch, as in <<<blocks, threads, bytes>>>")
		}
		return IllegalAddress, fmt.Sprintf("out of bounds: %s %s; %s", access, position(int(e.Address)-v.Offset, int(e.Size), v.Size, e.buffer), hint)
	case badAlignment:
		return Misaligned, fmt.Sprintf("misaligned address: a value that must lie at a multiple of %d bytes is at %s", e.Size, e.offset())
	case constantWrite:
		return IllegalAddress, fmt.Sprintf("%s at %s, which kernels can only read", access, e.offset())
	case race:
		return SharedRace, fmt.Sprintf("race on shared memory: %s %s, which %s %s%s with no barrier in between; put %s between the two",
			verbs[e.Kind], e.offset(), other, verbs[e.OtherKind], otherAt, e.barrierToAdd())
	case barrierSkipped:
		return DivergentBarrier, fmt.Sprintf("divergent barrier: waits at __syncthreads(), but %s went past it to the kernel's end; "+
			"every thread of a block must reach the same barrier, so move it out of the branch or loop", other)
	case barriersDiffer:
		return DivergentBarrier, fmt.Sprintf("divergent barrier: waits at __syncthreads(), but %s waits at another%s; "+
			"every thread of a block must reach the same barrier, so move it out of the branch or loop", other, otherAt)
	case laneMissing:
		if e.words != "" {
			return DivergentBarrier, fmt.Sprintf("divergent warp: waits in a warp operation, but %s waits elsewhere%s; "+
				"all of a warp's threads that have not returned must make the same call, so move it out of the branch or loop", other, otherAt)
		}
		return DivergentBarrier, fmt.Sprintf("divergent warp: waits in a warp operation with mask %#08x, but %s, which the mask names, waits elsewhere%s; "+
			"name only the lanes that take this branch", e.Address, other, otherAt)
	case assertFailed:
		text, _, _ := bytes.Cut(e.Text[:], []byte{0})
		return Assert, fmt.Sprintf("assertion failed: %s", text)
	case panicked:
		text, _, _ := bytes.Cut(e.Text[:], []byte{0})
		return Assert, driver.PanicMessage(string(text), e.Address, e.Size, e.Kind)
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
			"so a block cannot wait for a later block, another kernel or the host", e.offset())
	case badFree:
		return IllegalAddress, fmt.Sprintf("freed %#x, which malloc did not return or is already free", e.Address)
	case localAtomic:
		return IllegalAddress, "used an atomic function on a local variable; atomics work on global and shared memory only"
	}
	if e.Address == ^uint64(0) {
		return Misaligned, "misaligned address or wild pointer: a vector such as float4 must lie at a multiple of its size"
	}
	return IllegalAddress, fmt.Sprintf("illegal address %#x; check pointers and the indices of local arrays", e.Address)
}

func (e *explainer) barrierToAdd() string {
	if e.Thread/32 == e.OtherThread/32 {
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
func (e *explainer) offset() string {
	if a, ok := e.allocation(); ok {
		return fmt.Sprintf("offset %d of %s", e.Address-a.addr, e.buffer)
	}
	if offset := int(e.Address); offset > -1<<36 && offset < 1<<36 {
		return fmt.Sprintf("offset %d of %s", offset-e.sharedVariable().Offset, e.buffer)
	}
	return fmt.Sprintf("address %#x", e.Address)
}

// distance returns how far the address is from some bytes, allowing for an unsigned index that went below zero.
func (e *explainer) distance(start uint64, size int) int {
	offset := int(e.Address - start)
	if below := int(e.Size)<<32 - offset; below > 0 && below < 1<<16 {
		return below
	}
	return max(-offset, offset-size, 0)
}

// sharedVariable returns the kernel's shared array nearest the address. The dynamic one has no name.
func (e *explainer) sharedVariable() local {
	distance := func(v local) int { return e.distance(uint64(v.Offset), v.Size) }
	img := e.launch.Module.image
	nearest := local{Size: e.launch.Shared}
	for i, j := range img.Entries[e.launch.Kernel].Shared {
		// Without dynamic memory, that array is to blame only for what lands in it.
		unused := i == 0 && e.launch.Shared == 0 && distance(nearest) > sharedAlignment/4
		if v := img.Locals[j]; unused || distance(v) < distance(nearest) {
			nearest = v
		}
	}
	nearest.Name = e.launch.Module.usersName(nearest.Name)
	e.buffer = "shared array " + nearest.Name
	if nearest.Name == "" {
		e.buffer = "the dynamic shared memory"
	}
	return nearest
}

// arguments returns the name and value of each pointer argument.
func (e *explainer) arguments() (names []string, pointers []uint64) {
	k := e.launch.Module.Kernels[e.launch.Kernel]
	var declared []string
	base, _, _ := strings.Cut(k.Name, "<")
	if source := e.launch.Module.source; source.GoNames != nil {
		base = source.Kernels[e.launch.Kernel]
	}
	kernels, _ := signature.Scan(e.launch.Module.source.Text)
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
			name = e.launch.Module.usersName(declared[i])
		}
		names, pointers = append(names, name), append(pointers, binary.LittleEndian.Uint64(e.launch.Args[offsets[i]:]))
	}
	return names, pointers
}

// allocation returns the memory that the address was meant for, and names it in e.buffer:
// the argument nearest to it, unless another allocation is nearer still.
func (e *explainer) allocation() (best allocation, found bool) {
	distance := func(a allocation) int { return e.distance(a.addr, a.size) }
	name := ""
	names, pointers := e.arguments()
	for i, p := range pointers {
		if a, ok := e.memory.snapshot(p); ok && distance(a) < 1<<36 && (!a.freed || distance(a) < granule/2) && (!found || distance(a) < distance(best)) {
			best, name, found = a, names[i], true
		}
	}
	for _, near := range []uint64{e.Address, e.Address + granule/2} {
		if a, ok := e.memory.snapshot(near); ok && (!found || distance(a) < min(distance(best), 4096)) {
			best, name, found = a, "", true
		}
	}
	switch {
	case !found:
	case name != "" && best.label != "":
		e.buffer = name + " (" + best.label + ")"
	case name != "" || best.label != "":
		e.buffer = name + best.label
	default:
		e.buffer = fmt.Sprintf("the buffer at %#x", best.addr)
	}
	return best, found
}

// inHostProgram reports whether a low address is likelier to be a whole program's variable or heap than an offset from null.
func (e *explainer) inHostProgram() bool {
	const programStart = 4 << 20
	_, pointers := e.arguments()
	return e.launch.Module.image.Entries[e.launch.Kernel].Symbol != "" && e.Address >= programStart && !slices.Contains(pointers, 0)
}

func (e *explainer) globalAccess(access string) string {
	a, found := e.allocation()
	offset := int(e.Address - a.addr)
	switch {
	case found && a.freed:
		return fmt.Sprintf("use after free: %s at offset %d of %s, which was freed; free it only after the kernels that use it", access, offset, e.buffer)
	case found && e.distance(a.addr, a.size) > granule:
		return fmt.Sprintf("out of bounds: %s far from any buffer; by the nearest argument, that is %s; check how the index is worked out",
			access, position(offset, int(e.Size), a.size, e.buffer))
	case found:
		return fmt.Sprintf("out of bounds: %s %s; guard the access, as in if (i < n)", access, position(offset, int(e.Size), a.size, e.buffer))
	case e.Address < 1<<32 && !e.inHostProgram():
		names, pointers := e.arguments()
		if i := slices.Index(pointers, 0); i >= 0 {
			e.buffer = names[i]
			return fmt.Sprintf("illegal address: %s at %#x, through a null pointer (%s is null)", access, e.Address, names[i])
		}
		return fmt.Sprintf("illegal address: %s at %#x, through a null pointer", access, e.Address)
	}
	return fmt.Sprintf("illegal address: %s at %#x, which is in no device memory; the pointer is uninitialised, or points to the host's memory", access, e.Address)
}

package cpu

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// The runner's own limits, which no card exceeds.
const (
	maxBlockThreads  = 1024
	maxDynamicShared = 4*sharedAlignment - 4096
)

// Launch is one run of a kernel. The caller has checked it against the device's limits.
type Launch struct {
	Module      *Module
	Kernel      int // index in Module.Kernels
	Grid, Block [3]int
	Shared      int    // bytes of dynamic shared memory
	Args        []byte // the parameters, at the places that signature.Offsets gives
	StartNanos  uint64 // the device's clock when the kernel starts
	Sampling    Sampling
	Product     *driver.Product // in place of a kernel

	Buffers []driver.Extent // what its pointer arguments were given; writes to the rest of their allocations are warned of
}

// Result is what a launch leaves besides its writes to memory.
type Result struct {
	Output   []byte   // from printf
	Warnings []string // of what may go otherwise on a card; each is given once
	Work     Work
	Sampled  int64 // the blocks that Work is of, if the launch asked for a sample

	Touched []Piece       // all the global memory that it used
	Flaws   suspect.Flaws // its races, which are among the Warnings if they are new, and its reads of what was never written

	sideBySide uint64 // blocks that ran on several cores
}

func (l *Launch) check() error {
	k := l.Module.Kernels[l.Kernel]
	_, size := signature.Offsets(k.Params)
	switch threads := l.Block[0] * l.Block[1] * l.Block[2]; {
	case min(l.Grid[0], l.Grid[1], l.Grid[2], l.Block[0], l.Block[1], l.Block[2]) < 1, threads > maxBlockThreads:
		return fmt.Errorf("kernel %s: the simulator cannot run a grid of %v blocks of %v threads", k.Name, l.Grid, l.Block)
	case l.Shared < 0 || l.Shared > maxDynamicShared:
		return fmt.Errorf("kernel %s: the simulator has at most %d bytes of dynamic shared memory, not %d", k.Name, maxDynamicShared, l.Shared)
	case len(l.Args) < size:
		return fmt.Errorf("kernel %s takes %d bytes of arguments, not %d", k.Name, size, len(l.Args))
	}
	return nil
}

// Run executes l to its end. The error is a *Fault, driver.ErrCancelled, or a failure
// of the host. After any of them memory is intact, the Result holds the output so
// far, and the next launch works.
func (m *Machine) Run(l Launch, cancel <-chan struct{}) (Result, error) {
	m.running.Lock()
	defer m.running.Unlock()
	if l.Product != nil {
		return m.multiply(&l, cancel)
	}
	if err := l.check(); err != nil {
		return Result{}, err
	}
	if err := m.prepare(l.Module); err != nil {
		return Result{}, err
	}

	defer m.finished().Store(0)
	finished, killed := make(chan struct{}), make(chan bool)
	go func(p *process) {
		select {
		case <-finished:
			killed <- false
			return
		case <-cancel:
		case <-m.closing:
		}
		p.kill()
		killed <- true
	}(m.process)
	result, err := m.runInProcess(&l)
	if err == nil {
		err = m.warnOfOverruns(&l)
	}
	close(finished)

	if cancelled := <-killed; cancelled || err != nil {
		how := m.stopProcess()
		m.giveUpFilled(&l)
		if errors.Is(err, errLost) && cancelled {
			err = driver.ErrCancelled
		} else if errors.Is(err, errLost) {
			err = &Fault{Kind: Trap, Kernel: l.Module.Kernels[l.Kernel].Name, Message: fmt.Sprintf(
				"kernel %s: %v (%s); if the host ran out of memory, use smaller buffers", l.Module.Kernels[l.Kernel].Name, errLost, how)}
		}
	}
	result.Warnings, result.Touched, result.Flaws = m.warnings, m.touched, m.flaws
	m.warnings, m.touched, m.flaws = nil, nil, nil
	if output := m.takeOutput(); output != nil {
		result.Output = bytes.ReplaceAll(output, []byte(sourceFile), []byte(l.Module.source.Name))
	}
	return result, err
}

var errLost = errors.New("the simulator's process ended")

// prepare makes sure that there is a process with room for the module, and a heap if that needs one.
func (m *Machine) prepare(module *Module) (err error) {
	select {
	case <-m.closing:
		return errClosed
	default:
	}
	if module.image.Heap && m.heap == 0 {
		if m.heap, err = m.memory.alloc(m.heapSize, "the heap of malloc", nil, filled); err != nil {
			return err
		}
	}
	if p := m.process; p != nil {
		if _, loaded := p.modules[module]; (loaded || len(p.modules) < maxModules) && p.alive() {
			return nil
		}
		m.stopProcess()
	}
	executable, err := module.tools.runner()
	if err != nil {
		return err
	}
	if m.process, err = startProcess(executable, m.memory.file); err != nil {
		return fmt.Errorf("starting the simulator's process: %w", err)
	}
	return nil
}

func (m *Machine) runInProcess(l *Launch) (result Result, err error) {
	id, err := m.load(l)
	if err != nil {
		return result, err
	}
	e, k := l.Module.image.Entries[l.Kernel], &l.Module.Kernels[l.Kernel]
	words := []uint64{id, e.Offset}
	for _, n := range []int{l.Grid[0], l.Grid[1], l.Grid[2], l.Block[0], l.Block[1], l.Block[2], l.Shared} {
		words = append(words, uint64(n))
	}
	// The list of variables is padded so that the arguments are aligned for any type.
	words = append(words, l.StartNanos, uint64(m.config.ClockHz), uint64(m.config.Multiprocessors), m.heap, uint64(m.heapSize),
		uint64(m.config.Workers), word(m.eager), uint64(len(e.Shared)), uint64(len(l.Args)), uint64(len(k.sites)), word(k.weights.Restricted), uint64(l.Sampling), e.Kernel)
	words = append(words, m.vectors(l)...)
	for _, i := range e.Shared {
		words = append(words, uint64(i))
	}
	words = append(words, make([]uint64, len(e.Shared)%2)...)
	body, err := m.ask(l, runMessage, words, slices.Concat(l.Args, make([]byte, -len(l.Args)&3), k.siteTable))
	if err != nil {
		return result, err
	}
	if result.Work, err = m.readWork(l, m.counted); err != nil || len(body) < 8 {
		return result, errLost
	}
	if l.Sampling != Whole {
		result.Sampled = int64(binary.LittleEndian.Uint64(body))
		return result, nil
	}
	result.sideBySide = binary.LittleEndian.Uint64(body)
	for written := body[8:]; len(written) >= 16; written = written[16:] {
		m.memory.mirror(binary.LittleEndian.Uint64(written), binary.LittleEndian.Uint64(written[8:]), false)
	}
	return result, nil
}

func word(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Link gives a module's variables the addresses that they start with, which otherwise waits for its first launch.
func (m *Machine) Link(module *Module) error {
	if !slices.ContainsFunc(module.image.Patches, func(p patch) bool { return p.Where.Global >= 0 }) {
		return nil
	}
	m.running.Lock()
	defer m.running.Unlock()
	err := m.prepare(module)
	if err == nil {
		_, err = m.load(&Launch{Module: module})
	}
	return err
}

// load returns the number of l's module in the process, sending it there if need be.
func (m *Machine) load(l *Launch) (uint64, error) {
	module, img := l.Module, l.Module.image
	id, loaded := m.process.modules[module]
	if loaded {
		return id, nil
	}
	id = uint64(len(m.process.modules))
	words := []uint64{id, uint64(len(img.Locals)), 0, uint64(len(img.Library))}
	for _, v := range img.Locals {
		words = append(words, uint64(v.Offset), uint64(v.Size), word(v.Shared))
	}
	for _, p := range img.Patches {
		// A variable's pointer to another is only its first value; one to code must follow the code.
		if !module.started || p.Where.Global < 0 || p.Value.Global < 0 {
			words = append(words, module.address(p.Where), module.address(p.Value))
			words[2]++
		}
	}
	if _, err := m.ask(l, loadMessage, words, img.Library); err != nil {
		return 0, err
	}
	m.process.modules[module], module.started = id, true
	return id, nil
}

// ask sends a request and returns the body of its answer, supplying mapped memory meanwhile.
func (m *Machine) ask(l *Launch, kind uint64, words []uint64, tail []byte) ([]byte, error) {
	// If the process has ended, reading shows why.
	_ = m.process.send(kind, words, tail)
	for {
		switch kind, body, err := m.process.receive(); {
		case err != nil:
			return nil, errLost
		case kind == doneMessage:
			return body, nil
		case kind == countedMessage:
			m.counted = body
		case kind == faultedMessage:
			return nil, m.describe(l, body)
		case kind == warnedMessage:
			m.warnings = append(m.warnings, strings.Replace(string(body), sourceFile, l.Module.source.Name, 1))
		case kind == warpsApartMessage && len(body) == 16:
			m.warnOfWarpsApart(l, binary.LittleEndian.Uint64(body), binary.LittleEndian.Uint64(body[8:]))
		case kind == touchedMessage:
			m.takePieces(body)
		case kind == notedMessage:
			m.takeNotes(l, body)
		case kind == fetchMessage && len(body) == 8:
			from := Arena + binary.LittleEndian.Uint64(body)*granule
			m.memory.mirror(from, from+granule, true)
			_ = m.process.send(doneMessage, nil, nil)
		default:
			return nil, fmt.Errorf("the simulator failed while %s", body)
		}
	}
}

// takeOutput returns what printf has written, and empties its buffer.
func (m *Machine) takeOutput() []byte {
	area := m.memory.bytes[outputAt:][:outputSize]
	length, dropped := binary.LittleEndian.Uint64(area), binary.LittleEndian.Uint64(area[8:])
	if length == 0 && dropped == 0 {
		return nil
	}
	text := bytes.Clone(area[16:][:min(length, outputSize-16)])
	if dropped != 0 {
		text = fmt.Appendf(text, "\n[the rest of this launch's output was dropped: printf holds %s]\n", units.Bytes(outputSize))
	}
	clear(area[:16])
	return text
}

package sim

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/sim/clock"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

type function struct {
	module    *cpu.Module
	kernel    *cpu.Kernel
	index     int // of kernel in module
	registers int
	prints    bool // its source may call printf
}

// Compile builds src for the host's processor. It takes no modelled time.
func (d *Device) Compile(src driver.Source, cancel driver.Cancel) (*driver.Module, error) {
	defer clock.Hold()()
	program, err := cpu.Compile(src, d.props.Major*100+d.props.Minor*10, cancel)
	if err != nil {
		return nil, hostError(0, err)
	}
	m, _, err := d.Load(src, program)
	return m, err
}

// Load gives compiled code its variables.
func (d *Device) Load(src driver.Source, program *cpu.Program) (*driver.Module, []cpu.Variable, error) {
	loaded, err := d.machine.Load(program)
	if err == nil && d.guest != nil {
		err = d.machine.Link(loaded)
	}
	if err != nil {
		return nil, nil, hostError(0, err)
	}
	m := &driver.Module{Log: program.Log, Symbols: loaded.Symbols}
	for i := range loaded.Kernels {
		k, err := d.load(src, loaded, i)
		if err != nil {
			return nil, nil, err
		}
		m.Kernels = append(m.Kernels, k)
	}
	return m, loaded.Variables(), nil
}

func (d *Device) load(src driver.Source, m *cpu.Module, index int) (driver.Kernel, error) {
	k := &m.Kernels[index]
	if limit := d.props.SharedPerBlock; k.StaticShared > limit {
		return driver.Kernel{}, &driver.CompileError{Log: fmt.Sprintf(
			"%s:%d: error: kernel %s uses too much shared data (%d bytes, %d at most); beyond that, use dynamic shared memory",
			src.Name, max(src.Line, 1), k.Name, k.StaticShared, limit)}
	}
	// The count of registers is only an estimate, so it must never make a launch
	// fail: it is kept low enough for the largest block allowed.
	threads := d.props.MaxThreadsPerBlock
	if k.MaxThreads > 0 {
		threads = min(threads, k.MaxThreads)
	}
	card := occupancy.CardOf(d.profile)
	fitting := func(registers, blocks int) int {
		for registers > 0 && occupancy.Of(card, occupancy.Block{Threads: threads, Registers: registers}).ByRegisters < blocks {
			registers--
		}
		return registers
	}
	// A card's compiler spills only where it is told of a limit.
	limit := registerOption(src.Options)
	if k.MaxThreads > 0 {
		limit = fitting(limit, max(min(k.MinBlocks, d.props.MaxThreadsPerMultiprocessor/threads), 1))
	}
	k.Fit(limit)
	registers := fitting(k.Registers, 1)

	d.mu.Lock()
	defer d.mu.Unlock()
	h := driver.Function(d.handle())
	d.functions[h] = &function{module: m, kernel: k, index: index, registers: registers, prints: strings.Contains(src.Text, "printf")}
	return driver.Kernel{Function: h, Params: k.Params, Registers: registers, Local: k.Local, StaticShared: k.StaticShared, MaxThreads: threads}, nil
}

// registerOption returns the most registers that the options allow a thread.
func registerOption(options []string) int {
	limit := cpu.MaxRegisters
	for _, o := range options {
		if value, ok := strings.CutPrefix(strings.TrimLeft(o, "-"), "maxrregcount="); ok {
			if n, err := strconv.Atoi(value); err == nil && n > 0 {
				limit = min(n, cpu.MaxRegisters)
			}
		}
	}
	return limit
}

// AllowShared has nothing to do: package gpu keeps launches within the limit.
func (d *Device) AllowShared(driver.Function, int) error { return nil }

// Occupancy returns how many blocks fit on a multiprocessor of the profile's card.
func (d *Device) Occupancy(h driver.Function, threads, dynamicShared int) (int, error) {
	d.mu.Lock()
	f := d.functions[h]
	d.mu.Unlock()
	block := occupancy.Block{Threads: threads, Registers: f.registers, Shared: f.kernel.StaticShared + dynamicShared}
	return occupancy.Of(occupancy.CardOf(d.profile), block).Blocks, nil
}

package sim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
)

type function struct {
	module    *cpu.Module
	kernel    *cpu.Kernel
	registers int
}

// Compile builds src for the host's processor. It takes no modelled time.
func (d *Device) Compile(src driver.Source, cancel driver.Cancel) (*driver.Module, error) {
	d.enrol()
	source := cpu.Source{Name: src.Name, Text: src.Numbered(), Options: src.Options, Arch: d.props.Major*100 + d.props.Minor*10}
	for _, name := range src.Kernels {
		if strings.Contains(name, "<") {
			source.Instances = append(source.Instances, name)
		}
	}
	program, err := cpu.Compile(source, cancel)
	if failure := (*cpu.CompileError)(nil); errors.As(err, &failure) {
		return nil, &driver.CompileError{Log: failure.Log}
	} else if err != nil {
		return nil, hostError(0, err)
	}
	loaded, err := d.machine.Load(program)
	if err != nil {
		return nil, hostError(0, err)
	}

	m := &driver.Module{Log: program.Log}
	for _, name := range src.Kernels {
		i := slices.IndexFunc(loaded.Kernels, func(k *cpu.Kernel) bool { return sameName(k.Name, name) })
		if i < 0 {
			return nil, undefined(src, name)
		}
		k, err := d.load(src, loaded, loaded.Kernels[i])
		if err != nil {
			return nil, err
		}
		m.Kernels = append(m.Kernels, k)
	}
	for _, name := range src.Symbols {
		i := slices.IndexFunc(loaded.Symbols, func(s cpu.Symbol) bool { return sameName(s.Name, name) })
		if i < 0 {
			return nil, undefined(src, name)
		}
		m.Symbols = append(m.Symbols, driver.Symbol{Ptr: driver.Ptr(loaded.Symbols[i].Addr)})
	}
	return m, nil
}

func sameName(a, b string) bool { return signature.Canonical(a) == signature.Canonical(b) }

// undefined words a missing name as NVRTC does when a probe names it.
func undefined(src driver.Source, name string) error {
	return &driver.CompileError{Log: fmt.Sprintf("%s:%d: error: identifier %q is undefined", src.Name, max(src.Line, 1), name)}
}

func (d *Device) load(src driver.Source, m *cpu.Module, k *cpu.Kernel) (driver.Kernel, error) {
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
	registers := min(k.Registers, registerOption(src.Options))
	card := occupancy.CardOf(d.profile)
	for registers > 0 && occupancy.Of(card, occupancy.Block{Threads: threads, Registers: registers}).Blocks == 0 {
		registers--
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	h := driver.Function(d.handle())
	d.functions[h] = &function{module: m, kernel: k, registers: registers}
	return driver.Kernel{Function: h, Registers: registers, StaticShared: k.StaticShared, MaxThreads: threads}, nil
}

// registerOption returns the most registers that the options allow a thread.
func registerOption(options []string) int {
	limit := 255
	for _, o := range options {
		if value, ok := strings.CutPrefix(strings.TrimLeft(o, "-"), "maxrregcount="); ok {
			if n, err := strconv.Atoi(value); err == nil && n > 0 {
				limit = min(n, 255)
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

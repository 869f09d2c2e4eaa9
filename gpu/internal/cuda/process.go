package cuda

// #include "calls.h"
import "C"

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/cuda/cubin"
)

// A ProcessCounter is a card's part in counting the kernels of another process, which rehearses them
// itself (see package inject). Its methods are for use while a count is running.
type ProcessCounter interface {
	// Plan returns what that process needs: three lengths, the numbers of the SASS metrics, the range
	// profiler's configuration, and as C strings the card's place and the metrics' names.
	Plan() ([]byte, error)
	// Evaluate returns the counts of what it measured. Name is as for [cubin.Read].
	Evaluate(launches []Measured, name func(path string) string) ([]counts.Kernel, error)
	// Uncounted explains why it gave up: by a CUptiResult, or else in its own words.
	Uncounted(result int, words string) error
}

// Measured is a launch in another process.
type Measured struct {
	counts.Kernel        // its name, shape and resources
	Code          []byte // a cubin; launches of one module share it
	Counters      []byte
	Instructions  []InstructionValue
}

func (c *counter) processPlan() (ids map[string]C.uint64_t, p *plan, err error) {
	ids, noLines := c.profiler.configureSASS()
	p, err = c.profiler.plan(noLines != nil)
	return ids, p, err
}

func (c *counter) Plan() ([]byte, error) {
	ids, p, err := c.processPlan()
	if err != nil {
		return nil, c.noCounters(err)
	}
	words := slices.AppendSeq([]C.uint64_t{C.uint64_t(len(ids)), C.uint64_t(len(p.config)), C.uint64_t(len(p.metrics))}, maps.Values(ids))
	plan, err := binary.Append(nil, binary.NativeEndian, words)
	texts := c.props.PCIBusID + "\x00" + strings.Join(p.metrics, "\x00") + "\x00"
	return slices.Concat(plan, C.GoBytes(unsafe.Pointer(unsafe.SliceData(p.config)), C.int(len(p.config))), []byte(texts)), err
}

func (c *counter) Evaluate(launches []Measured, name func(path string) string) (kernels []counts.Kernel, err error) {
	ids, p, err := c.processPlan()
	if err != nil {
		return nil, c.noCounters(err)
	}
	var noLines error
	codes := map[*byte]*cubin.Cubin{}
	for _, m := range launches {
		module := unsafe.SliceData(m.Code)
		if codes[module] == nil {
			if codes[module], err = cubin.Read(m.Code, name); err != nil {
				return kernels, err
			}
		}
		data := C.CBytes(m.Counters)
		metric, err := c.profiler.evaluate(p, (*C.uint8_t)(data), C.size_t(len(m.Counters)))
		if C.free(data); err != nil {
			return kernels, c.noCounters(err)
		}
		all, err := gather(m.Instructions, codes[module], ids)
		k := kernelFrom(metric, all)
		k.Name, k.Grid, k.Block, k.Registers, k.Shared, k.Local, k.BlocksPerSM = m.Name, m.Grid, m.Block, m.Registers, m.Shared, m.Local, m.BlocksPerSM
		kernels, noLines = append(kernels, k), cmp.Or(noLines, err)
	}
	if noLines != nil {
		tellOfNoLines(noLines)
	}
	return kernels, nil
}

func (c *counter) Uncounted(result int, words string) error {
	return c.noCounters(cmp.Or(checkCUPTI(C.unsigned(result)), errors.New(words)))
}

package inject

import (
	"math"
	"path/filepath"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/cuda/cubin"
)

// Counts is what processes measured by a plan.
type Counts struct {
	Launches        []cuda.Measured
	Replays, Beyond int // graphs and launches that were left out
	// Why a process gave up, if one did: a CUptiResult, or else words.
	Failure int
	Refusal string
}

type countWords struct{ id, code, counters, grid, block, registers, shared, local, blocksPerSM uint64 }

// counted is the part of a process's file that counting writes.
type counted struct {
	Counts
	blobs        map[uint64][]byte
	instructions map[uint64][]cuda.InstructionValue // by launch
}

// addCounted reports whether a record is one of counting's. Each follows those that it refers to.
func (p *process) addCounted(kind uint32, data *[]byte) bool {
	switch kind {
	case bytesRecord:
		w := take[struct{ id, length uint64 }](data)
		p.blobs[w.id] = (*data)[:min(w.length, uint64(len(*data)))]
	case instructionRecord:
		w := take[struct{ launch, function, offset, metric, value uint64 }](data)
		p.instructions[w.launch] = append(p.instructions[w.launch], cuda.InstructionValue{
			At: cubin.Address{Function: p.names[w.function], Offset: w.offset}, Metric: w.metric, Value: int64(w.value),
		})
	case countRecord:
		w := take[countWords](data)
		p.Launches = append(p.Launches, cuda.Measured{
			Kernel: counts.Kernel{
				Name: parseKernel(text(*data)).name, Grid: triple(w.grid, math.MaxInt32), Block: triple(w.block, 1024),
				Registers: int(w.registers), Shared: int(w.shared), Local: int(w.local), BlocksPerSM: int(w.blocksPerSM),
			},
			Code: p.blobs[w.code], Counters: p.blobs[w.counters], Instructions: p.instructions[w.id],
		})
	case skippedRecord:
		if take[uint64](data) != 0 {
			p.Replays++
		} else {
			p.Beyond++
		}
	case uncountedRecord:
		p.Failure = int(take[uint64](data))
		p.Refusal = text(*data)
	default:
		return false
	}
	return true
}

func (p *process) addCounts(to *Counts) {
	to.Launches, to.Replays, to.Beyond = append(to.Launches, p.Launches...), to.Replays+p.Replays, to.Beyond+p.Beyond
	if p.Failure != 0 || p.Refusal != "" {
		to.Failure, to.Refusal = p.Failure, p.Refusal
	} else if p.full != 0 {
		to.Refusal = "the counts filled their room; count fewer launches"
	}
}

// SourceName returns what to call a file that device code's lines name, or "" if it is not the user's.
func SourceName(path string) string {
	if foreign.MatchString(filepath.Clean(path)) {
		return ""
	}
	if callsite.At(path, 0).File == "" {
		return filepath.Base(path)
	}
	return path
}

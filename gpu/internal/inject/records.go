package inject

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// The kinds of record, and below their layouts, are those of library/.
const (
	nameRecord = iota + 1
	objectRecord
	stackRecord
	cardRecord
	callRecord
	workRecord
	rangeRecord
	problemRecord
	bytesRecord
	countRecord
	instructionRecord
	skippedRecord
	uncountedRecord
)

type header struct{ magic, process, flushed, full, dropped uint64 }

type callWords struct{ name, thread, start, end, result, stack, context, correlation uint64 }

type stepWords struct {
	name, correlation, stream, event, to, from, bytes, rows, toPitch, fromPitch, flags, priority, kernel, count uint64
}

type work struct {
	kind, correlation, context, stream, start, end, bytes, from, to, name, grid, block, shared, registers uint64
}

type markWords struct{ id, opens, thread, time, stack uint64 }

type (
	call struct {
		callWords
		steps []step
	}
	step struct {
		stepWords
		values []uint64
	}
	mark struct {
		markWords
		text string
	}
	// An object is the code of a program or a library, as it was loaded.
	object struct {
		base, start, size uint64
		path              string
	}
	stack struct {
		returns []uint64
		objects []object // those loaded by then
	}
	card struct {
		record.Device
		ordinal int
		busID   string
	}
)

// A process is the contents of a file.
type process struct {
	header
	names   map[uint64]string
	objects []object
	stacks  map[uint64]stack
	cards   map[uint64]*card // by context
	calls   []call           // in the order in which they returned
	works   []work
	marks   []mark
	counted
}

var errDamaged = errors.New("its records are damaged, as by a write through a stray pointer")

// take removes a struct of words from the start of data, or sets data to nil if that is too short.
func take[T any](data *[]byte) (value T) {
	if raw := unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)); len(*data) >= len(raw) {
		*data = (*data)[copy(raw, *data):]
	} else {
		*data = nil
	}
	return value
}

func takeWords(data *[]byte, n uint64) (words []uint64) {
	for ; n > 0 && *data != nil; n-- {
		words = append(words, take[uint64](data))
	}
	return words
}

func text(data []byte) string { return strings.ToValidUTF8(string(bytes.TrimRight(data, "\x00")), "?") }

func read(data []byte) (*process, error) {
	if len(data) == 0 {
		return nil, errors.New("there was no room for its records; make some in the temporary folder, or set TMPDIR to another")
	}
	p := &process{header: take[header](&data), names: map[uint64]string{}, stacks: map[uint64]stack{}, cards: map[uint64]*card{}}
	p.blobs, p.instructions = map[uint64][]byte{}, map[uint64][]cuda.InstructionValue{}
	if p.magic != 0 && p.magic != binary.NativeEndian.Uint64([]byte("gpunbrec")) || data == nil {
		return nil, errDamaged
	}
	for {
		first := take[struct{ words, kind uint32 }](&data)
		if first.words == 0 || int(first.words-1) > len(data)/8 { // the end, or what a running process has yet to write
			return p, nil
		}
		size := 8 * int(first.words-1)
		if err := p.add(first.kind, data[:size]); err != nil {
			return nil, err
		}
		data = data[size:]
	}
}

// The errors with which CUPTI refuses a process.
const (
	cuptiMaxLimit   = 12
	cuptiPrivileges = 35
	cuptiTaken      = 39
)

func (p *process) add(kind uint32, data []byte) error {
	switch kind {
	case 0: // the process ended while it was being written
	case nameRecord:
		id := take[uint64](&data)
		p.names[id] = text(data)
	case objectRecord:
		w := take[[3]uint64](&data)
		p.objects = append(p.objects, object{w[0], w[1], w[2], text(data)})
	case stackRecord:
		id := take[uint64](&data)
		p.stacks[id] = stack{takeWords(&data, uint64(len(data)/8)), p.objects}
	case cardRecord:
		w := take[[7]uint64](&data)
		number := func(i int) int { return int(uint16(w[i])) }
		busID, name, _ := strings.Cut(text(data), " ")
		p.cards[w[0]] = &card{record.Device{
			Name: name, Major: number(2), Minor: number(3), CopyEngines: number(4), Multiprocessors: number(5), ThreadsPerSM: number(6),
		}, number(1), busID}
	case callRecord:
		c := call{callWords: take[callWords](&data)}
		for len(data) > 0 {
			s := step{stepWords: take[stepWords](&data)}
			s.values = takeWords(&data, s.count)
			c.steps = append(c.steps, s)
		}
		p.calls = append(p.calls, c)
	case workRecord:
		p.works = append(p.works, take[work](&data))
	case rangeRecord:
		w := take[markWords](&data)
		p.marks = append(p.marks, mark{w, text(data)})
	case problemRecord:
		code := take[uint64](&data)
		advice := map[uint64]string{
			cuptiTaken:      "another profiler has it, such as torch.profiler or Nsight; run without that",
			cuptiPrivileges: "have an administrator allow profiling, as NVIDIA's page on ERR_NVGPUCTRPERM describes",
		}
		advice[cuptiMaxLimit] = advice[cuptiTaken]
		return fmt.Errorf("CUPTI did not start in it (%s): %s", text(data), cmp.Or(advice[code], "`gpunb doctor` checks that it suits the driver"))
	default:
		if !p.addCounted(kind, &data) {
			return errDamaged
		}
	}
	if data == nil {
		return errDamaged
	}
	return nil
}

var decoration = regexp.MustCompile(`^_+|_v\d+|_pt(sz|ds)`)

// A function is one of CUDA's, without the marks of its variant.
type function struct {
	name      string
	perThread bool // its default stream is the thread's own
}

func (p *process) functions() map[uint64]function {
	all := map[uint64]function{}
	for id, name := range p.names {
		if strings.HasPrefix(strings.TrimLeft(name, "_"), "cu") {
			all[id] = function{decoration.ReplaceAllString(name, ""), strings.Contains(name, "_pt")}
		}
	}
	return all
}

func (p *process) language() record.Language {
	if slices.ContainsFunc(p.objects, func(o object) bool { return strings.Contains(o.path, "/libtorch") }) {
		return record.PyTorch
	}
	return record.CUDA
}

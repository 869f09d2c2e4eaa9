package kineto

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Limits on a file.
const (
	maxOps    = 2_000_000
	maxEvents = 20_000_000 // that are kept
	maxValue  = 16 << 20   // bytes of one event, or of anything beside the events
	maxName   = 1000       // bytes; the rest is dropped
)

// file is what is kept of a profile.
type file struct {
	cards  []properties
	names  []string
	calls  []call
	ops    []op
	scopes []scope
	syncs  map[int64]sync // by correlation
	pauses []record.Interval

	nameIDs map[string]int32
	threads map[[2]label]int32
}

type span struct {
	start, end   time.Duration
	name, thread int32
}

// call is a call to CUDA's runtime or driver.
type call struct {
	span
	correlation int64
}

// op is work on a card.
type op struct {
	call
	bytes                           int64
	grid, block                     [3]int32
	card, stream, registers, shared int32
	kind                            record.OpKind
}

// scope is something that a host thread was in.
type scope struct {
	span
	kind scopeKind
}

type scopeKind uint8

const (
	function scopeKind = iota // of Python
	operator
	annotation
)

// sync says what a wait was for. Any part may be -1, for unknown.
type sync struct {
	stream, onStream int32
	onRecord         int64 // the correlation of the call that recorded the event
}

// scan reads a profile, an event at a time.
func scan(r io.Reader) (*file, error) {
	f := &file{syncs: map[int64]sync{}, nameIDs: map[string]int32{}, threads: map[[2]label]int32{}}
	s := scanner{file: f, in: &io.LimitedReader{R: newRepairer(r), N: maxValue}}
	s.Decoder = json.NewDecoder(s.in)
	var syntax *json.SyntaxError
	switch err := s.document(); {
	case err == nil:
		return f, nil
	case s.in.N == 0:
		return nil, fmt.Errorf("a value at byte %d is longer than the limit of %s", s.InputOffset(), units.Bytes(maxValue))
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the file is cut short, after %s events: copy or export it again", units.Count(s.events))
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("the JSON is damaged near byte %d, after %s events: %w", s.InputOffset(), units.Count(s.events), err)
	default:
		return nil, err
	}
}

type scanner struct {
	*json.Decoder
	*file
	in     *io.LimitedReader
	events int
}

// document reads a list of events, or an object that has one, up to the end of the file.
func (s *scanner) document() error {
	first, err := s.Token()
	if err == nil && first == json.Delim('[') {
		err = s.list()
	} else if err == nil {
		err = s.object()
	}
	if err != nil {
		return err
	}
	// Only at its end does a compressed file show whether it is whole.
	if _, err = s.Token(); err == nil {
		return errors.New("more follows the profile's JSON")
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *scanner) object() error {
	listed := false
	for s.More() {
		key, err := s.Token()
		if err != nil {
			return err
		}
		switch key {
		case "traceEvents":
			var open json.Token
			if open, err = s.Token(); err == nil && open != json.Delim('[') {
				return ErrForeign
			} else if err == nil {
				listed, err = true, s.list()
			}
		case "deviceProperties":
			err = s.decode(&s.cards)
		default:
			err = s.decode(&struct{}{})
		}
		if err != nil {
			return err
		}
	}
	if _, err := s.Token(); err != nil || listed {
		return err
	}
	return ErrForeign
}

// decode reads a value, but for the parts that have another type than expected: events are free to use any key.
func (s *scanner) decode(v any) error {
	s.in.N = maxValue
	var mismatch *json.UnmarshalTypeError
	if err := s.Decode(v); !errors.As(err, &mismatch) {
		return err
	}
	return nil
}

func (s *scanner) list() error {
	for ; s.More(); s.events++ {
		var e event
		if err := s.decode(&e); err != nil {
			return err
		}
		if e.Ph == "X" && e.Ts.known && e.Dur.known {
			s.add(&e)
		}
		if len(s.ops) > maxOps || len(s.calls)+len(s.scopes)+len(s.syncs)+len(s.pauses) > maxEvents {
			return fmt.Errorf("the profile is past the limit of %s operations on cards and %s events on the host: profile fewer steps",
				units.Count(maxOps), units.Count(maxEvents))
		}
	}
	_, err := s.Token()
	return err
}

func (f *file) add(e *event) {
	a := &e.Args
	switch category := strings.ToLower(e.Cat); category {
	case "cuda_runtime", "cuda_driver", "runtime":
		f.calls = append(f.calls, call{f.span(e), a.Correlation.value})
	case "kernel":
		f.addOp(e, record.Kernel)
	case "gpu_memset", "memset":
		f.addOp(e, record.Memset)
	case "gpu_memcpy", "memcpy":
		switch {
		case strings.Contains(e.Name, "HtoD") || strings.Contains(e.Name, "HtoA"):
			f.addOp(e, record.Upload)
		case strings.Contains(e.Name, "DtoH") || strings.Contains(e.Name, "AtoH"):
			f.addOp(e, record.Download)
		default:
			f.addOp(e, record.DeviceCopy)
		}
	case "cpu_op", "operator", "user_annotation":
		kind := operator
		// Early releases list their own annotations as operators.
		if category == "user_annotation" || strings.Contains(e.Name, "#") {
			kind = annotation
		}
		f.scopes = append(f.scopes, scope{f.span(e), kind})
	case "python_function":
		e.Name, _, _ = strings.Cut(e.Name, " object at 0x") // which would make each name a new one
		f.scopes = append(f.scopes, scope{f.span(e), function})
	case "cuda_sync":
		f.syncs[a.Correlation.value] = sync{a.Stream.id(), a.WaitOnStream.id(), cmp.Or(a.WaitOnRecord.value, -1)}
	case "overhead":
		// The others are the program's own: a full queue, or code that is loaded or compiled.
		if !strings.Contains(e.Name, "Command Buffer") && !strings.Contains(e.Name, "Loading") && !strings.Contains(e.Name, "Compiler") {
			f.pauses = append(f.pauses, record.Interval{Start: e.Ts.Duration, End: e.Ts.Duration + e.Dur.Duration})
		}
	}
}

func (f *file) addOp(e *event, kind record.OpKind) {
	a := &e.Args
	if !a.Correlation.known || e.Ts.Duration+e.Dur.Duration == 0 { // it isn't Kineto's, or CUPTI lost its times
		return
	}
	f.ops = append(f.ops, op{
		call: call{f.span(e), a.Correlation.value}, kind: kind, bytes: a.Bytes.value, grid: a.Grid, block: a.Block,
		card: max(cmp.Or(a.Device, a.InDevice, e.Pid.number()).id(), 0), stream: max(cmp.Or(a.Stream, e.Tid.number()).id(), 0),
		registers: max(a.Registers.id(), 0), shared: max(a.Shared.id(), 0),
	})
}

func (f *file) span(e *event) span {
	if len(e.Name) > maxName {
		e.Name = strings.ToValidUTF8(strings.Clone(e.Name[:maxName]), "") + "…"
	}
	name, ok := f.nameIDs[e.Name]
	if !ok {
		name = int32(len(f.names))
		f.nameIDs[e.Name], f.names = name, append(f.names, e.Name)
	}
	thread, ok := f.threads[[2]label{e.Pid, e.Tid}]
	if !ok {
		thread = int32(len(f.threads) + 1)
		f.threads[[2]label{e.Pid, e.Tid}] = thread
	}
	return span{e.Ts.Duration, e.Ts.Duration + e.Dur.Duration, name, thread}
}

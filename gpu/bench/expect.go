package bench

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/check"
)

// Expect has Tune check each candidate: once it has run, the buffer out must hold the slice
// want, within a tolerance as for check.Close. Give it once for each output.
//
// What out holds when Tune is called is put back before each check and at the end, so a
// kernel may work in place. A right answer that was there already passes no candidate.
func Expect(out, want any, tolerance float64) Option {
	b, ok := out.(buffer)
	w := reflect.ValueOf(want)
	switch {
	case !ok || b.Len() == 0:
		fail("Expect", "the output must be a *gpu.Buffer with elements, not %T", out)
	case w.Kind() != reflect.Slice:
		fail("Expect", "the reference must be a slice, not %T; Download a buffer first", want)
	case w.Len() != b.Len():
		fail("Expect", "the output has %d elements and the reference %d; they must have the same length", b.Len(), w.Len())
	case !(tolerance >= 0):
		fail("Expect", "the tolerance must be 0 or more, not %v", tolerance)
	}
	return func(c *config) { c.expected = append(c.expected, expectation{b, w, tolerance}) }
}

type buffer interface {
	Len() int
	Upload(src any)
	DownloadTo(dst any)
}

type expectation struct {
	out       buffer
	want      reflect.Value
	tolerance float64
}

// A judge checks candidates' outputs.
//
// An output that starts as the right answer would pass a kernel that writes half of it, or none. So a
// candidate first starts from spoilt values. If that fails, it starts from the user's own, which one
// that works in place or leaves a border needs. Such a pass stands until any shows that they aren't needed.
type judge struct {
	outputs    []output
	overwrites bool // a candidate passed from spoilt values, or the user's own are right already
}

type output struct {
	expectation
	initial, spoilt, got reflect.Value
	passed               []byte // the last that did
}

type verdict struct {
	skipped      bool  // it gave the device no work
	wrong, doubt error // with doubt, it is wrong if the judge finds that the kernel overwrites
}

func bytesOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

func newJudge(expected []expectation) *judge {
	j := &judge{overwrites: true}
	for _, e := range expected {
		fresh := func() reflect.Value { return reflect.MakeSlice(e.want.Type(), e.want.Len(), e.want.Len()) }
		o := output{expectation: e, initial: fresh(), spoilt: fresh(), got: fresh()}
		gpu.Sync()
		e.out.DownloadTo(o.initial.Interface()) // which also checks the type
		spoilt, bools := bytesOf(o.spoilt), e.want.Type().Elem().Kind() == reflect.Bool
		for i, b := range bytesOf(e.want) {
			if spoilt[i] = ^b; bools {
				spoilt[i] &= 1
			}
		}
		if err := o.compare(e.want); err != nil {
			fail("Tune", "the reference cannot be checked against: %v", err)
		}
		j.overwrites, j.outputs = j.overwrites && o.compare(o.initial) == nil, append(j.outputs, o)
	}
	return j
}

// verdict calls run, which reports whether it gave the device work, once or twice.
func (j *judge) verdict(run func() bool) (v verdict) {
	from := func(start func(*output) reflect.Value) error {
		for i := range j.outputs {
			j.outputs[i].out.Upload(start(&j.outputs[i]).Interface())
		}
		gpu.Sync()
		if v.skipped = !run(); v.skipped {
			return nil
		}
		gpu.Sync()
		for i := range j.outputs {
			o := &j.outputs[i]
			o.out.DownloadTo(o.got.Interface())
			// Candidates mostly agree to the bit. Only check knows whether the simulator suspects a race.
			if !gpu.Current().Simulated() && bytes.Equal(bytesOf(o.got), o.passed) {
				continue
			} else if err := o.compare(o.got); err != nil {
				return err
			}
			o.passed = append(o.passed[:0], bytesOf(o.got)...)
		}
		return nil
	}
	if len(j.outputs) == 0 {
		return v
	}
	spoilt := from(func(o *output) reflect.Value { return o.spoilt })
	if spoilt == nil {
		j.overwrites = j.overwrites || !v.skipped
		return v
	}
	if v.wrong = from(func(o *output) reflect.Value { return o.initial }); v.wrong == nil {
		v.doubt = fmt.Errorf("it is right only if the output already was, so it leaves some unwritten. From other values, %w", spoilt)
	}
	return v
}

// compare checks values against the reference. Arrays, such as pixels, count as their elements.
func (o *output) compare(got reflect.Value) (err error) {
	defer func() {
		p := recover()
		if f, ok := p.(*check.Failure); ok {
			err = f
		} else if p != nil {
			panic(p)
		}
	}()
	if o.tolerance == 0 {
		check.Equal(got.Interface(), o.want.Interface())
	} else {
		check.Close(flat(got), flat(o.want), o.tolerance)
	}
	return nil
}

func flat(slice reflect.Value) any {
	elem, n := slice.Type().Elem(), slice.Len()
	for elem.Kind() == reflect.Array {
		elem, n = elem.Elem(), n*elem.Len()
	}
	return reflect.SliceAt(elem, slice.UnsafePointer(), n).Interface()
}

// restore gives the outputs their first values again, unless the device is lost.
func (j *judge) restore() {
	for _, o := range j.outputs {
		_ = gpu.Try(func() { o.out.Upload(o.initial.Interface()) })
	}
}

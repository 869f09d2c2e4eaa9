package gpu

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A buffer's text shows so many elements from each end, if each is small enough.
const (
	previewHead  = 6
	previewTail  = 4
	previewBytes = 256
)

// preview returns the end of a buffer's text: its first and last values, or why they are not shown.
func (v *view) preview() string {
	if v.n == 0 {
		return ""
	}
	head := min(v.n, previewHead)
	tail := min(v.n-head, previewTail)
	data, unset, whyNot := v.peek(head, tail)
	if whyNot != "" {
		return "; values not shown: " + whyNot
	}
	values := newSlice("String", v.elem.typ, head+tail)
	copy(bytesOf(values), data)
	words, note := make([]string, head+tail), ""
	for i := range words {
		if len(unset) > 0 && !slices.Contains(unset[i*v.elem.size:][:v.elem.size], false) {
			words[i], note = "?", " (? was never written)"
		} else {
			words[i] = spell(values.Index(i))
		}
	}
	if head+tail < v.n {
		words = slices.Insert(words, head, "…")
	}
	return ": [" + strings.Join(words, " ") + "]" + note
}

// peek reads the elements at the two ends, unless that would wait or disturb a measurement.
func (v *view) peek(head, tail int) (data []byte, unset []bool, whyNot string) {
	d, size := v.alloc.d, v.elem.size
	switch {
	case size > previewBytes:
		return nil, nil, "the elements are large; download them"
	case d.closed.Load() || d.fault.Load() != nil:
		return nil, nil, "the device is closed or has failed"
	case d.captures.Load() > 0:
		return nil, nil, "a graph is being captured"
	case d.measuring.Load() > 0:
		return nil, nil, "the device is being timed or traced"
	}
	err := driver.ErrBusy
	read := func(first, n int) {
		if n > 0 && err == nil {
			more, moreUnset, failure := d.drv.Peek(v.ptr()+driver.Ptr(first*size), n*size)
			data, unset, err = append(data, more...), append(unset, moreUnset...), failure
		}
	}
	if !d.callbacks.inside() {
		d.alone(func() {
			if !v.alloc.retired() {
				err = nil
				read(0, head)
				read(v.n-tail, tail)
			}
		})
	}
	if err == nil {
		return data, unset, ""
	}
	if !errors.Is(err, driver.ErrBusy) && !errors.Is(err, driver.ErrSampled) {
		d.keep(err)
	}
	return nil, nil, err.Error()
}

// spell is fmt's %+v, which would give the bits of a Half in a field that is not exported.
func spell(v reflect.Value) string {
	v = reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem()
	var parts []string
	switch _, hasText := v.Interface().(fmt.Stringer); {
	case hasText || isShort(v.Type()):
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			parts = append(parts, spell(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "_" {
				parts = append(parts, field.Name+":"+spell(value))
			}
		}
		return "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v.Interface())
}

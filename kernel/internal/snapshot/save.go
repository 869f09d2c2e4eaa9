package snapshot

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// The stream is a series of records, each prefixed by its length: the counts, then
// one for each variable, map and block. A block is the union of slices that
// overlap, and a slice is a place in a block. The bytes of a flat block follow its
// record, so that they can be read straight into place.

// span is memory that slices reach, up to their capacity.
type span struct {
	start unsafe.Pointer
	size  uintptr
	elem  reflect.Type // nil if the memory is flat
}

func (s span) end() uintptr { return uintptr(s.start) + s.size }

// survey finds the memory that values reach.
type survey struct {
	spans map[span]bool
	maps  map[unsafe.Pointer]reflect.Value
	size  uintptr // an upper bound, as spans may overlap
}

func newSurvey(variables []Variable) *survey {
	s := &survey{spans: map[span]bool{}, maps: map[unsafe.Pointer]reflect.Value{}}
	for _, v := range variables {
		s.visit(v.Value)
	}
	return s
}

func (s *survey) visit(v reflect.Value) {
	switch t := v.Type(); t.Kind() {
	case reflect.String:
		s.size += uintptr(v.Len())
	case reflect.Struct:
		for i := range v.NumField() {
			s.visit(field(addressable(v), i))
		}
	case reflect.Slice:
		sp := span{start: v.UnsafePointer(), size: uintptr(v.Cap()) * t.Elem().Size()}
		if !flat(t.Elem()) {
			sp.elem = t.Elem()
		}
		if sp.size == 0 || s.spans[sp] {
			return
		}
		s.spans[sp], s.size = true, s.size+sp.size
		if sp.elem != nil {
			for i, all := 0, v.Slice(0, v.Cap()); i < all.Len(); i++ {
				s.visit(all.Index(i))
			}
		}
	case reflect.Map:
		if _, seen := s.maps[v.UnsafePointer()]; seen || v.IsNil() {
			return
		}
		s.maps[v.UnsafePointer()] = v
		s.size += uintptr(v.Len()) * (t.Key().Size() + t.Elem().Size())
		for it := v.MapRange(); it.Next(); {
			s.visit(it.Key())
			s.visit(it.Value())
		}
	}
}

// blocks merges the spans that overlap.
func (s *survey) blocks() []span {
	var blocks []span
	byStart := func(a, b span) int { return cmp.Compare(uintptr(a.start), uintptr(b.start)) }
	for _, sp := range slices.SortedFunc(maps.Keys(s.spans), byStart) {
		if n := len(blocks) - 1; n >= 0 && uintptr(sp.start) < blocks[n].end() {
			blocks[n].size = max(blocks[n].end(), sp.end()) - uintptr(blocks[n].start)
		} else {
			blocks = append(blocks, sp)
		}
	}
	return blocks
}

// choose returns the variables that can be kept within limit.
func choose(variables []Variable, limit uintptr) []Variable {
	variables = slices.DeleteFunc(slices.Clone(variables), func(v Variable) bool { return shape(v.Value.Type()) == "" })
	measure := func(vs []Variable) uintptr {
		s := newSurvey(vs)
		for sp := range s.spans {
			s.size -= sp.size
		}
		for _, b := range s.blocks() {
			s.size += b.size
		}
		return s.size
	}
	if measure(variables) <= limit {
		return variables
	}
	sizes := map[string]uintptr{}
	for i, v := range variables {
		sizes[v.Name] = measure(variables[i : i+1])
	}
	slices.SortStableFunc(variables, func(a, b Variable) int { return cmp.Compare(sizes[a.Name], sizes[b.Name]) })
	return variables[:sort.Search(len(variables), func(n int) bool { return measure(variables[:n+1]) > limit })]
}

// Save writes the variables that can be kept. memory says what kind of memory
// an address is in.
func Save(w io.Writer, variables []Variable, memory func(unsafe.Pointer) Memory) error {
	return save(w, choose(variables, Limit), memory)
}

func save(w io.Writer, variables []Variable, memory func(unsafe.Pointer) Memory) error {
	s := newSurvey(variables)
	e := encoder{blocks: s.blocks(), maps: map[unsafe.Pointer]int{}}
	var maps []reflect.Value
	for p, m := range s.maps {
		e.maps[p], maps = len(maps), append(maps, m)
	}

	out := bufio.NewWriter(w) // it keeps its first error for Flush
	record := func(fill func()) {
		e.data = e.data[:0]
		fill()
		_, _ = out.Write(binary.AppendUvarint(nil, uint64(len(e.data))))
		_, _ = out.Write(e.data)
	}
	record(func() { e.numbers(len(variables), len(maps), len(e.blocks)) })
	for _, v := range variables {
		record(func() {
			e.text(v.Name)
			e.text(shape(v.Value.Type()))
			e.value(v.Value)
		})
	}
	for _, m := range maps {
		record(func() {
			e.numbers(m.Len())
			for it := m.MapRange(); it.Next(); {
				e.value(it.Key())
				e.value(it.Value())
			}
		})
	}
	for _, b := range e.blocks {
		if b.elem == nil {
			record(func() { e.numbers(int(b.size), int(memory(b.start))+1, int(uintptr(b.start)%alignment)) })
			_, _ = out.Write(unsafe.Slice((*byte)(b.start), b.size))
			continue
		}
		record(func() {
			e.numbers(int(b.size), 0)
			for offset := uintptr(0); offset < b.size; offset += b.elem.Size() {
				e.value(at(b.elem, unsafe.Add(b.start, offset)))
			}
		})
	}
	return out.Flush()
}

// alignment is the most that any element needs. A block keeps its offset from it.
const alignment = 16

type encoder struct {
	data   []byte
	blocks []span
	maps   map[unsafe.Pointer]int
}

func (e *encoder) numbers(ns ...int) {
	for _, n := range ns {
		e.data = binary.AppendUvarint(e.data, uint64(n))
	}
}

func (e *encoder) text(s string) {
	e.numbers(len(s))
	e.data = append(e.data, s...)
}

// How a slice or a map starts: as one of these, or as its index plus firstIndex.
const (
	isNil = iota
	isEmpty
	firstIndex
)

func (e *encoder) value(v reflect.Value) {
	switch t := v.Type(); {
	case flat(t):
		e.data = append(e.data, bytesOf(addressable(v))...)
	case t.Kind() == reflect.String:
		e.text(v.String())
	case t.Kind() == reflect.Struct:
		v = addressable(v)
		for i := range v.NumField() {
			e.value(field(v, i))
		}
	case v.IsNil():
		e.numbers(isNil)
	case t.Kind() == reflect.Map:
		index, surveyed := e.maps[v.UnsafePointer()]
		if !surveyed {
			panic("snapshot: a map changed while it was being saved")
		}
		e.numbers(firstIndex + index)
	case v.Cap() == 0 || t.Elem().Size() == 0:
		e.numbers(isEmpty, v.Len(), v.Cap())
	default:
		start := uintptr(v.UnsafePointer())
		i := sort.Search(len(e.blocks), func(i int) bool { return e.blocks[i].end() > start })
		if i == len(e.blocks) || start < uintptr(e.blocks[i].start) || start+uintptr(v.Cap())*t.Elem().Size() > e.blocks[i].end() {
			panic("snapshot: a slice changed while it was being saved")
		}
		e.numbers(firstIndex+i, v.Len(), v.Cap(), int(start-uintptr(e.blocks[i].start)))
	}
}

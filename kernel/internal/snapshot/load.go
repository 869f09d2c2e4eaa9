package snapshot

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"
	"unsafe"
)

// Load reads what Save wrote. typeOf gives a variable's type in the new worker;
// a variable whose type is unknown or laid out otherwise is left out. allocate
// returns pinned or mapped memory, or nil, which leaves out what was in it.
func Load(r io.Reader, typeOf func(name string) (reflect.Type, bool), allocate func(Memory, int) []byte) (variables []Variable, err error) {
	defer func() {
		if r := recover(); r != nil {
			variables, err = nil, fmt.Errorf("the saved values are cut short or damaged: %v", r)
		}
	}()
	in := bufio.NewReader(r)
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, nil
	}
	counts := readRecord(in)
	records := make([]*cursor, counts.count())
	l := loader{maps: make([]shared, counts.count()), blocks: make([]shared, counts.count())}
	for i := range records {
		records[i] = readRecord(in)
	}
	for i := range l.maps {
		l.maps[i].record = readRecord(in)
	}
	for i := range l.blocks {
		l.blocks[i] = readBlock(in, allocate)
	}
	for _, c := range records {
		name, saved := c.text(), c.text()
		if t, ok := typeOf(name); ok && shape(t) == saved {
			if v := reflect.New(t).Elem(); l.value(c, v) {
				variables = append(variables, Variable{name, v})
			}
		}
	}
	return variables, nil
}

type loader struct{ maps, blocks []shared }

// shared is a map or a block. One with a record is built when first needed,
// since only a variable's type says what is in it.
type shared struct {
	record *cursor
	built  reflect.Value
	start  unsafe.Pointer
	size   int
	failed bool
}

func readBlock(in *bufio.Reader, allocate func(Memory, int) []byte) shared {
	c := readRecord(in)
	size, kind := c.count(), c.count()
	if kind == 0 {
		return shared{record: c, size: size}
	}
	skew := c.count() % alignment
	var memory []byte
	if Memory(kind-1) == Pageable {
		words := make([]complex128, (skew+size)/alignment+1)
		memory = unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), skew+size)
	} else if memory = allocate(Memory(kind-1), skew+size); memory == nil {
		must(in.Discard(size))
		return shared{failed: true}
	}
	must(io.ReadFull(in, memory[skew:]))
	return shared{start: unsafe.Pointer(&memory[skew]), size: size}
}

// value fills v, and reports whether all that it refers to could be rebuilt.
func (l *loader) value(c *cursor, v reflect.Value) bool {
	switch t := v.Type(); {
	case flat(t):
		copy(bytesOf(v), c.take(int(t.Size())))
	case t.Kind() == reflect.String:
		v.SetString(c.text())
	case t.Kind() == reflect.Struct:
		ok := true
		for i := range v.NumField() {
			ok = l.value(c, field(v, i)) && ok
		}
		return ok
	case t.Kind() == reflect.Map:
		return l.mapValue(c, v)
	default:
		return l.slice(c, v)
	}
	return true
}

func (l *loader) mapValue(c *cursor, v reflect.Value) bool {
	index := c.count()
	if index == isNil {
		return true
	}
	m, t := &l.maps[index-firstIndex], v.Type()
	if !m.built.IsValid() {
		m.built = reflect.MakeMap(t)
		for range m.record.count() {
			key, elem := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			l.value(m.record, key) // a key holds no slice or map
			m.failed = !l.value(m.record, elem) || m.failed
			m.built.SetMapIndex(key, elem)
		}
	}
	if m.failed || !m.built.CanConvert(t) {
		return false
	}
	v.Set(m.built.Convert(t))
	return true
}

func (l *loader) slice(c *cursor, v reflect.Value) bool {
	index := c.count()
	if index == isNil {
		return true
	}
	t, length, capacity := v.Type(), c.number(), c.number()
	if index == isEmpty {
		if t.Elem().Size() != 0 {
			capacity = 0
		}
		v.Set(reflect.MakeSlice(t, length, capacity))
		return true
	}
	b, offset, size := &l.blocks[index-firstIndex], c.count(), int(t.Elem().Size())
	if b.record != nil && !b.built.IsValid() {
		b.built = reflect.MakeSlice(t, b.size/size, b.size/size)
		b.start = b.built.UnsafePointer()
		for i := range b.built.Len() {
			b.failed = !l.value(b.record, b.built.Index(i)) || b.failed
		}
	}
	sameKind := b.record == nil && flat(t.Elem()) || b.record != nil && b.built.Type().Elem() == t.Elem() && offset%size == 0
	if b.failed || !sameKind || offset > b.size || capacity > (b.size-offset)/size {
		return false
	}
	v.Set(reflect.SliceAt(t.Elem(), unsafe.Add(b.start, offset), capacity).Slice(0, length).Convert(t))
	return true
}

// cursor reads a record. It panics at a damaged one, and Load recovers.
type cursor struct{ data []byte }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readRecord(in *bufio.Reader) *cursor {
	size := must(binary.ReadUvarint(in))
	if size > 2*Limit {
		panic("a record is too long")
	}
	c := &cursor{make([]byte, size)}
	must(io.ReadFull(in, c.data))
	return c
}

func (c *cursor) take(n int) []byte {
	taken := c.data[:n:len(c.data)]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) number() int {
	n, size := binary.Uvarint(c.data)
	if size <= 0 || int(n) < 0 {
		panic("a number is malformed")
	}
	c.take(size)
	return int(n)
}

func (c *cursor) count() int {
	n := c.number()
	if n > Limit {
		panic("a size is past the limit")
	}
	return n
}

func (c *cursor) text() string { return string(c.take(c.count())) }

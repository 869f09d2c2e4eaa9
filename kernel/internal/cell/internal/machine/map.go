package machine

import (
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// Map is a map type. It is the real one, not a layout: the compiler and reflect
// may hash the same key differently.
type Map struct {
	typ            reflect.Type
	word           unsafe.Pointer
	keyWord, value unsafe.Pointer
}

// NewMap returns the steps' view of a map type.
func NewMap(t reflect.Type) *Map {
	return &Map{t, rtype.Word(t), rtype.Word(t.Key()), rtype.Word(t.Elem())}
}

func (m *Map) in(f *Frame, x Reg) reflect.Value    { return rtype.At(m.word, f.reg[x]) }
func (m *Map) key(f *Frame, key Reg) reflect.Value { return rtype.At(m.keyWord, f.reg[key]) }

// Make is the built-in make. Size may be None.
func (m *Map) Make(dst, size Reg) Step {
	return func(f *Frame) { m.in(f, dst).Set(reflect.MakeMapWithSize(m.typ, max(f.intOr(size, 0), 0))) }
}

// Lookup is dst, ok = x[key]. Ok may be None.
func (m *Map) Lookup(dst, ok, x, key Reg) Step {
	return func(f *Frame) {
		found := m.in(f, x).MapIndex(m.key(f, key))
		if found.IsValid() {
			rtype.At(m.value, f.reg[dst]).Set(found)
		} else {
			rtype.Clear(m.value, f.reg[dst], 1)
		}
		if ok != None {
			*at[bool](f, ok) = found.IsValid()
		}
	}
}

// Update is x[key] = value.
func (m *Map) Update(x, key, value Reg) Step {
	return func(f *Frame) { m.in(f, x).SetMapIndex(m.key(f, key), rtype.At(m.value, f.reg[value])) }
}

// Delete is the built-in delete.
func (m *Map) Delete(x, key Reg) Step {
	return func(f *Frame) { m.in(f, x).SetMapIndex(m.key(f, key), reflect.Value{}) }
}

// Clear is the built-in clear.
func (m *Map) Clear(x Reg) Step {
	return func(f *Frame) { m.in(f, x).Clear() }
}

// Len is the built-in len.
func (m *Map) Len(dst, x Reg) Step {
	return func(f *Frame) { *at[int](f, dst) = m.in(f, x).Len() }
}

// Range starts a range over the map in x. The cursor is a pointer register.
func (m *Map) Range(cursor, x Reg) Step {
	return func(f *Frame) {
		held := *at[unsafe.Pointer](f, x)
		*at[*reflect.MapIter](f, cursor) = rtype.At(m.word, unsafe.Pointer(&held)).MapRange()
	}
}

// Next advances a range. Key and value may be None.
func (m *Map) Next(ok, key, value, cursor Reg) Step {
	return func(f *Frame) {
		it := *at[*reflect.MapIter](f, cursor)
		more := it.Next()
		*at[bool](f, ok) = more
		if more && key != None {
			m.key(f, key).SetIterKey(it)
		}
		if more && value != None {
			rtype.At(m.value, f.reg[value]).SetIterValue(it)
		}
	}
}

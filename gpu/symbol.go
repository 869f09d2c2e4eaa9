package gpu

import (
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Symbol is a __constant__ or __device__ variable, or a part of one. Copies take it
// like a buffer, where CUDA has cudaMemcpyToSymbol and cudaMemcpyFromSymbol. An
// array counts as its elements in a row, and any other variable as one element.
type Symbol struct{ v view }

func (s *Symbol) memory() *view { return (*view)(unsafe.Pointer(s)) }

func newSymbol(d *Device, l *loaded, s driver.Symbol) *Symbol {
	t := &s.Type
	for t.Kind == signature.Array && t.Elem != nil {
		t = t.Elem
	}
	b := &block{d: d, id: lastAllocation.Add(1), ptr: s.Ptr, size: int64(s.Type.Size), elem: cElement(t), module: l, constant: s.Type.Const}
	return &Symbol{view{alloc: &allocation{block: b}, elem: b.elem, n: s.Type.Size / max(t.Size, 1)}}
}

// Symbol returns one of the module's variables on the current device.
func (m *Module) Symbol(name string) *Symbol {
	symbols := m.loadOn(Current(), "").symbols
	s := symbols[signature.Canonical(name)]
	if s == nil {
		panic(newError("Symbol "+name, driver.NotFound, "the source has no __constant__ or __device__ variable of that name; %s", offer(slices.Sorted(maps.Keys(symbols)))))
	}
	return s
}

// Len returns the number of elements.
func (s *Symbol) Len() int { return s.memory().len() }

// Slice returns the elements from lo up to hi.
func (s *Symbol) Slice(lo, hi int) *Symbol { return &Symbol{s.memory().slice(lo, hi)} }

func (s *Symbol) String() string {
	if s == nil || s.v.alloc == nil {
		return "nil symbol"
	}
	return fmt.Sprintf("device variable of %d %s on %s", s.v.n, s.v.elem.name, s.v.alloc.d.name)
}

package gpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// A parameter is a place in a kernel's argument block: one of its parameters, or a pointer inside one.
type parameter struct {
	*signature.Type
	index    int
	name     string
	offset   int
	inGo     string       // how a Go kernel declares it
	layout   *element     // of the type, or of what it points to
	pointers []*parameter // the pointer members of a struct
	// accepted is the last Go type found to match layout, so that a loop checks it once.
	accepted atomic.Pointer[element]

	// Of a pointer:
	writes     bool
	length     int // for a Go kernel's slice, the offset of its length
	alignMask  uint64
	bufferType atomic.Pointer[byte] // the type word of the last buffer that it took
}

func newParameter(t *signature.Type, index int, name string, offset int) *parameter {
	p := &parameter{Type: t, index: index, name: name, offset: offset, layout: &element{}}
	if t.Kind == signature.Pointer {
		if p.writes = true; t.Elem != nil {
			p.layout, p.writes, p.alignMask = cElement(t.Elem), !t.Elem.Const, uint64(max(t.Elem.Align, 1)-1)
		}
		return p
	}
	p.layout = cElement(t)
	for _, r := range p.layout.runs {
		if r.kind == signature.Pointer {
			p.pointers = append(p.pointers, newParameter(r.pointer, index, "in "+name, offset+r.offset))
		}
	}
	return p
}

func (p *parameter) String() string { return cmp.Or(p.inGo, strings.TrimSpace(p.Name+" "+p.name)) }

func (c *call) refuse(p *parameter, format string, args ...any) {
	c.invalid("argument %d (%v) %s", p.index+1, p, fmt.Sprintf(format, args...))
}

// hide returns *arg without letting the compiler see where it came from, so that
// callers keep their arguments on the stack and a launch allocates nothing. The
// result, and pointers into it, must never be stored in the heap or given to fmt.
func hide(arg *any) any {
	address := uintptr(unsafe.Pointer(arg))
	return **(**any)(unsafe.Pointer(&address))
}

func (c *call) setArguments(l *driver.Launch, f *function, args []any) {
	if len(args) != len(f.params) {
		c.invalid("it takes %d arguments, not %d: %s", len(f.params), len(args), f.prototype())
	}
	for i, p := range f.params {
		switch arg := hide(&args[i]); p.Kind {
		case signature.Pointer:
			c.setPointer(l, p, arg)
		case signature.Int, signature.Uint, signature.Char:
			putBits(l.Args[p.offset:], p.Size, c.integer(p, reflect.ValueOf(arg)))
		case signature.Float:
			putBits(l.Args[p.offset:], p.Size, c.float(p, reflect.ValueOf(arg)))
		case signature.Bool:
			v := reflect.ValueOf(arg)
			if v.Kind() != reflect.Bool {
				c.refuse(p, "is %s; pass true or false", describe(v))
			}
			if l.Args[p.offset] = 0; v.Bool() {
				l.Args[p.offset] = 1
			}
		default:
			if v := reflect.ValueOf(arg); p.Size == 2 && p.layout.short() != nil && !isBits(v) {
				putBits(l.Args[p.offset:], p.Size, c.float(p, v))
			} else {
				c.setStruct(l, p, arg)
			}
		}
	}
}

// isBits reports whether the argument for a 16-bit float gives its bits, and not its value.
func isBits(v reflect.Value) bool {
	k := v.Kind()
	return k == reflect.Uint16 || k == reflect.Array || k == reflect.Struct && !isShort(v.Type())
}

func putBits(to []byte, size int, bits uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], bits)
	copy(to[:size], b[:])
}

func describe(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "nil"
	case v.Type().Implements(reflect.TypeFor[deviceMemory]()):
		return "a buffer"
	}
	return withArticle(v.Type().String())
}

func (c *call) integer(p *parameter, v reflect.Value) uint64 {
	var bits uint64
	var negative bool
	switch {
	case v.CanInt():
		bits, negative = uint64(v.Int()), v.Int() < 0
	case v.CanUint():
		bits = v.Uint()
	case v.CanFloat():
		f := v.Float()
		if f != math.Trunc(f) || math.Abs(f) > 1<<53 {
			c.refuse(p, "is %v, which is not a whole number that the parameter can hold; check the order of the arguments, or round it", f)
		}
		bits, negative = uint64(int64(f)), f < 0
	default:
		c.refuse(p, "is %s; pass an integer", describe(v))
	}
	hi := uint64(math.MaxUint64) >> (64 - 8*p.Size)
	lo := -int64(hi>>1) - 1
	switch p.Kind {
	case signature.Int:
		hi >>= 1
	case signature.Uint:
		lo = 0
	}
	if negative && int64(bits) < lo {
		c.refuse(p, "is %d, outside the parameter's range of %d to %d; use a wider or signed type in the kernel", int64(bits), lo, hi)
	}
	if !negative && bits > hi {
		c.refuse(p, "is %d, outside the parameter's range of %d to %d; use a wider type in the kernel", bits, lo, hi)
	}
	return bits
}

func (c *call) float(p *parameter, v reflect.Value) uint64 {
	var f float64
	exact := true
	switch {
	case v.CanFloat():
		f = v.Float()
	case v.CanInt():
		f = float64(v.Int())
		exact = f < 1<<63 && int64(f) == v.Int()
	case v.CanUint():
		f = float64(v.Uint())
		exact = f < 1<<64 && uint64(f) == v.Uint()
	case v.IsValid() && isShort(v.Type()):
		f = shortValue(v.Type(), uint16(v.Field(0).Uint()))
	default:
		c.refuse(p, "is %s; pass a number", describe(v))
	}
	bits, held, name, wider := math.Float64bits(f), f, "float", "double"
	switch p.Size {
	case 4:
		bits, held = uint64(math.Float32bits(float32(f))), float64(float32(f))
	case 2:
		short := shortBits(p.layout.short(), f)
		bits, held, name, wider = uint64(short), shortValue(p.layout.short(), short), p.Name, "float"
	}
	if overflows(f, held) || held == 0 && f != 0 {
		c.refuse(p, "is %v, outside the range of a %s; use %s in the kernel", f, name, wider)
	}
	if !exact || (v.CanInt() || v.CanUint()) && held != f {
		c.refuse(p, "is an integer near %.0f that the parameter cannot hold exactly; convert it with float64() to round it", f)
	}
	return bits
}

func (c *call) setPointer(l *driver.Launch, p *parameter, arg any) {
	if m, ok := arg.(deviceMemory); ok {
		c.setBuffer(l, p, m.memory())
		// A struct that embeds a buffer has its methods, but is not a view.
		if typ, data := words(arg); data == unsafe.Pointer(m.memory()) && reflect.TypeOf(arg).Kind() == reflect.Pointer {
			p.bufferType.Store((*byte)(typ))
		}
		return
	}
	v := reflect.ValueOf(arg)
	if !v.IsValid() {
		return
	}
	c.refusePointers(p)
	if v.Kind() != reflect.Slice {
		c.refuse(p, "is %s; pass a *gpu.Buffer, or a slice from gpu.Mapped", describe(v))
	}
	if elem := elementOf(v.Type().Elem()); elem.flaw != "" || elem.hasPointers() {
		c.refuse(p, "is a %v, whose elements the device cannot hold; pass a *gpu.Buffer of numbers%s", v.Type(), flattening(v.Type().Elem()))
	}
	host := bytesOf(v)
	r := c.claimPinned(host)
	switch {
	case r == nil:
		c.refuse(p, "is a pageable %v, which the device cannot reach; pass gpu.Upload of it, or make it with gpu.Mapped", v.Type())
	case !r.mapped:
		c.refuse(p, "is a pinned %v that is not mapped; copy it to a buffer, or make it with gpu.Mapped", v.Type())
	case r.d != c.d:
		c.refuse(p, "is mapped on %s, but the stream is on %s: %s", r.d.name, c.d.name, c.apart(object{"mapped slice", r.site, r.count}, r.d))
	}
	c.setAddress(l, p, elementOf(v.Type().Elem()), r.ptr+driver.Ptr(v.Pointer()-r.base), int64(len(host)))
	if c.observed() {
		c.use(hostUse(host, r, p.writes)) // mapped memory is in the heap
	}
}

// refusePointers refuses a parameter that points to further pointers, since no buffer holds those.
func (c *call) refusePointers(p *parameter) {
	switch {
	case !p.layout.hasPointers():
	case p.layout.scalar():
		c.refuse(p, "points to pointers, which a buffer cannot hold; %s", flatten)
	default:
		c.refuse(p, "points to a type with pointers in it, which a buffer cannot hold; take the struct by value, with a *gpu.Buffer for each pointer, or store indices in their place")
	}
}

func (c *call) setBuffer(l *driver.Launch, p *parameter, v *view) {
	if problem := c.claim(v); problem != "" {
		c.refuse(p, "%s", problem)
	}
	c.setAddress(l, p, v.elem, v.ptr(), v.bytes())
	if v.cut.splits(v.elem, p.layout) {
		v.cut.tell(v.elem, p.layout)
	}
	if c.observed() {
		c.use(v.use(p.writes))
	}
}

func (c *call) setAddress(l *driver.Launch, p *parameter, elem *element, ptr driver.Ptr, bytes int64) {
	if p.accepted.Load() != elem {
		switch why := mismatch(elem, p.layout); {
		case why == "" || fills(elem, p.layout):
			p.accepted.Store(elem)
		case p.layout.hasPointers():
			c.refusePointers(p)
		case p.layout.short() != nil:
			c.refuse(p, "holds %s, whose layout differs; make it hold %v, as from gpu.Convert[%[2]v](xs), or change the kernel's parameter", elem.name, p.layout.short())
		case p.layout.scalar():
			c.refuse(p, "holds %s; make it hold %v, or change the kernel's parameter", elem.name, p.layout.runs[0])
		default:
			c.refuse(p, "holds %s, whose layout differs: %s", elem.name, why)
		}
	}
	if uint64(ptr)&p.alignMask != 0 {
		c.refuse(p, "starts at an address that is not a multiple of %d, as %s requires; slice it at a multiple of %d bytes", p.Elem.Align, p.Elem.Name, p.Elem.Align)
	}
	if p.length != 0 {
		putBits(l.Args[p.length:], 8, uint64(bytes)/uint64(elem.size))
	} else if p.inGo != "" && bytes == 0 {
		c.refuse(p, "is empty; pass at least one element, or nil")
	}
	putBits(l.Args[p.offset:], 8, uint64(ptr))
	if ptr != 0 {
		l.Buffers = append(l.Buffers, driver.Extent{Param: p.index, Ptr: ptr, Bytes: bytes})
	}
}

func (c *call) setStruct(l *driver.Launch, p *parameter, arg any) {
	v := reflect.ValueOf(arg)
	if k := v.Kind(); k != reflect.Struct && k != reflect.Array && !v.CanComplex() && (p.Kind != signature.Opaque || !v.CanUint()) {
		if p.Kind == signature.Opaque {
			c.refuse(p, "is %s; pass a struct of the same %d bytes by value, or an unsigned integer with its bits", describe(v), p.Size)
		}
		c.refuse(p, "is %s; pass a struct with the same fields, by value", describe(v))
	}
	elem := elementOf(v.Type())
	if p.accepted.Load() != elem {
		if elem.flaw != "" {
			c.refuse(p, "is a %s, which holds a %s; the device takes only numbers, bools, arrays and buffers", elem.name, elem.flaw)
		}
		if why := mismatch(elem, p.layout); why != "" {
			c.refuse(p, "is a %s, whose layout differs: %s", elem.name, why)
		}
		p.accepted.Store(elem)
	}
	// An interface holds the address of its value, unless the value is a lone pointer.
	data := unsafe.Pointer(&(*[2]unsafe.Pointer)(unsafe.Pointer(&arg))[1])
	if elem.size != 8 || len(p.pointers) == 0 {
		data = *(*unsafe.Pointer)(data)
	}
	copy(l.Args[p.offset:], unsafe.Slice((*byte)(data), elem.size))
	for _, member := range p.pointers {
		if buffer := *(**view)(unsafe.Add(data, member.offset-p.offset)); buffer != nil {
			c.setBuffer(l, member, buffer)
		}
	}
}

package gpu

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// An element is the layout of a Go or C++ type, in a form in which the two can be compared.
type element struct {
	name   string
	typ    reflect.Type // nil for a C++ type
	size   int
	runs   []run
	opaque bool   // a C++ type whose members are unknown
	vector bool   // a C++ array, or a type such as float4, which a buffer of its scalars may stand for
	flaw   string // why the device can't hold the Go type at all
}

// A run is a row of adjacent scalars of one kind.
type run struct {
	offset, size, count int
	kind                signature.Kind
	pointer             *signature.Type // the C++ type, for a Pointer
	// short is Half or BFloat16: for a Float that is one, or an Opaque that is made of them.
	short reflect.Type
}

func (e *element) add(r run) {
	if n := len(e.runs); n > 0 && r.kind != signature.Pointer && r.kind != signature.Opaque {
		if last := &e.runs[n-1]; last.kind == r.kind && last.size == r.size && last.short == r.short && last.offset+last.size*last.count == r.offset {
			last.count += r.count
			return
		}
	}
	e.runs = append(e.runs, r)
}

// addArray adds count copies of item.
func (e *element) addArray(offset int, item *element, count int) {
	if len(item.runs) == 1 && item.runs[0].size*item.runs[0].count == item.size && item.runs[0].kind != signature.Pointer && count > 0 {
		r := item.runs[0]
		r.offset, r.count = offset, r.count*count
		e.add(r)
		return
	}
	for i := 0; i < count && len(item.runs) > 0; i++ {
		for _, r := range item.runs {
			r.offset += offset + i*item.size
			e.add(r)
		}
	}
}

var goElements sync.Map // by reflect.Type

func elementOf(t reflect.Type) *element {
	if e, ok := goElements.Load(t); ok {
		return e.(*element)
	}
	e := &element{name: t.String(), typ: t, size: int(t.Size())}
	scalar := func(kind signature.Kind, count int) { e.add(run{size: e.size / count, count: count, kind: kind}) }
	switch k := t.Kind(); {
	case isShort(t):
		e.add(run{size: e.size, count: 1, kind: signature.Float, short: t})
	case k == reflect.Bool:
		scalar(signature.Bool, 1)
	case reflect.Int <= k && k <= reflect.Int64:
		scalar(signature.Int, 1)
	case reflect.Uint <= k && k <= reflect.Uintptr:
		scalar(signature.Uint, 1)
	case k == reflect.Float32 || k == reflect.Float64:
		scalar(signature.Float, 1)
	case k == reflect.Complex64 || k == reflect.Complex128:
		scalar(signature.Float, 2)
	case k == reflect.Array:
		item := elementOf(t.Elem())
		e.flaw = item.flaw
		e.addArray(0, item, t.Len())
	case k == reflect.Struct:
		for f := range t.Fields() {
			field := elementOf(f.Type)
			if e.flaw == "" {
				e.flaw = field.flaw
			}
			if f.Name != "_" {
				e.addArray(int(f.Offset), field, 1)
			}
		}
	case k == reflect.Pointer && t.Implements(reflect.TypeFor[deviceMemory]()):
		scalar(signature.Pointer, 1)
	default:
		e.flaw = t.String()
	}
	stored, _ := goElements.LoadOrStore(t, e)
	return stored.(*element)
}

func (e *element) hasPointers() bool {
	return slices.ContainsFunc(e.runs, func(r run) bool { return r.kind == signature.Pointer })
}

// storable returns the layout of a type that device or pinned memory can hold.
func storable(op string, t reflect.Type) *element {
	e := elementOf(t)
	switch {
	case e.flaw != "" || e.hasPointers():
		panic(invalid(op, "the device cannot hold a %s, which refers to other memory; use numbers, bools, and arrays or structs of them%s", e.name, flattening(t)))
	case e.size == 0:
		panic(invalid(op, "a %s has no size", e.name))
	}
	return e
}

// flatten is the way round a pointer in device memory, which nothing could keep valid.
const flatten = "put the rows end to end in one buffer, take that as a plain pointer, and index it by row*width+col"

// flattening adds advice for a type of element that is itself a row.
func flattening(t reflect.Type) string {
	if t.Kind() == reflect.Slice || t.Implements(reflect.TypeFor[deviceMemory]()) {
		return ". For a table, " + flatten
	}
	return ""
}

// shortName matches CUDA's 16-bit floats and their pairs, whose members are hidden.
var shortName = regexp.MustCompile(`^(__half|__nv_bfloat16)2?(_raw)?$`)

var shortTypes = map[string]reflect.Type{"__half": halfType, "__nv_bfloat16": bfloatType}

var vectorName = regexp.MustCompile(`^(u?(char|short|int|long|longlong)|float|double)[1-4](_16a|_32a)?$`)

func cElement(t *signature.Type) *element {
	e := &element{name: t.Name, size: t.Size, vector: t.Kind == signature.Array || vectorName.MatchString(t.Name)}
	if m := shortName.FindStringSubmatch(t.Name); m != nil && t.Size > 0 {
		e.opaque = true
		e.add(run{size: t.Size, count: 1, kind: signature.Opaque, short: shortTypes[m[1]]})
		return e
	}
	switch t.Kind {
	case signature.Array:
		if t.Elem != nil && t.Elem.Size > 0 {
			item := cElement(t.Elem)
			e.opaque = item.opaque
			e.addArray(0, item, t.Size/t.Elem.Size)
		}
	case signature.Struct:
		for i := range t.Fields {
			field := cElement(&t.Fields[i].Type)
			e.opaque = e.opaque || field.opaque
			e.addArray(t.Fields[i].Offset, field, 1)
		}
	default:
		e.opaque = t.Kind == signature.Opaque || t.Kind == signature.Void
		e.add(run{size: t.Size, count: 1, kind: t.Kind, pointer: t})
	}
	return e
}

// A cursor steps through an element's scalars.
type cursor struct {
	runs []run
	done int // scalars of runs[0] already passed
}

func (c *cursor) at() int { return c.runs[0].offset + c.done*c.runs[0].size }

func (c *cursor) skip(n int) {
	if c.done += n; c.done >= c.runs[0].count {
		c.runs, c.done = c.runs[1:], 0
	}
}

// mismatch says how the layout of have differs from that of want, or returns "".
// Where either is opaque, any numbers will do, but for 16-bit floats of the other format.
func mismatch(have, want *element) string {
	if have == want || want.size == 0 {
		return ""
	}
	h, w := cursor{runs: have.runs}, cursor{runs: want.runs}
	differ := func() string {
		return fmt.Sprintf("it has %s at byte %d, where %s has %s at byte %d", h.runs[0], h.at(), want.name, w.runs[0], w.at())
	}
	for len(h.runs) > 0 && len(w.runs) > 0 {
		a, b := &h, &w
		if a.runs[0].kind == signature.Opaque {
			a, b = b, a
		}
		if unknown := b.runs[0]; unknown.kind == signature.Opaque {
			for len(a.runs) > 0 && a.at() < unknown.offset+unknown.size*unknown.count {
				if a.runs[0].kind == signature.Pointer {
					return "a buffer stands where the members of the C++ type are unknown"
				}
				if !unknown.admits(a.runs[0]) {
					return differ()
				}
				a.skip(1)
			}
			b.skip(unknown.count)
			continue
		}
		if h.at() != w.at() || !h.runs[0].sameScalar(w.runs[0]) {
			return differ()
		}
		n := min(h.runs[0].count-h.done, w.runs[0].count-w.done)
		h.skip(n)
		w.skip(n)
	}
	switch {
	case have.size != want.size:
		return fmt.Sprintf("it takes %d bytes, and %s takes %d", have.size, want.name, want.size)
	case len(h.runs) > 0:
		return fmt.Sprintf("it has %s at byte %d, where %s has padding", h.runs[0], h.at(), want.name)
	case len(w.runs) > 0:
		return fmt.Sprintf("it has padding at byte %d, where %s has %s", w.at(), want.name, w.runs[0])
	}
	return ""
}

func (r run) sameScalar(o run) bool {
	isByte := func(k signature.Kind) bool { return k == signature.Int || k == signature.Uint }
	return r.size == o.size && r.short == o.short && (r.kind == o.kind || r.kind == signature.Char && isByte(o.kind) || o.kind == signature.Char && isByte(r.kind))
}

// admits reports whether an opaque run may hold o's scalars. Other numbers stand for the bits of 16-bit floats.
func (r run) admits(o run) bool {
	return r.short == nil || o.short == nil || r.short == o.short
}

// String returns the Go type of the run's scalars.
func (r run) String() string {
	if r.short != nil {
		return r.short.String()
	}
	bits := strconv.Itoa(8 * r.size)
	switch r.kind {
	case signature.Bool:
		return "bool"
	case signature.Int:
		return "int" + bits
	case signature.Uint, signature.Char:
		return "uint" + bits
	case signature.Float:
		return "float" + bits
	case signature.Pointer:
		return "*gpu.Buffer"
	}
	return "[" + strconv.Itoa(r.size) + "]byte"
}

// scalar reports whether the element is one number or bool.
func (e *element) scalar() bool { return len(e.runs) == 1 && e.runs[0].size == e.size && !e.opaque }

// short returns Half or BFloat16 if the element is one such float or one pair of them, or nil.
func (e *element) short() reflect.Type {
	if len(e.runs) != 1 || e.runs[0].size != e.size {
		return nil
	}
	return e.runs[0].short
}

// fills reports whether a row of have's scalars makes up the vector type want.
func fills(have, want *element) bool {
	if want.short() != nil {
		return have.size == 2 && !slices.ContainsFunc(have.runs, func(r run) bool { return !want.runs[0].admits(r) })
	}
	return want.vector && have.scalar() && len(want.runs) == 1 && have.runs[0].sameScalar(want.runs[0])
}

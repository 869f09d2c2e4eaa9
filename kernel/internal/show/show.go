// Package show gives the plain text of a value that a cell displays.
//
// Small values read as with fmt's %+v, except that pointers are followed. Long
// slices, maps and strings are shortened and say how long they are, so the text and
// the time to make it stay small whatever the value.
package show

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

const (
	maxElements    = 100 // a longer slice or map is shortened
	headElements   = 10  // and shows this many from its start
	tailElements   = 5   // and, if a slice, from its end
	maxDepth       = 12
	maxInnerString = 1000     // bytes of a string inside another value
	maxText        = 64 << 10 // bytes of a string on its own, and roughly of any text
)

const gpuPath = "github.com/gpunb/gpunb/gpu"

// Text returns the text of a cell's result: its values, apart by spaces.
func Text(values ...any) string {
	p := printer{open: map[visit]bool{}}
	for i, v := range values {
		if i > 0 {
			p.WriteByte(' ')
		}
		if held, ok := v.(reflect.Value); ok && held.IsValid() {
			p.value(held, 0)
		} else {
			p.value(reflect.ValueOf(v), 0)
		}
	}
	return p.String()
}

type printer struct {
	strings.Builder
	open map[visit]bool // what is being printed, to notice cycles
}

type visit struct {
	address uintptr
	length  int
	typ     reflect.Type
}

func (p *printer) value(v reflect.Value, depth int) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() {
		p.WriteString("<nil>")
		return
	}
	if text, ok := ownText(v); ok {
		p.text(text, depth)
		return
	}
	switch v.Kind() {
	case reflect.String:
		p.text(v.String(), depth)
	case reflect.Func:
		if v.IsNil() {
			p.WriteString("<nil>")
		} else {
			p.WriteString(v.Type().String())
		}
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Array, reflect.Struct:
		p.composite(v, depth)
	default:
		fmt.Fprint(p, v)
	}
}

// ownText returns the text that a value's own methods give it.
func ownText(v reflect.Value) (text string, ok bool) {
	if t := v.Type(); !v.CanInterface() && t.PkgPath() == gpuPath && (t.Name() == "Half" || t.Name() == "BFloat16") {
		// A Half or BFloat16 in a field that is not exported would show its bits.
		bits := uint16(v.Field(0).Uint())
		v = reflect.NewAt(t, unsafe.Pointer(&bits)).Elem()
	}
	if !v.CanInterface() || v.Type().NumMethod() == 0 {
		return "", false
	}
	defer func() {
		r := recover()
		if err, isError := r.(error); isError && errors.Is(err, interrupt.Err) {
			panic(r)
		}
		if r != nil {
			text, ok = fmt.Sprintf("<panic in a method of %s: %v>", v.Type(), r), true
			if v.Kind() == reflect.Pointer && v.IsNil() {
				text = "<nil>"
			}
		}
	}()
	switch x := v.Interface().(type) {
	case fmt.Formatter:
		return fmt.Sprint(x), true
	case error:
		return x.Error(), true
	case fmt.Stringer:
		return x.String(), true
	}
	return "", false
}

func (p *printer) text(s string, depth int) {
	limit := maxText
	if depth > 0 {
		limit = maxInnerString
	}
	if len(s) <= limit {
		p.WriteString(s)
		return
	}
	cut := limit
	for cut > limit-utf8.UTFMax && !utf8.RuneStart(s[cut]) {
		cut--
	}
	fmt.Fprintf(p, "%s… (%d bytes)", s[:cut], len(s))
}

func (p *printer) composite(v reflect.Value, depth int) {
	if v.Kind() == reflect.Pointer && v.IsNil() {
		p.WriteString("<nil>")
		return
	}
	if depth > maxDepth {
		p.WriteString("…")
		return
	}
	if v.Kind() != reflect.Array && v.Kind() != reflect.Struct {
		here := visit{address: v.Pointer(), typ: v.Type()}
		if v.Kind() == reflect.Slice {
			here.length = v.Len()
		}
		if p.open[here] {
			p.WriteString("<cycle>")
			return
		}
		p.open[here] = true
		defer delete(p.open, here)
	}
	switch v.Kind() {
	case reflect.Pointer:
		p.WriteByte('&')
		p.value(v.Elem(), depth+1)
	case reflect.Struct:
		p.list("{", v.NumField(), "}", func(i int) { p.field(v, i, depth+1) })
	case reflect.Map:
		p.mapping(v, depth+1)
	default:
		p.sequence(v, depth+1)
	}
}

// list writes n items between brackets, or as many as fit in the text.
func (p *printer) list(open string, n int, closing string, item func(i int)) {
	p.WriteString(open)
	for i := range n {
		if i > 0 {
			p.WriteByte(' ')
		}
		if p.Len() > maxText {
			p.WriteString("…")
			break
		}
		item(i)
	}
	p.WriteString(closing)
}

func (p *printer) field(v reflect.Value, i, depth int) {
	field := v.Type().Field(i)
	p.WriteString(field.Name + ":")
	// A package's private pointers lead into its workings, which other goroutines
	// may be changing. A cell's own lead to the rest of its data.
	if f := v.Field(i); !field.IsExported() && field.PkgPath != "main" && f.Kind() == reflect.Pointer && !f.IsNil() {
		fmt.Fprintf(p, "%#x", f.Pointer())
	} else {
		p.value(f, depth)
	}
}

func (p *printer) sequence(v reflect.Value, depth int) {
	n := v.Len()
	if n <= maxElements {
		p.list("[", n, "]", func(i int) { p.value(v.Index(i), depth) })
		return
	}
	const shown = headElements + 1 + tailElements
	p.list("[", shown, "] (len "+strconv.Itoa(n)+")", func(i int) {
		switch {
		case i < headElements:
			p.value(v.Index(i), depth)
		case i == headElements:
			p.WriteString("…")
		default:
			p.value(v.Index(n-shown+i), depth)
		}
	})
}

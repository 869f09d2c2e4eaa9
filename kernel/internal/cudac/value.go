package cudac

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"
)

// A value is an expression in C. Once it is settled it has exactly its type, unless it is a small constant.
type value struct {
	text    string
	binding int            // how tightly its outermost operator binds
	known   constant.Value // if it is a constant
	pointee string         // if it is the address of this
	// wrapped is set while the value is the unsigned result of wrapping arithmetic. It is the type to convert that to.
	wrapped string
}

// The precedences of C++.
const (
	logicalOr = iota
	logicalAnd
	bitOr
	bitXor
	bitAnd
	equality
	relation
	shifting
	sum
	product
	prefix
	postfix
)

func primary(format string, args ...any) value {
	return value{text: fmt.Sprintf(format, args...), binding: postfix}
}

func (v value) settled() value {
	if v.wrapped != "" {
		return cast(v.wrapped, v.text)
	}
	return v
}

// cast converts a number.
func cast(spelt, text string) value {
	if spelt == "int16" {
		spelt = "go::toInt16"
	}
	return primary("%s(%s)", spelt, text)
}

func (v value) String() string { return v.settled().text }

// within returns the text as it is, for an operator of some precedence.
func (v value) within(binding int) string {
	if v.binding < binding {
		return "(" + v.text + ")"
	}
	return v.text
}

func (v value) then(suffix string) value { return primary("%s%s", v.settled().within(postfix), suffix) }

func infix(x value, op string, binding int, y value) value {
	left := binding
	if binding < sum && binding > logicalAnd { // few readers know the order of these
		left = sum
	}
	return value{text: x.within(left) + " " + op + " " + y.within(max(binding+1, left)), binding: binding}
}

func prefixed(op string, x value) value { return value{text: op + x.within(postfix), binding: prefix} }

func address(x value) value { return value{text: "&" + x.text, binding: prefix, pointee: x.text} }

func dereference(p value) value {
	if p.pointee != "" {
		return primary("%s", p.pointee)
	}
	return primary("go::at(%v)", p)
}

func list(values []value) string { return strings.Join(each(values, value.String), ", ") }

// exact gives a constant its type, for a template to deduce.
func (f *function) exact(v value, t types.Type) value {
	if v.known != nil && is(t, types.IsInteger) {
		return primary("%s(%s)", f.spell(t), v.text)
	}
	return v.settled()
}

func (f *function) constant(c constant.Value, t types.Type) value {
	spelt, text := f.spell(t), c.String()
	switch {
	case is(t, types.IsComplex):
		part := types.Typ[types.Float64]
		if spelt == "complex64" {
			part = types.Typ[types.Float32]
		}
		text = fmt.Sprintf("%s{%v, %v}", spelt, f.constant(constant.Real(c), part), f.constant(constant.Imag(c), part))
	case is(t, types.IsFloat):
		x, _ := constant.Float64Val(constant.ToFloat(c))
		bits, suffix := 64, ""
		if single, _ := constant.Float32Val(constant.ToFloat(c)); spelt == "float32" {
			x, bits, suffix = float64(single), 32, "f"
		}
		if text = strconv.FormatFloat(x+0, 'g', -1, bits); !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		text += suffix
	case is(t, types.IsInteger):
		c = constant.ToInt(c)
		n, fits := constant.Int64Val(c)
		switch text = c.ExactString(); {
		case fits && n >= -math.MaxInt32 && n <= math.MaxInt32:
		case fits && (n == math.MinInt64 || spelt == "int32"):
			text = fmt.Sprintf("%s(%d - 1LL)", spelt, n+1)
		default:
			text += map[string]string{"int64": "LL", "uint64": "ULL", "uint32": "U"}[spelt]
		}
	}
	v := value{text: text, binding: postfix, known: c}
	if text[0] == '-' {
		v.binding = prefix
	}
	return v
}

// quote returns a string literal. It has no brace, since those steer the layout.
func quote(s string) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		if c == '\n' {
			b.WriteString(`\n`)
		} else if c < ' ' || c > '~' || strings.IndexByte(`"\?{}`, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

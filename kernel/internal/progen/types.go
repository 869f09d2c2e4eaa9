package progen

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	signed kind = iota
	unsigned
	float
	complexNumber
	text
	boolean
	structure
	array
	slice // never empty
	table // a map, never nil
	pointer
	closure // a func(int) elem that changes nothing
	measurer
	anything
)

type typ struct {
	name      string
	kind      kind
	elem, key *typ
	fields    []field
	// measures says that it has the method Measure, or with byPointer that its pointer has.
	measures, byPointer bool
	isBox, isParameter  bool
}

type field struct {
	name string
	typ  *typ
}

var (
	intType    = &typ{name: "int", kind: signed}
	stringType = &typ{name: "string", kind: text}
	boolType   = &typ{name: "bool", kind: boolean}
	floatType  = &typ{name: "float64", kind: float}
	otherTypes = []*typ{
		{name: "int8", kind: signed}, {name: "int16", kind: signed}, {name: "int32", kind: signed}, {name: "int64", kind: signed},
		{name: "uint", kind: unsigned}, {name: "uint8", kind: unsigned}, {name: "uint16", kind: unsigned},
		{name: "uint32", kind: unsigned}, {name: "uint64", kind: unsigned},
		{name: "float32", kind: float}, {name: "complex128", kind: complexNumber},
	}
)

func (t *typ) isInteger() bool { return t.kind <= unsigned }
func (t *typ) isReal() bool    { return t.kind <= float }
func (t *typ) isBasic() bool   { return t.kind <= boolean }
func (t *typ) isOrdered() bool { return t.isReal() || t.kind == text }

// isValue reports whether copies share nothing, which also makes the type comparable.
func (t *typ) isValue() bool {
	return t.isBasic() || t.kind == array && t.elem.isValue() ||
		t.kind == structure && !slices.ContainsFunc(t.fields, func(f field) bool { return !f.typ.isValue() })
}

// isPrintable reports whether printing it shows no address.
func (t *typ) isPrintable() bool { return t.kind <= table }

func (t *typ) isMeasurer() bool {
	return t.measures && !t.byPointer || t.kind == pointer && t.elem.measures
}

func (g *generator) typeWhere(test func(*typ) bool) *typ {
	return one(g, slices.DeleteFunc(slices.Clone(g.types), func(t *typ) bool { return !test(t) }))
}

func (g *generator) add(t *typ) *typ {
	if i := slices.IndexFunc(g.types, func(old *typ) bool { return old.name == t.name }); i >= 0 {
		return g.types[i]
	}
	g.types = append(g.types, t)
	return t
}

func (g *generator) declareTypes(composites int) {
	g.types = []*typ{intType, stringType, boolType, floatType}
	others, count := otherTypes, 2
	if g.kernel {
		g.types, others, count = []*typ{intType, boolType, floatType}, kernelTypes, 4
	}
	for range count {
		g.add(one(g, others))
	}
	g.declareNamed(g.typeWhere((*typ).isBasic), false)
	for range composites {
		switch t := g.composite(); {
		case t.kind <= table && !t.isBox && g.IntN(2) == 0:
			g.declareNamed(t, t.kind == structure && g.IntN(2) == 0)
		default:
			g.add(t)
		}
	}
	if !g.kernel {
		g.add(&typ{name: "Measurer", kind: measurer})
		g.add(&typ{name: "any", kind: anything})
	}
}

// part returns a type for an element or a field.
func (g *generator) part() *typ {
	return g.typeWhere(func(t *typ) bool { return t.isPrintable() || g.kernel && t.kind == pointer })
}

func (g *generator) composite() *typ {
	elem, choice := g.part(), g.IntN(9)
	if g.kernel && (choice == 3 || choice == 5 && !elem.isValue()) { // no map, and no closure whose result needs a heap
		choice = 0
	}
	switch choice {
	case 0:
		return &typ{name: "[3]" + elem.name, kind: array, elem: elem}
	case 1, 2:
		return &typ{name: "[]" + elem.name, kind: slice, elem: elem}
	case 3:
		key := g.typeWhere(func(t *typ) bool { return t.isInteger() || t.kind == text })
		return &typ{name: "map[" + key.name + "]" + elem.name, kind: table, key: key, elem: elem}
	case 4:
		return &typ{name: "*" + elem.name, kind: pointer, elem: elem}
	case 5:
		return &typ{name: "func(int) " + elem.name, kind: closure, elem: elem}
	case 6:
		if key := g.typeWhere((*typ).isValue); g.IntN(2) == 0 {
			return &typ{name: "Pair[" + key.name + ", " + elem.name + "]", kind: structure, fields: []field{{"Key", key}, {"Value", elem}}}
		}
		return &typ{name: "Box[" + elem.name + "]", kind: structure, fields: []field{{"Item", elem}, {"uses", intType}}, measures: true, isBox: true}
	}
	t := &typ{kind: structure}
	var parts []string
	if inner := g.typeWhere((*typ).isPrintable); strings.HasPrefix(inner.name, "T") {
		t.fields, parts = []field{{inner.name, inner}}, []string{inner.name}
		t.measures, t.byPointer = inner.measures, inner.byPointer
	}
	for range 1 + g.IntN(3) {
		f := field{g.name(g.word("x Y")), g.part()}
		t.fields, parts = append(t.fields, f), append(parts, f.name+" "+f.typ.name)
	}
	t.name = "struct{ " + strings.Join(parts, "; ") + " }"
	return t
}

func (g *generator) declareNamed(underlying *typ, byPointer bool) {
	t := new(*underlying)
	t.name = g.name("T")
	g.declare("type %s %s", t.name, underlying.name)
	g.add(t)
	self := variable{name: "r", typ: t}
	if !t.measures || g.IntN(2) == 0 {
		t.measures = false // it must not call itself
		receiver := self
		if byPointer {
			receiver.typ = g.add(&typ{name: "*" + t.name, kind: pointer, elem: t})
		}
		g.declare("func (r %s) Measure(n int) int { return %s }", receiver.typ.name,
			g.with(func() string { return g.expression(intType, 2) }, receiver, variable{name: "n", typ: intType}))
		t.measures, t.byPointer = true, byPointer
	}
	if !g.kernel && g.IntN(3) == 0 {
		g.quiet = true
		g.declare("func (r %s) String() string { return fmt.Sprint(\"<\", %s, \">\") }", t.name,
			g.with(func() string { return g.expression(intType, 1) }, self))
		g.quiet = false
	}
}

// literal returns a constant of a basic type.
func (g *generator) literal(t *typ) string {
	return fmt.Sprintf("%s(%s)", t.name, g.untyped(t))
}

func (g *generator) untyped(t *typ) string {
	switch t.kind {
	case signed:
		return g.word("0 1 2 3 -1 -7 100 127 -128 'a' 1e2")
	case unsigned:
		return g.word("0 1 2 3 7 100 128 255 0x0f")
	case float:
		return g.word("0 1 -1 0.1 2.5 -3.75 1e10 1e-7 16777217 (1.0/3)")
	case complexNumber:
		return g.word("0 1 2i (1.5-0.5i)")
	case text:
		return g.word(`"" "a" "go" "héé" "世界" "\xff" "abc"`)
	}
	return g.word("true false")
}

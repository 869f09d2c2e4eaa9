package progen

import (
	"fmt"
	"strings"
)

// expression returns an expression of exactly type t that is not constant, cannot
// panic, and changes no variable.
func (g *generator) expression(t *typ, depth int) string {
	if depth > 0 && (!g.kernel || t.kind != closure) {
		for range 4 {
			if e := g.compound(t, depth-1); e != "" {
				return e
			}
		}
	}
	if paths := g.paths(t, false); len(paths) > 0 && g.IntN(5) > 0 {
		return one(g, paths)
	}
	return g.fresh(t, 0)
}

// operand is an expression or, for a basic type, perhaps an untyped constant.
func (g *generator) operand(t *typ, depth int) string {
	if t.isBasic() && g.IntN(3) == 0 {
		return g.untyped(t)
	}
	return g.expression(t, depth)
}

// paths lists the variables of a type, and such parts of variables. Those that
// can be assigned to are addressable too.
func (g *generator) paths(want *typ, assignable bool) (paths []string) {
	// A kernel has no heap, so only the innermost block's own variables can take any reference.
	scope, direct := g.scope, g.kernel && assignable && !want.isValue()
	if direct {
		scope = scope[g.local:]
	}
	var walk func(path string, t *typ, depth int)
	walk = func(path string, t *typ, depth int) {
		if t == want {
			paths = append(paths, path)
		}
		if depth == 0 || direct && (t.kind == slice || t.kind == pointer) {
			return
		}
		switch t.kind {
		case structure:
			for _, f := range t.fields {
				walk(path+"."+f.name, f.typ, depth-1)
			}
		case array:
			walk(fmt.Sprintf("%s[%d]", path, g.IntN(3)), t.elem, depth-1)
		case slice:
			walk(fmt.Sprintf("%s[%s]", path, one(g, []string{"0", "len(" + path + ")-1"})), t.elem, depth-1)
		case pointer:
			walk("(*"+path+")", t.elem, depth-1)
		}
	}
	for _, v := range scope {
		if !assignable || !v.fixed {
			walk(v.name, v.typ, 2)
		}
	}
	return paths
}

func (g *generator) list(types []*typ, depth int) string {
	parts := make([]string, len(types))
	for i, t := range types {
		parts[i] = g.operand(t, depth)
	}
	return strings.Join(parts, ", ")
}

// fresh returns a new value.
func (g *generator) fresh(t *typ, depth int) string {
	switch t.kind {
	case structure:
		keyed, parts := g.IntN(2) == 0, []string{}
		for _, f := range t.fields {
			if !keyed {
				parts = append(parts, g.operand(f.typ, depth))
			} else if !f.typ.isValue() || g.IntN(4) > 0 {
				parts = append(parts, f.name+": "+g.operand(f.typ, depth))
			}
		}
		return fmt.Sprintf("(%s{%s})", t.name, strings.Join(parts, ", "))
	case array, slice:
		if t.elem.isValue() && g.IntN(3) == 0 {
			return fmt.Sprintf("(%s{%d: %s})", t.name, g.IntN(3), g.operand(t.elem, depth))
		}
		return fmt.Sprintf("(%s{%s})", t.name, g.list([]*typ{t.elem, t.elem, t.elem}, depth))
	case table:
		return fmt.Sprintf("(%s{%s: %s})", t.name, g.untyped(t.key), g.operand(t.elem, depth))
	case pointer:
		return fmt.Sprintf("new(%s)", g.expression(t.elem, depth))
	case closure:
		n := variable{name: g.name("n"), typ: intType}
		// It calls no other closure, which might by then be itself.
		outer := g.scope
		defer func() { g.scope = outer }()
		g.scope = []variable{n}
		for _, v := range outer {
			if v.typ.kind != closure {
				g.scope = append(g.scope, v)
			}
		}
		return fmt.Sprintf("func(%s int) %s { return %s }", n.name, t.elem.name, g.operand(t.elem, depth+1))
	case measurer:
		return fmt.Sprintf("Measurer(%s)", g.expression(g.typeWhere((*typ).isMeasurer), depth))
	case anything:
		return fmt.Sprintf("any(%s)", g.expression(g.typeWhere((*typ).isValue), depth))
	}
	if g.kernel && !g.quiet {
		return g.idiom(sections[t.kind]+" input", t, 0)
	}
	return fmt.Sprintf("pick(true, %s, %s)", g.literal(t), g.untyped(t))
}

// compound returns an expression with operands, or "" if the form that it drew does not fit.
func (g *generator) compound(t *typ, depth int) string {
	same := func() string { return g.expression(t, depth) }
	switch g.IntN(12) {
	case 0:
		if !g.quiet {
			return fmt.Sprintf("noted(%s%d, %s)", g.inKernel("log, "), g.IntN(100), same())
		}
	case 1:
		return fmt.Sprintf("pick(%s, %s, %s)", g.expression(boolType, depth), same(), g.operand(t, depth))
	case 2:
		for _, f := range g.functions {
			if len(f.results) == 1 && f.results[0] == t {
				return g.call(f, depth)
			}
		}
	case 3, 4:
		return g.partOf(one(g, g.types), t, depth)
	case 5:
		if !t.isBasic() {
			return g.fresh(t, depth)
		}
	default:
		return g.operation(t, depth)
	}
	return ""
}

// partOf returns a t that is taken from a value of another type, or "".
func (g *generator) partOf(from, t *typ, depth int) string {
	x := func() string { return g.expression(from, depth) }
	switch {
	case t == intType && (from.isMeasurer() || from.kind == measurer) && !g.quiet && len(g.functions) > 0:
		if n := g.operand(intType, depth); g.IntN(2) == 0 {
			return fmt.Sprintf("%s.Measure(%s)", x(), n)
		}
		return fmt.Sprintf("(%s).Measure(%s, 2)", from.name, x())
	case t == intType && (from.kind == slice || from.kind == table || from.kind == text):
		return fmt.Sprintf("len(%s)", x())
	case from.isBox && from.fields[0].typ == t:
		return x() + ".Get()"
	case from.kind == structure:
		if f := one(g, from.fields); f.typ == t {
			return x() + "." + f.name
		}
	case from.kind == slice && from.elem.isPrintable() && t.name == "[]string":
		return fmt.Sprintf("mapped(%s, func(%s) string { return %s })", x(), from.elem.name, g.operand(stringType, depth))
	case from.elem != t:
	case from.kind == array:
		return fmt.Sprintf("%s[place(%s, 3)]", x(), g.expression(g.typeWhere((*typ).isInteger), depth))
	case from.kind == slice && t.isReal():
		return fmt.Sprintf("total(%s...)", x())
	case from.kind == table && t.isValue():
		return fmt.Sprintf("%s[%s]", x(), g.operand(from.key, depth))
	case from.kind == closure:
		return fmt.Sprintf("%s(%s)", x(), g.operand(intType, depth))
	}
	return ""
}

func (g *generator) operation(t *typ, depth int) string {
	x := func() string { return g.expression(t, depth) }
	y := func() string { return g.operand(t, depth) }
	switch choice := g.IntN(8); {
	case g.kernel && sections[t.kind] != "" && (t.kind == slice || t.kind == complexNumber || g.IntN(3) == 0):
		return g.idiom(sections[t.kind], t, depth)
	case t.kind == boolean:
		return fmt.Sprintf("%s(%s)", t.name, g.condition(t, depth))
	case t.isOrdered() && choice == 0:
		return fmt.Sprintf("%s(%s, %s)", g.word("min max"), x(), y())
	case t.isReal() && choice <= 2:
		from := g.typeWhere((*typ).isReal)
		if t.isInteger() && from.kind == float && (!g.kernel || g.IntN(2) == 0) {
			return fmt.Sprintf("%s(small(%s))", t.name, g.expression(from, depth))
		}
		return fmt.Sprintf("%s(%s)", t.name, g.expression(from, depth))
	case t.isInteger() && choice == 3:
		return fmt.Sprintf("(%s %s (%s | 1))", x(), g.word("/ %"), x())
	case t.isInteger() && choice == 4:
		return fmt.Sprintf("(%s %s (%s & 71))", x(), g.word("<< >>"), g.expression(g.typeWhere((*typ).isInteger), depth))
	case t.isInteger() && choice == 5:
		return fmt.Sprintf("(%s%s)", g.word("- ^ +"), x())
	case t.isInteger():
		return fmt.Sprintf("(%s %s %s)", x(), g.word("+ - * & | ^ &^"), y())
	case t.kind == float && choice == 3:
		return fmt.Sprintf("%s(%s / %s)", t.name, x(), x())
	case t.kind == float && choice == 4:
		return "(-" + x() + ")"
	case t.kind == float: // the conversion forbids a fused multiply-add
		return fmt.Sprintf("%s(%s %s %s)", t.name, x(), g.word("+ - *"), y())
	case t.kind == complexNumber && choice < 4:
		return fmt.Sprintf("%s(complex(%s, imag(%s)))", t.name, g.expression(floatType, depth), x())
	case t.kind == complexNumber:
		return fmt.Sprintf("(%s %s %s)", x(), g.word("+ -"), y())
	case t.kind == text && choice < 3:
		return fmt.Sprintf("%s(%s(%s))", t.name, g.word("[]byte []rune"), x())
	case t.kind == text && choice == 3:
		return fmt.Sprintf("%s(rune(%s))", t.name, g.expression(intType, depth))
	case t.kind == text:
		return fmt.Sprintf("clip(%s + %s)", x(), y())
	case t.kind == slice && choice < 4:
		return fmt.Sprintf("append(%s[:1:1], %s)", x(), g.list([]*typ{t.elem, t.elem}[:1+g.IntN(2)], depth))
	case t.kind == slice:
		return fmt.Sprintf("%s(%s)", g.word("slices.Clone slices.Clip"), x())
	case t.kind == table:
		return fmt.Sprintf("maps.Clone(%s)", x())
	}
	return ""
}

func (g *generator) condition(t *typ, depth int) string {
	switch g.IntN(5) {
	case 0:
		return "!" + g.expression(t, depth)
	case 1:
		return fmt.Sprintf("%s %s %s", g.expression(t, depth), g.word("&& ||"), g.expression(t, depth))
	case 2:
		of := g.typeWhere(func(t *typ) bool { return t.isValue() || t.kind == anything })
		return fmt.Sprintf("%s %s %s", g.expression(of, depth), g.word("== !="), g.operand(of, depth))
	}
	of := g.typeWhere((*typ).isOrdered)
	return fmt.Sprintf("%s %s %s", g.expression(of, depth), g.word("< <= > >="), g.operand(of, depth))
}

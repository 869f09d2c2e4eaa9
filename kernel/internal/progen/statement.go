package progen

import (
	"fmt"
	"strings"
)

func (g *generator) statements(depth int) string {
	parts := make([]string, 1+g.IntN(3))
	for i := range parts {
		parts[i] = g.statement(depth)
	}
	return strings.Join(parts, "\n")
}

func (g *generator) block(depth int, variables ...variable) string {
	return "{\n" + g.with(func() string { return used(variables) + g.statements(depth) }, variables...) + "\n}"
}

func used(variables []variable) (uses string) {
	for _, v := range variables {
		uses += "_ = " + v.name + "\n"
	}
	return uses
}

func (g *generator) statement(depth int) string {
	for {
		s := ""
		if depth > 0 && g.IntN(2) == 0 {
			s = g.control(depth - 1)
		} else {
			s = g.simple()
		}
		if s != "" {
			return s
		}
	}
}

func (g *generator) define(t *typ, depth int) string {
	v := variable{name: g.name("v"), typ: t}
	s := fmt.Sprintf("%s := %s", v.name, g.expression(t, depth))
	if choice := g.IntN(6); choice == 0 && t.isValue() {
		s = fmt.Sprintf("var %s %s", v.name, t.name)
	} else if choice == 1 {
		s = fmt.Sprintf("var %s %s = %s", v.name, t.name, g.operand(t, depth))
	}
	return s + g.bring(v)
}

// bring puts variables in scope, and returns the statements that use them.
func (g *generator) bring(variables ...variable) string {
	for _, v := range variables {
		v.fixed = g.kernel && v.typ.kind == closure
		g.scope = append(g.scope, v)
	}
	return "\n" + strings.TrimSuffix(used(variables), "\n")
}

func (g *generator) show(v variable) string {
	if g.kernel {
		return g.keep(v.name, v.typ)
	}
	switch v.typ.kind {
	case pointer:
		return fmt.Sprintf("fmt.Println(*%s)", v.name)
	case closure:
		return fmt.Sprintf("fmt.Println(%s(2))", v.name)
	case measurer:
		return fmt.Sprintf("fmt.Printf(\"%%T %%d\\n\", %s, %[1]s.Measure(1))", v.name)
	}
	return fmt.Sprintf("fmt.Printf(\"%s\\n\", %s)", one(g, []string{"%v", "%+v", "%#v", "%T %[1]v"}), v.name)
}

// simple returns a statement without blocks, or "".
func (g *generator) simple() string {
	t := one(g, g.types)
	targets := g.paths(t, true)
	switch choice := g.IntN(14); {
	case choice < 2:
		return g.define(t, 2)
	case choice < 4 && len(g.scope) > 0:
		return g.show(one(g, g.scope))
	case choice == 4:
		return g.results2()
	case choice == 5:
		return g.leave()
	case g.kernel && !t.isValue() && g.IntN(2) == 0:
		return g.repoint(t)
	case len(targets) == 0:
		return ""
	case choice == 6:
		a, b := one(g, targets), one(g, targets)
		return fmt.Sprintf("%s, %s = %s, %s", a, b, b, one(g, []string{a, g.operand(t, 1)}))
	case choice == 7 && t.isPrintable():
		v := variable{name: g.name("v"), typ: g.add(&typ{name: "*" + t.name, kind: pointer, elem: t})}
		return fmt.Sprintf("%s := &%s", v.name, one(g, targets)) + g.bring(v)
	case choice < 11:
		return g.update(one(g, targets), t)
	}
	return fmt.Sprintf("%s = %s", one(g, targets), g.operand(t, 3))
}

func (g *generator) update(target string, t *typ) string {
	switch {
	case t.isReal() && g.IntN(3) == 0:
		return target + g.word("++ --")
	case t.isInteger():
		return fmt.Sprintf("%s %s %s", target, g.word("+= -= *= |= &= ^= &^="), g.operand(t, 2))
	case t.isReal():
		return fmt.Sprintf("%s %s %s", target, g.word("+= -="), g.operand(t, 2))
	case g.kernel && t.kind == slice:
		return ""
	case t.isBox:
		return fmt.Sprintf("%s.Put(%s)", target, g.operand(t.fields[0].typ, 1))
	case t.kind == slice && t.elem.isOrdered() && t.elem.kind != float && g.IntN(2) == 0:
		return fmt.Sprintf("slices.%s(%s)", g.word("Sort Reverse"), target)
	case t.kind == slice:
		return fmt.Sprintf("copy(%s[%d:], %s)", target, g.IntN(2), g.expression(t, 1))
	case t.kind == table && g.IntN(4) == 0:
		return fmt.Sprintf("delete(%s, %s)", target, g.operand(t.key, 1))
	case t.kind == table && t.elem.isInteger():
		return fmt.Sprintf("%s[%s] += %s", target, g.operand(t.key, 1), g.operand(t.elem, 1))
	case t.kind == table:
		return fmt.Sprintf("%s[%s] = %s", target, g.operand(t.key, 1), g.operand(t.elem, 1))
	case t.measures:
		v := variable{name: g.name("v"), typ: g.add(&typ{name: "func(int) int", kind: closure, elem: intType})}
		return fmt.Sprintf("%s := %s.Measure", v.name, target) + g.bring(v)
	}
	return ""
}

// results2 returns a definition of two variables from one expression, or "".
func (g *generator) results2() string {
	a, b := variable{name: g.name("v")}, variable{name: g.name("v"), typ: boolType}
	var source string
	switch t := one(g, g.types); {
	case t.kind == table && t.elem.isValue():
		a.typ, source = t.elem, fmt.Sprintf("%s[%s]", g.expression(t, 1), g.operand(t.key, 1))
	case t.kind == anything:
		a.typ = g.typeWhere((*typ).isValue)
		source = fmt.Sprintf("%s.(%s)", g.expression(t, 1), a.typ.name)
	case len(g.functions) > 0:
		f := one(g, g.functions)
		if len(f.results) != 2 {
			return ""
		}
		a.typ, b.typ, source = f.results[0], f.results[1], g.call(f, 1)
	default:
		return ""
	}
	return fmt.Sprintf("%s, %s := %s", a.name, b.name, source) + g.bring(a, b)
}

func (g *generator) returning() string { return "return " + g.list(g.results, 2) }

func (g *generator) leave() string {
	jump := ""
	if len(g.loops) > 0 {
		jump = g.word("break continue") + " " + one(g, append([]string{""}, g.loops...))
	}
	if g.canReturn && (jump == "" || g.IntN(3) == 0) {
		jump = g.returning()
	}
	if jump == "" {
		return ""
	}
	return fmt.Sprintf("if %s { %s }", g.expression(boolType, 1), jump)
}

func (g *generator) deferred() string {
	if g.kernel {
		return ""
	}
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("defer fmt.Println(%s)\n", g.expression(g.typeWhere((*typ).isValue), 1))
	case 1:
		return fmt.Sprintf("defer func() %s()\n", g.body(nil, func() string { return g.block(0) }))
	}
	return ""
}

package progen

import (
	"fmt"
	"strings"
)

// control returns a statement that holds others.
func (g *generator) control(depth int) string {
	inner := func() string { return g.body(nil, func() string { return g.deferred() + g.statements(depth) }) }
	choice := g.IntN(11)
	if g.kernel && (choice == 6 || choice >= 8) { // in place of what a device cannot do
		return g.kernelStatement(depth)
	}
	switch choice {
	case 0:
		return fmt.Sprintf("if %s %s", g.expression(boolType, 2), g.block(depth))
	case 1:
		v := variable{name: g.name("v"), typ: g.typeWhere((*typ).isValue)}
		return fmt.Sprintf("if %s := %s; %s %s else %s", v.name, g.expression(v.typ, 1),
			g.with(func() string { return g.expression(boolType, 1) }, v), g.block(depth, v), g.block(depth, v))
	case 2, 3, 4:
		return g.loop(depth)
	case 5:
		return g.valueSwitch(depth)
	case 6:
		return g.typeSwitch(depth)
	case 7:
		return fmt.Sprintf("func() {\n%s\n}()", inner())
	case 8:
		return fmt.Sprintf("func() {\ndefer func() { fmt.Println(recover()) }()\n%s%s\n}()", g.deferred(), g.risk())
	case 9:
		t, c := g.typeWhere((*typ).isValue), g.name("c")
		return fmt.Sprintf("{\n%s := make(chan %s)\ngo func(x %[2]s) { func() {\n%s\n}(); %[1]s <- x }(%[4]s)\nselect { case x, ok := <-%[1]s: fmt.Println(x, ok); case <-chan int(nil): }\n}",
			c, t.name, inner(), g.operand(t, 1))
	}
	// Each turn of a loop has its own variable, for a closure to keep.
	i, list := variable{name: g.name("i"), typ: intType, fixed: true}, g.name("c")
	return fmt.Sprintf("{\nvar %s []func()\nfor %s := 0; %[2]s < 2; %[2]s++ { %[1]s = append(%[1]s, func() %[3]s) }\nfor _, f := range %[1]s { f() }\n}",
		list, i.name, g.body(nil, func() string { return g.block(depth, i) }))
}

func (g *generator) loop(depth int) string {
	i, v := variable{name: g.name("i"), typ: intType, fixed: true}, variable{name: g.name("v")}
	var header string
	switch t := one(g, g.types); {
	case t.kind == slice || t.kind == array:
		v.typ, header = t.elem, fmt.Sprintf("%s, %s := range %s", i.name, v.name, g.expression(t, 1))
	case t.kind == text:
		v.typ, header = g.add(otherTypes[2]), fmt.Sprintf("%s, %s := range %s", i.name, v.name, g.word(`"aé" "\xffz" ""`))
	case t.kind == table:
		i.typ, header = t.key, fmt.Sprintf("_, %s := range slices.Sorted(maps.Keys(%s))", i.name, g.expression(t, 1))
	case t.isInteger() && !t.isParameter && g.IntN(2) == 0:
		i.typ, header = t, fmt.Sprintf("%s := range %s & 3", i.name, g.expression(t, 1))
	case t.isInteger():
		i.typ, header = t, fmt.Sprintf("%s := %s(3); %[1]s > 0; %[1]s--", i.name, t.name)
	case g.kernel:
		v.typ, header = floatType, fmt.Sprintf("%s, %s := range upTo(log, %s & 3)", i.name, v.name, g.expression(intType, 0))
	default:
		v.typ, header = stringType, fmt.Sprintf("%s, %s := range upTo(%d)", i.name, v.name, g.IntN(4))
	}
	variables := []variable{i}
	if v.typ != nil {
		variables = append(variables, v)
	}
	label, outer := g.name("L"), g.loops
	defer func() { g.loops = outer }()
	g.loops = append(outer[:len(outer):len(outer)], label)
	body := g.block(depth, variables...)
	if !strings.Contains(body, label) {
		return fmt.Sprintf("for %s %s", header, body)
	}
	return fmt.Sprintf("%s:\nfor %s %s", label, header, body)
}

func (g *generator) valueSwitch(depth int) string {
	t, tag := boolType, ""
	if g.IntN(2) == 0 {
		t = g.typeWhere((*typ).isValue)
		tag = g.expression(t, 1)
	}
	s, cases, otherwise := "switch "+tag+" {\n", 2+g.IntN(2), g.IntN(4)
	for i := range cases {
		label := "case " + g.expression(t, 1)
		if i == otherwise {
			label = "default"
		} else if g.IntN(3) == 0 {
			label += ", " + g.expression(t, 1)
		}
		if s += label + ":\n" + g.block(depth) + "\n"; i < cases-1 && g.IntN(4) == 0 {
			s += "fallthrough\n"
		}
	}
	return s + "}"
}

func (g *generator) typeSwitch(depth int) string {
	all, name := g.typeWhere(func(t *typ) bool { return t.kind == anything }), g.name("v")
	s, seen := fmt.Sprintf("switch %s := %s.(type) {\n", name, g.expression(all, 1)), map[*typ]bool{}
	for range 3 {
		if t := g.typeWhere(func(t *typ) bool { return t.isValue() || t.kind == measurer }); !seen[t] {
			seen[t] = true
			s += fmt.Sprintf("case %s:\n%s\n", t.name, g.block(depth, variable{name: name, typ: t}))
		}
	}
	return s + fmt.Sprintf("case fmt.Stringer, nil:\nfmt.Println(%s)\ndefault:\nfmt.Printf(\"%%T\\n\", %[1]s)\n}", name)
}

// risk returns statements whose last may panic, in one way only.
func (g *generator) risk() string {
	t := one(g, g.types)
	s := fmt.Sprintf("x, n := %s, %s%%5\n_, _ = x, n\n", g.expression(t, 1), g.expression(intType, 1))
	switch {
	case t.isInteger():
		return s + g.word("fmt.Println(100/x) fmt.Println(x<<n) fmt.Println(len(make([]int,n)))")
	case t.kind == slice:
		return s + "x = slices.Clip(x)\n" + g.word("fmt.Println(x[n]) fmt.Println(x[n:]) fmt.Println(x[1:n]) fmt.Println(x[:1:n])")
	case t.kind == text:
		return s + g.word("fmt.Println(x[n]) fmt.Println(x[n:]) fmt.Println(x[:n])")
	case t.kind == array:
		return s + g.word("fmt.Println(x[n]) fmt.Println(x[n:]) fmt.Println(x[:n]) fmt.Println(x[:1:n])")
	case t.kind == table:
		return s + fmt.Sprintf("y := %s\nif n > 0 { x = nil }\nx[%s] = y", g.expression(t.elem, 0), g.untyped(t.key))
	case t.kind == pointer:
		return s + "if n > 0 { x = nil }\nfmt.Println(*x)"
	case t.kind == closure:
		return s + "if n > 0 { x = nil }\nfmt.Println(x(n))"
	case t.kind == anything:
		return s + fmt.Sprintf("fmt.Println(x.(%s))", g.typeWhere(func(t *typ) bool { return t.isValue() || t.kind == measurer }).name)
	case t.kind == measurer:
		return s + "if n > 0 { x = nil }\nfmt.Println(x.Measure(n))"
	}
	return s + "panic(x)"
}

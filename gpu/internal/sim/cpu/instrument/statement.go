package instrument

import (
	"fmt"
	"strings"
)

// A body is the function being rewritten.
type body struct {
	*editor
	start    int // its opening brace
	counting bool
	loops    int // around the present statement

	variables, deepestLoop int
}

// label returns a statement that leaves a label with two constants in the code.
func label(format, first, second string) string {
	name := strings.Replace(strings.Replace(format, "%d", "%c0", 1), "%d", "%c1", 1)
	return fmt.Sprintf(` asm volatile("%s%%=:" :: "i"((int)(%s)), "i"((int)(%s)));`, name, first, second)
}

// registers guesses what a card's compiler needs besides local arrays. It keeps
// an ordinary kernel within 32, as that compiler tries to.
func (b *body) registers(parameters int) int {
	return min(6+parameters+b.variables+12*b.deepestLoop, max(32, 8+b.variables))
}

// tick inserts the counting of c before token i.
func (b *body) tick(i int, c cost) {
	if b.counting && c != (cost{}) {
		b.tokens[i].before += fmt.Sprintf(" __gpunb::__tick<%d, %d, %d>(); ", c.ops, c.double, c.special)
	}
}

// block rewrites the statements in the braces at open, which cost sum to enter.
// Those that always run together are counted together, before the first of them.
func (b *body) block(open int, sum cost) {
	end := b.tokens[open].partner
	start := open + 1
	for i := start; i < end; {
		if after := b.afterLabels(i, end); after > i {
			b.tick(start, sum)
			i, start, sum = after, after, cost{}
			continue
		}
		next, c, branches := b.statement(i, end)
		sum.add(c)
		if i = next; branches {
			b.tick(start, sum)
			start, sum = i, cost{}
		}
	}
	b.tick(min(start, end), sum)
}

func (b *body) afterLabels(i, end int) int {
	for i < end && (b.text(i) == "case" || b.isName(i) && b.text(i+1) == ":") {
		i = min(b.find(i, end, ":")+1, end)
	}
	return i
}

// nested rewrites the statement that an if or a loop governs, in braces that count it and extra.
func (b *body) nested(i, end int, extra cost) (next int) {
	if i >= end || !b.enter(i) {
		return end
	}
	defer func() { b.depth-- }()
	if b.text(i) == "{" {
		b.block(i, extra)
		return b.next(i)
	}
	next, c, _ := b.statement(i, end)
	if c.add(extra); b.counting {
		inner := b.tokens[i].before
		b.tokens[i].before = "{"
		b.tick(i, c)
		b.tokens[i].before += inner
		b.tokens[next-1].after += " }"
	}
	return next
}

// statement rewrites the statement at i. It returns where the next begins, the cost
// of what always runs when this one is reached, and whether the next might not be.
func (b *body) statement(i, end int) (next int, c cost, branches bool) {
	for b.text(i) == "[" && b.text(i+1) == "[" && b.next(i) < end { // [[likely]]
		i = b.next(i)
	}
	open := i + 1
	if b.text(open) == "constexpr" {
		open++
	}
	switch word := b.text(i); {
	case word == "{":
		return b.nested(i, end, c), c, true
	case word == "do":
		next = b.loop(i+1, end, cost{ops: quarters})
		last := b.find(next, end, ";")
		b.markClocks(next, last)
		return min(last+1, end), c, true
	case b.text(open) != "(" || open >= end:
	case word == "if":
		if open == i+1 {
			c = b.weigh(open+1, b.next(open)-1)
			c.ops += quarters / 2
		}
		if next = b.nested(b.next(open), end, cost{}); next < end && b.text(next) == "else" {
			next = b.nested(next+1, end, cost{})
		}
		return next, c, true
	case word == "switch":
		return b.nested(b.next(open), end, cost{}), cost{ops: 3 * quarters}, true
	case word == "for", word == "while":
		from, to := open+1, b.next(open)-1
		if first := b.find(from, to, ";"); first < to {
			c = b.simple(from, first)
			from = first + 1
		}
		b.markClocks(from, to)
		each := b.weigh(from, to)
		if word == "for" && each.special == 0 && b.isCounted(from, to, end) {
			each.ops = (each.ops + 7) / 8
		} else {
			each.ops += quarters
		}
		return b.loop(to+1, end, each), c, true
	}
	last := b.find(i, end, ";")
	// A return at the function's very end is no way out of a barrier.
	if b.text(i) == "return" && b.text(i+1) == ";" && b.counting && (i+2 < b.tokens[b.start].partner || b.text(i-1) == ")") {
		b.tokens[i].before += " __gpunb_returning(); "
	}
	c = b.simple(i, last)
	return min(last+1, end), c, false
}

// markClocks tells the runner that the readings of a clock in [from, to) decide when a loop ends.
func (b *body) markClocks(from, to int) {
	for i := from; i+2 < to && b.counting; i++ {
		member := b.text(i-1) == "." || b.text(i-1) == "->"
		if t := b.text(i); (t == "clock" || t == "clock64") && !member && b.text(i+1) == "(" && b.text(i+2) == ")" {
			b.tokens[i+1].after = "true"
		}
	}
}

// isCounted reports whether a for loop, with its condition and step in [from, to), has no
// other way out than one test. A card's compiler unrolls such loops.
func (b *body) isCounted(from, to, end int) bool {
	if b.has(from, to, "&&", "||") {
		return false
	}
	last := b.find(to+1, end, ";", "{")
	for i, stop := to+1, b.next(last); i < stop; i++ {
		switch b.text(i) {
		case "break", "return", "goto":
			return false
		case "for", "while", "do", "switch": // what follows is an inner loop's business
			return true
		}
	}
	return true
}

func (b *body) loop(i, end int, each cost) int {
	b.loops++
	b.deepestLoop = max(b.deepestLoop, b.loops)
	next := b.nested(i, end, each)
	b.loops--
	return next
}

// simple rewrites a declaration or an expression, and returns its cost.
func (b *body) simple(from, to int) cost {
	b.noteDoubles(from, to)
	if b.has(from, to, "__shared__") {
		b.shared(from, to, true)
		return cost{}
	}
	switch b.text(from) {
	case "struct", "class", "union":
		if open := b.find(from, to, "{"); open < to && !b.has(from, open, "=") {
			b.declarations(open+1, b.next(open)-1, true)
			return cost{}
		}
	case "typedef", "using", "static_assert", "constexpr", "static", "extern", "enum", "asm":
		return cost{}
	case "return", "delete", "goto":
		return b.weigh(from+1, to)
	}
	if b.isName(from) && (b.isName(from+1) || b.text(from+1) == "*") {
		for _, name := range b.declared(from+1, to) {
			b.variables++
			if b.text(name+1) == "[" && isNameOfArray(b.text(name)) && b.counting && b.text(from-1) != "(" && b.text(to) == ";" {
				b.tokens[to].after += label(ArrayLabel, fmt.Sprint(name), "sizeof "+b.text(name))
			}
		}
	}
	return b.weigh(from, to)
}

// isNameOfArray tells a name before "[" from the keyword that starts a structured binding.
func isNameOfArray(name string) bool { return name != "auto" && name != "const" }

// lambdaBody returns the brace that opens the body of a lambda that starts at i, or 0.
func (b *body) lambdaBody(i, to int) int {
	if b.text(i) != "[" || b.isOperand(i-1) {
		return 0
	}
	if open := b.find(i, to, "{", ",", ";", "=", ")"); open < to && b.text(open) == "{" {
		return open
	}
	return 0
}

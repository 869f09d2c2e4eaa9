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

	// Counts of the statements so far that jump: return and break end a loop, and the others may not.
	returns, breaks, continues, gotos int
}

// deviceCode has walk rewrite the block at open as code that runs on the device.
func (b *body) deviceCode(open int, counted bool, walk func()) {
	counting, inDevice := b.counting, b.inDevice
	b.counting, b.inDevice = counted && b.editor.counting, true
	walk()
	b.counting, b.inDevice = counting, inDevice
	for i := open; i < b.next(open); i++ {
		b.tokens[i].onDevice = true
	}
}

// label returns a statement that leaves a label with two constants in the code.
func label(format, first, second string) string {
	name := strings.Replace(strings.Replace(format, "%d", "%c0", 1), "%d", "%c1", 1)
	return fmt.Sprintf(` asm volatile("%s%%=:" :: "i"((int)(%s)), "i"((int)(%s)));`, name, first, second)
}

// newSite returns a call or a declaration with the next site's number, or nothing if the function isn't counted.
func (b *body) newSite(format string) string {
	if !b.counting {
		return ""
	}
	b.sites = min(b.sites+1, maxSites)
	return fmt.Sprintf(format, b.sites-1)
}

const (
	siteCall  = " __gpunb::__site<%d>(); "
	turnCall  = " __gpunb::__turn<%d>(); "
	loopStart = "{ __gpunb::__loop<%d> __gpunb_loop; "
)

// block rewrites the statements in the braces at open, and puts first before them.
// A site begins after a label, and after a statement that may jump.
func (b *body) block(open int, first string) {
	end := b.tokens[open].partner
	b.tokens[open+1].before += first
	for i, fresh := open+1, false; i < end; {
		if after := b.afterLabels(i, end); after > i {
			i, fresh = after, true
			continue
		}
		if fresh {
			b.tokens[i].before += b.arm(i)
		}
		ends, skips := b.returns+b.breaks, b.continues+b.gotos
		i = b.statement(i, end)
		// What follows the way out of a loop runs nearly as often as the loop turns.
		fresh = b.continues+b.gotos > skips || b.returns+b.breaks > ends && !strings.Contains(first, "__turn")
	}
}

// arm returns what starts a branch at i. One that only jumps has nothing to count.
func (b *body) arm(i int) string {
	if t := b.text(i); (t == "return" || t == "break" || t == "continue") && b.text(i+1) == ";" {
		return ""
	}
	return b.newSite(siteCall)
}

func (b *body) afterLabels(i, end int) int {
	for i < end && (b.text(i) == "case" || b.isName(i) && b.text(i+1) == ":") {
		i = min(b.find(i, end, ":")+1, end)
	}
	return i
}

// nested rewrites the statement that an if or a loop governs, in braces that start with first.
func (b *body) nested(i, end int, first string) (next int) {
	if i >= end || !b.enter(i) {
		return end
	}
	defer func() { b.depth-- }()
	if b.text(i) == "{" {
		b.block(i, first)
		return b.next(i)
	}
	if !b.counting {
		return b.statement(i, end)
	}
	b.tokens[i].before += "{" + first
	next = b.statement(i, end)
	b.tokens[next-1].after += " }"
	return next
}

// statement rewrites the statement at i, and returns where the next begins.
func (b *body) statement(i, end int) (next int) {
	for b.text(i) == "[" && b.text(i+1) == "[" && b.next(i) < end { // [[likely]]
		i = b.next(i)
	}
	open := i + 1
	if b.text(open) == "constexpr" {
		open++
	}
	switch word := b.text(i); {
	case word == "{":
		return b.nested(i, end, "")
	case word == "do":
		return b.loop(i, i+1, end)
	case b.text(open) != "(" || open >= end:
	case word == "if":
		b.lambdas(open+1, b.next(open)-1)
		if next = b.nested(b.next(open), end, b.arm(b.next(open))); next < end && b.text(next) == "else" {
			next = b.nested(next+1, end, b.arm(next+1))
		}
		return next
	case word == "switch":
		return b.nested(b.next(open), end, "")
	case word == "for", word == "while":
		from, to := open+1, b.next(open)-1
		if first := b.find(from, to, ";"); first < to {
			b.simple(from, first)
			from = first + 1
		}
		b.markClocks(from, to)
		b.lambdas(from, to)
		return b.loop(i, to+1, end)
	}
	switch b.text(i) {
	case "return":
		b.returns++
	case "break":
		b.breaks++
	case "continue":
		b.continues++
	case "goto":
		b.gotos++
	}
	// A return at the function's very end is no way out of a barrier.
	if b.text(i) == "return" && b.text(i+1) == ";" && b.counting && (i+2 < b.tokens[b.start].partner || b.text(i-1) == ")") {
		b.tokens[i].before += " __gpunb_returning(); "
	}
	last := b.find(i, end, ";")
	b.simple(i, last)
	return min(last+1, end)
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

// loop rewrites the loop whose keyword is at i, and whose statement is at inner.
func (b *body) loop(i, inner, end int) (next int) {
	breaks, continues, turn := b.breaks, b.continues, ""
	if b.tokens[i].before += b.newSite(loopStart); b.counting {
		turn = fmt.Sprintf(turnCall, b.sites-1)
	}
	next = b.nested(inner, end, turn)
	if b.breaks, b.continues = breaks, continues; b.text(i) == "do" {
		last := b.find(next, end, ";")
		b.markClocks(next, last)
		next = min(last+1, end)
	}
	if b.counting {
		b.tokens[next-1].after += " }"
	}
	return next
}

// simple rewrites a declaration or an expression.
func (b *body) simple(from, to int) {
	if b.has(from, to, "__shared__") {
		b.shared(from, to, true)
		return
	}
	switch b.text(from) {
	case "struct", "class", "union":
		if open := b.find(from, to, "{"); open < to && !b.has(from, open, "=") {
			b.declarations(open+1, b.next(open)-1, true)
			return
		}
	case "typedef", "using", "static_assert", "constexpr", "static", "extern", "enum", "asm":
		return
	case "return", "delete", "goto":
		b.lambdas(from+1, to)
		return
	}
	inGo := b.text(from) == "Array" && b.text(from+1) == "<" // as gpunb/go.h spells one
	if inGo || b.isName(from) && (b.isName(from+1) || b.text(from+1) == "*") {
		for _, name := range b.declared(from+1, to) {
			isArray := b.text(name+1) == "[" && isNameOfArray(b.text(name)) || inGo && b.text(name+1) == "=" && b.token(name-1).ClosingAngles() > 0
			if isArray && b.counting && b.text(from-1) != "(" && b.text(to) == ";" {
				b.tokens[to].after += label(ArrayLabel, fmt.Sprint(name), "sizeof "+b.text(name))
			}
		}
	}
	b.lambdas(from, to)
}

// isNameOfArray tells a name before "[" from the keyword that starts a structured binding.
func isNameOfArray(name string) bool { return name != "auto" && name != "const" }

// lambdas rewrites the bodies of those among the expressions in [from, to).
func (b *body) lambdas(from, to int) {
	for i := from; i < to; i++ {
		// After a value, a bracket is a subscript.
		before := b.text(i - 1)
		if b.text(i) != "[" || before == ")" || before == "]" || b.isName(i-1) && before != "return" {
			continue
		}
		if open := b.find(i, to, "{", ",", ";", "=", ")"); open < to && b.text(open) == "{" {
			returns, walk := b.returns, func() { i = b.nested(open, to, "") - 1 }
			if b.has(i, open, "__device__") && !b.inDevice {
				b.deviceCode(open, true, walk)
			} else {
				walk()
			}
			b.returns = returns
		}
	}
}

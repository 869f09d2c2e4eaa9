package share

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// A writer puts borrowed items in front of a cell.
type writer struct {
	*borrower
	strings.Builder
	spelling map[lent]string // of the names that would clash
	done     map[piece]bool
	pieces   []piece
	unit     *unit // of the line that is being written, or nil if that is no cell's
	line     int
}

// lent is a name as one cell defines it.
type lent struct {
	*unit
	name string
}

// A piece is an item to write. An overload that is wanted beside another cell's is written once more, under its plain name.
type piece struct {
	*item
	plain bool
}

func (b *borrower) write(borrowed []*item) string {
	w := &writer{borrower: b, spelling: map[lent]string{}, done: map[piece]bool{}}
	w.rename(borrowed)
	for _, it := range borrowed {
		w.order(piece{item: it})
	}
	var macros []*item
	for _, own := range b.own.code() {
		_, pieces := w.resolve(piece{item: own})
		for _, p := range pieces {
			if w.order(p); p.Role == signature.Macro {
				macros = append(macros, p.item)
			}
		}
	}
	for len(w.pieces) > 0 {
		w.run()
	}
	text := []byte(b.own.Text)
	for _, it := range borrowed {
		own := b.ownTwin(it)
		if own != nil && !own.isOperator() { // it has been written already
			for i := own.Start; i < own.End; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
		for _, name := range it.macros { // a header's macros stay, unless they are in the way
			if own == nil && (b.own.locals[name] || slices.ContainsFunc(b.own.named[name], func(it *item) bool { return it.Line > 0 && it.Role != signature.Include })) {
				w.directive("#undef %s", name)
			}
		}
	}
	w.items(macros)
	w.directive("%s", strings.TrimSpace(signature.LineDirective(b.own.Name, b.own.Line)))
	return w.String() + string(text)
}

// rename finds another spelling for each name that the cell doesn't mean, and that something else has too.
func (w *writer) rename(borrowed []*item) {
	named := map[string][]*item{}
	for _, it := range borrowed {
		for _, n := range it.Names {
			named[n.Text] = append(named[n.Text], it)
		}
	}
	count := map[string]int{}
	for _, it := range borrowed {
		if !it.defines() || it.Role == signature.Macro || it.isOperator() || w.ownTwin(it) != nil {
			continue
		}
		for _, n := range it.Names {
			rivals := w.own.named[n.Text]
			if w.own.mentions[n.Text] {
				rivals = slices.Concat(rivals, w.own.builtin(n.Text))
			}
			if meant := w.seen[it] && (it.Role == signature.Function || slices.Contains(w.lookup(w.own, signature.Use{Name: n.Text, Arguments: -1}), it)); !meant {
				rivals = slices.Concat(rivals, named[n.Text])
			} else if it.Role == signature.Function {
				continue
			}
			clashes := slices.ContainsFunc(rivals, func(rival *item) bool {
				return rival.unit != it.unit && (rival.defines() || rival.unit.Name == "") && (rival.Role != signature.Macro || rival.Line == 0) && !w.distinct(it, rival)
			})
			if key := (lent{it.unit, n.Text}); clashes && w.spelling[key] == "" && !slices.Contains(it.macros, n.Text) {
				if count[n.Text]++; count[n.Text] == 1 {
					w.spelling[key] = n.Text + "_earlier"
				} else {
					w.spelling[key] = fmt.Sprint(n.Text, "_earlier", count[n.Text])
				}
			}
		}
	}
}

// resolve returns how a piece spells each name that it has, and the pieces that it needs.
func (w *writer) resolve(p piece) (spelling map[string]string, pieces []piece) {
	spelling, mixed := map[string]string{}, map[string]bool{}
	var needs []*item
	for _, it := range w.needs(p.item) {
		if it.unit != w.own {
			needs = append(needs, w.standIn(it))
		}
	}
	for _, it := range append(needs, p.item) {
		for _, n := range it.Names {
			spelt := w.spelling[lent{it.unit, n.Text}]
			if old, known := spelling[n.Text]; it.defines() && (!known || it.unit == p.unit && old == "") {
				spelling[n.Text] = spelt
			} else if it.Role == signature.Function && it.defines() && old != spelt {
				mixed[n.Text] = true
			}
		}
	}
	for _, it := range needs {
		name := it.name()
		plain := it.Role == signature.Function && (p.unit == w.own || mixed[name])
		if pieces = append(pieces, piece{it, plain && w.spelling[lent{it.unit, name}] != ""}); plain {
			spelling[name] = ""
		}
	}
	return spelling, pieces
}

// order adds a piece after those that must come before it.
func (w *writer) order(p piece) {
	if w.done[p] || p.Role == signature.Macro {
		return
	}
	w.done[p] = true
	_, needs := w.resolve(p)
	var later []piece
	for _, need := range needs {
		if need.unit == p.unit && need.Start > p.Start || p.Role == signature.Class && (need.isOperator() || need.Role == signature.Addition) && need.unit != p.unit {
			later = append(later, need)
		} else {
			w.order(need)
		}
	}
	w.pieces = append(w.pieces, p)
	for _, need := range later {
		if need.plain { // the others have their own turns
			w.order(need)
		}
	}
}

// run writes as many pieces as follow each other in one cell, with the macros that they need, which end with them.
func (w *writer) run() {
	first := w.pieces[0]
	var macros, items []*item
	for last := first.Start - 1; len(w.pieces) > 0 && w.pieces[0].unit == first.unit && w.pieces[0].Start > last; w.pieces = w.pieces[1:] {
		p := w.pieces[0]
		spelling, needs := w.resolve(p)
		for _, n := range p.Locals {
			if w.isOption(n.Text) {
				spelling[n.Text] = n.Text + "_earlier"
			}
		}
		for _, need := range needs {
			if isMacro(need.item) && need.unit == first.unit {
				items = append(items, respelt(need, spelling))
			} else if isMacro(need.item) {
				macros = append(macros, respelt(need, spelling))
			}
		}
		items, last = append(items, respelt(p, spelling)), p.Start
	}
	defined := map[string]bool{}
	for _, it := range slices.Concat(macros, items) {
		if isMacro(it) && !w.isOption(it.name()) {
			defined[it.name()] = true
		}
	}
	names := slices.Sorted(maps.Keys(defined))
	for _, name := range names { // NVRTC has no push_macro
		w.directive("#ifndef %s\n#define __gpunb_lent_%[1]s\n#endif", name)
	}
	w.items(macros)
	w.items(items)
	for _, name := range names {
		w.directive("#ifdef __gpunb_lent_%s\n#undef __gpunb_lent_%[1]s\n#undef %[1]s\n#endif", name)
	}
}

// isOption reports whether the cell has a -D for a name.
func (w *writer) isOption(name string) bool {
	return len(w.own.named[name]) > 0 && w.own.named[name][0].Line == 0
}

// respelt returns a copy of a piece with other names. A plain one keeps its own, but still calls its cell's renamed overloads.
func respelt(p piece, spelling map[string]string) *item {
	it, at := *p.item, 0
	var text strings.Builder
	for t := range cxx.Tokens(p.text) {
		for _, t := range append(t.Args, t) {
			if spelt := spelling[t.Text]; spelt != "" && (!p.plain || t.Text != p.name() || t.Start > p.Body-p.Start) {
				text.WriteString(p.text[at:t.Start] + spelt)
				at = t.End
			}
		}
	}
	it.text = text.String() + p.text[at:]
	for _, name := range slices.Sorted(maps.Keys(spelling)) {
		if p.Role == signature.Include && spelling[name] != "" {
			it.text = fmt.Sprintf("#define %s %s\n%s\n#undef %[1]s", name, spelling[name], it.text)
		}
	}
	return &it
}

// items writes some items as their cells have them, inside their conditionals and namespaces.
func (w *writer) items(list []*item) {
	for _, it := range list {
		list = append(list, it.marks()...)
	}
	slices.SortStableFunc(list, w.compare)
	var last *item
	settled := map[string]string{} // a macro's first definition; the compiler warns of one that differs
	for _, it := range list {
		if last != nil && last.unit == it.unit && (it.Start < last.End || it.Item == last.Item) { // a directive inside it, or a repeat
			continue
		}
		last = it
		own := w.ownTwin(it.unit.of[it.Item])
		switch {
		case isMacro(it) && w.isOption(it.name()):
		case it.Role == signature.Macro && strings.HasPrefix(it.Words, "define") && cmp.Or(settled[it.name()], it.Words) == it.Words:
			w.directive("#ifndef %s", it.name())
			w.text(it, it.text)
			w.directive("#endif")
			if len(it.Within) == 0 {
				settled[it.name()] = it.Words
			}
		case own != nil && own.isOperator():
			w.directive("%s;", own.text[:own.Body-own.Start])
		default:
			w.text(it, it.text)
		}
	}
}

// text writes at an item's own line.
func (w *writer) text(it *item, text string) {
	line := it.unit.Line + it.Line - 1
	switch {
	case it.Line == 0 || it.Role == signature.Mark:
		w.directive("%s", text)
		return
	case w.unit == it.unit && w.line == line:
		w.WriteString(" ")
	case w.unit == it.unit && w.line+1 == line:
		w.WriteString("\n")
	default:
		w.directive("%s", strings.TrimSpace(signature.LineDirective(it.unit.Name, line)))
	}
	w.WriteString(text)
	w.unit, w.line = it.unit, line+strings.Count(text, "\n")
}

// directive writes a line that has no place in a cell.
func (w *writer) directive(format string, args ...any) {
	if w.unit != nil {
		w.WriteString("\n")
	}
	w.unit = nil
	fmt.Fprintf(w, format+"\n", args...)
}

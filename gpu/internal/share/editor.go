package share

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Match is one way to complete a word. Its Kind is a word for which JupyterLab has an icon.
type Match struct{ Text, Kind, Signature string }

// An entry is a name, with the item that declares it.
type entry struct {
	signature.Name
	item  *item
	local bool
}

// Complete proposes endings for the word in front of an offset of a cell's text, which starts at start.
// After ".", "->" or "::" they are members, and otherwise the names in scope, the nearest first.
func (cs *Cells) Complete(c Cell, offset int) (start int, matches []Match) {
	typed := wordAround(c.Text, offset)
	start = typed[0]
	prefix := c.Text[start:offset]
	before, inCode := tokensBefore(c.Text, start)
	if !inCode || prefix != "" && '0' <= prefix[0] && prefix[0] <= '9' || len(before) > 0 && before[len(before)-1].Kind == cxx.Number && before[len(before)-1].End == start {
		return start, nil
	}
	seen := map[string]bool{}
	add := func(m Match) {
		if len(m.Text) >= len(prefix) && strings.EqualFold(m.Text[:len(prefix)], prefix) && !seen[m.Text] && isWord(m.Text) {
			seen[m.Text], matches = true, append(matches, m)
		}
	}
	entries, selected := cs.resolver(c).entries(before, start)
	for _, e := range entries {
		if e.item.unit.Name != c.Name || e.End != typed[1] { // not the very word that is being typed
			add(Match{e.Text, e.kind(), e.declaration(false)})
		}
	}
	for _, word := range signature.Keywords() {
		if !selected {
			add(Match{Text: word, Kind: "keyword"})
		}
	}
	// Letter case counts only where it tells matches apart.
	if exact := slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return !strings.HasPrefix(m.Text, prefix) }); len(exact) > 0 {
		matches = exact
	}
	return start, matches
}

// Inspect explains the name at an offset or, failing that, the function whose arguments the offset is among.
func (cs *Cells) Inspect(c Cell, offset int) string {
	r, places := cs.resolver(c), []int{}
	before, inCode := tokensBefore(c.Text, offset)
	if inCode {
		places = append(places, offset)
	}
	if n := len(before); n > 0 && before[n-1].Text == ")" { // where editors that close brackets leave the cursor
		before = before[:n-1]
	}
	for i := len(before) - 1; i > 0 && len(places) < 4 && before[i].Text != ";" && before[i].Text != "{"; i = opening(before, i) - 1 {
		if before[i].Text == "(" {
			places = append(places, before[max(skipAngles(before, i-1), 0)].Start)
		}
	}
	for _, place := range places {
		word := wordAround(c.Text, place)
		before, _ := tokensBefore(c.Text, word[0])
		entries, _ := r.entries(before, word[0])
		if help := describe(entries, c.Text[word[0]:word[1]], r.own); help != "" {
			return help
		}
	}
	return ""
}

// describe returns the declaration and comment of the nearest entry of a name, and those of its overloads.
func describe(entries []entry, name string, own *unit) string {
	var parts []string
	for _, e := range entries {
		if e.Text != name || len(parts) > 0 && (!e.Called || e.item.Promise && e.item.unit.Name != "") {
			continue
		}
		text := e.declaration(true)
		if slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, text) }) {
			continue
		}
		if u := e.item.unit; u != own && u.Name != "" && e.item.Line > 0 {
			text += "\nfrom " + e.item.place()
		}
		if parts = append(parts, strings.TrimSpace(text+"\n\n"+e.comment())); !e.Called {
			break
		}
	}
	return strings.Join(parts, "\n\n")
}

// entries returns what can be named at an offset, after some tokens. It reports whether those select a member.
func (r *resolver) entries(before []cxx.Token, offset int) (list []entry, selected bool) {
	last := len(before) - 1
	if last > 0 && (before[last].Text == "." || before[last].Text == "->" || before[last].Text == "::") {
		return r.members(before[:last], before[last].Text == "::"), true
	}
	for _, it := range r.own.items {
		for _, n := range slices.Backward(it.Locals) {
			if n.From <= offset && offset < n.To && (n.Start < offset || n.Member) {
				list = append(list, entry{n, it, true})
			}
		}
	}
	return append(list, r.globals(func(it *item) bool {
		return len(it.Scopes) == 0 || r.own.mentions[it.Scopes[len(it.Scopes)-1]]
	})...), false
}

// globals returns the names outside functions: the cell's own, those that it can borrow, and CUDA's.
func (r *resolver) globals(wanted func(*item) bool) (list []entry) {
	earlier := slices.Clone(r.earlier)
	slices.Reverse(earlier)
	for _, u := range slices.Concat([]*unit{r.own}, earlier, []*unit{builtins(), halves()}) {
		lends := u != r.own && u.Name != ""
		items := u.items
		for _, name := range slices.Sorted(maps.Keys(u.Headers)) {
			items = slices.Concat(items, read(Cell{Name: name, Line: 1, Text: u.Headers[name]}).items)
		}
		for _, it := range items {
			switch {
			case it.Role == signature.Include || it.Role == signature.Addition || it.Role == signature.Expanded || !wanted(it):
			case lends && (it.Mutable || it.name() == "main" || it.Role == signature.Kernel && !r.own.Program):
			default:
				for _, n := range it.Names {
					list = append(list, entry{Name: n, item: it})
				}
			}
		}
	}
	return list
}

// members returns those of the value, the class or the namespace that some tokens end in.
func (r *resolver) members(before []cxx.Token, scope bool) []entry {
	const longestChain = 64
	before = before[max(len(before)-longestChain, 0):]
	i := len(before) - 1
	for i >= 0 && before[i].Closes() {
		i = opening(before, i) - 1
	}
	if i = skipAngles(before, i); i < 0 || before[i].Kind != cxx.Name {
		return nil
	}
	name, all := before[i].Text, r.globals(func(*item) bool { return true })
	if !scope {
		entries, _ := r.entries(before[:i], before[i].Start)
		found := slices.IndexFunc(entries, func(e entry) bool { return e.Text == name })
		if found < 0 {
			return nil
		}
		name = entries[found].Type
	}
	for range 8 { // aliases
		found := slices.IndexFunc(all, func(e entry) bool { return e.Text == name && !e.item.Promise })
		if found < 0 {
			break
		}
		switch e := all[found]; e.item.Role {
		case signature.Namespace:
			return slices.DeleteFunc(all, func(e entry) bool { return len(e.item.Scopes) == 0 || e.item.Scopes[len(e.item.Scopes)-1] != name })
		case signature.Class:
			var list []entry
			for _, n := range e.item.Locals {
				if n.Member {
					list = append(list, entry{n, e.item, true})
				}
			}
			return list
		default:
			name = e.Type
		}
	}
	return nil
}

func (e entry) kind() string {
	switch role := e.item.Role; {
	case e.Called:
		return "function"
	case e.Member:
		return "property"
	case e.local || role == signature.Variable:
		return "instance"
	}
	return cmp.Or(map[signature.Role]string{signature.Macro: "keyword", signature.Namespace: "module"}[e.item.Role], "class")
}

// declaration returns an entry as it is written, on one line. In full, a type or a constant has its definition too.
func (e entry) declaration(full bool) string {
	const longest = 2000
	text, it := e.item.text, e.item
	switch {
	case it.Line == 0:
	case it.Role == signature.Macro && it.unit.Name == "":
		text = strings.TrimPrefix(text, "#define ")
	case full && !e.local && !e.Called && it.Role != signature.Namespace && len(text) < longest:
		return strings.TrimSuffix(text, ";")
	default:
		text = it.unit.Text[e.Start:min(max(e.End, e.Start), len(it.unit.Text))]
	}
	return strings.Join(strings.Fields(text[:min(len(text), longest)]), " ")
}

// comment returns the comment above an entry. In CUDA's own, one covers all the lines down to a blank one.
func (e entry) comment() string {
	u := e.item.unit
	start := e.Start
	if u.Name == "" {
		start = e.item.Start
	} else if e.item.Line == 0 {
		return ""
	}
	lines := strings.Split(u.Text[:start], "\n")
	if u.Name != "" && e.local && strings.TrimSpace(lines[len(lines)-1]) != "" {
		return ""
	}
	var words []string
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "//"); ok {
			words = slices.Insert(words, 0, strings.TrimSpace(strings.TrimLeft(text, "/")))
		} else if u.Name != "" || words != nil || line == "" {
			break
		}
	}
	return strings.Join(words, "\n")
}

// wordAround returns where the word at an offset starts and ends.
func wordAround(text string, offset int) [2]int {
	inWord := func(r rune) bool {
		return r == '_' || r == '$' || r >= 0x80 || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return [2]int{len(strings.TrimRightFunc(text[:offset], inWord)), len(text) - len(strings.TrimLeftFunc(text[offset:], inWord))}
}

// tokensBefore returns the tokens in front of an offset, and whether that is outside comments, literals and #includes.
func tokensBefore(text string, offset int) (tokens []cxx.Token, inCode bool) {
	for t := range cxx.Tokens(text[:offset] + " _") {
		if t.Kind == cxx.Directive && t.End > offset && t.Arg(0) != "include" {
			tokens = t.Args
		} else {
			tokens = append(tokens, t)
		}
	}
	if n := len(tokens); n > 0 && tokens[n-1].Start > offset {
		return tokens[:n-1], true
	}
	return tokens, false
}

// opening returns the index of the bracket that tokens[i] closes, or i if it closes none.
func opening(tokens []cxx.Token, i int) int {
	for depth := 0; i >= 0; i-- {
		if tokens[i].Closes() {
			depth++
		} else if tokens[i].Opens() {
			depth--
		}
		if depth <= 0 {
			break
		}
	}
	return i
}

// skipAngles returns the index in front of the template arguments that end at i, or i if none do.
func skipAngles(tokens []cxx.Token, i int) int {
	for depth := 0; i >= 0; i-- {
		if depth += tokens[i].ClosingAngles(); depth <= 0 {
			break
		}
		depth -= len(tokens[i].Text) - len(strings.TrimLeft(tokens[i].Text, "<"))
	}
	return i
}

package signature

import (
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// A walker sorts the names inside an item into its Locals and its Uses.
type walker struct {
	item  *Item
	known map[string]int // how many open scopes declare each name
	seen  map[Use]bool
	depth int // of blocks
	// declarator is the list of parameters whose function the item declares, and so does not use.
	declarator *token
}

// overloadable are the operators that a function outside a class can define.
var overloadable = wordSet("+ - * / % ^ & | ~ ! < > += -= *= /= %= ^= &= |= << <<= >>= == != <= >= <=> && || ++ --")

// open declares names between two offsets, until the function that it returns is called.
func (w *walker) open(names []Name, from, to int) (end func()) {
	names = slices.DeleteFunc(names, func(n Name) bool { return n.Text == "" })
	for _, n := range names {
		n.From, n.To = from, to
		w.item.Locals = append(w.item.Locals, n)
		w.known[n.Text]++
	}
	return func() {
		for _, n := range names {
			w.known[n.Text]--
		}
	}
}

func parameterList(list []token) (names []Name) {
	for _, part := range splitAtCommas(list) {
		names = append(names, parameterName(part))
	}
	return names
}

// block walks statements, or a class's members. What one declares is known in them all.
func (w *walker) block(tokens []token, from, to int, class bool) {
	var statements [][]token
	var names []Name
	for len(tokens) > 0 {
		var s []token
		s, tokens = cutStatement(tokens)
		statements = append(statements, s)
		if i := index(s[:min(len(s), 4)], ":"); i > 0 && has(s[:1], "public", "private", "protected", "case", "default") {
			s = s[i+1:]
		}
		_, s = cutTemplate(s)
		if len(s) == 0 || s[0].Text == "friend" || !has(s[len(s)-1:], ";") && !class { // or it would take {a * b} for one
			continue
		}
		d := readDeclaration(s, class)
		w.item.Mutable = w.item.Mutable || d.variable && !class && has(s, "static") && !has(s, "__shared__")
		for _, n := range d.names {
			// A macro before a constructor looks like a type.
			if n.Member = class && w.depth == 0; !class || !n.Called || !slices.ContainsFunc(w.item.Names, func(own Name) bool { return own.Text == n.Text }) {
				names = append(names, n)
			}
		}
	}
	defer w.open(names, from, to)()
	w.depth++
	for _, s := range statements {
		w.statement(s, s[len(s)-1].End)
	}
	w.depth--
}

func (w *walker) statement(tokens []token, to int) {
	parameters, _ := cutTemplate(tokens)
	defer w.open(parameterList(parameters), tokens[0].Start, to)()
	w.expression(tokens, to)
}

// expression walks any tokens. The parameters of a function among them are known from there on.
func (w *walker) expression(tokens []token, to int) {
	class, enum := false, false
	for i, t := range tokens {
		before, rest := token{}, tokens[i+1:]
		if i > 0 {
			before = tokens[i-1]
		}
		switch {
		case t.Text == "{" && enum:
			var names []Name
			for _, part := range splitAtCommas(t.inside) {
				if len(part) > 0 {
					names = append(names, Name{Text: part[0].Text, Start: part[0].Start, End: part[len(part)-1].End, Member: w.depth == 0})
				}
			}
			end := w.open(names, t.Start, t.End)
			w.expression(t.inside, t.End)
			end()
		case t.Text == "{":
			w.block(t.inside, t.Start, t.End, class && !isFunction(tokens[:min(i, 64)]))
		case t.Text == "(" && has([]token{before}, "for", "if", "while", "switch"):
			if i := index(t.inside, "=", ":", ";"); i > 1 && (before.Text == "for" || t.inside[i].Text == "=" && !has(t.inside[:i], "&&")) {
				defer w.open(readDeclaration(t.inside, false).names, t.Start, to)()
			}
			w.expression(t.inside, t.End)
		case t.Text == "(" && !slices.Contains(attributes, before.Text) && w.areParameters(tokens, i):
			defer w.open(parameterList(t.inside), t.Start, to)()
			w.expression(t.inside, t.End)
		case t.inside != nil:
			w.expression(t.inside, t.End)
		case t.Kind == cxx.Name && keywords[t.Text]:
			class, enum = class || has([]token{t}, "struct", "class", "union") && before.Text != "<" && before.Text != ",", enum || t.Text == "enum"
		case t.Kind == cxx.Name && before.Text != "." && before.Text != "->", t.Kind == cxx.Name && i > 1 && before.Text == "->" && tokens[i-2].Text == "(":
			u := Use{Name: t.Text, Arguments: -1}
			if before.Text == "::" && i > 1 && !keywords[tokens[i-2].Text] && (tokens[i-2].Kind == cxx.Name || tokens[i-2].Text == ">") {
				u.In = tokens[i-2].Text
			}
			if len(rest) > 0 && w.declarator != nil && rest[0].Start == w.declarator.Start {
				continue
			} else if len(rest) > 0 && rest[0].Text == "(" {
				u.Arguments = len(splitAtCommas(rest[0].inside))
			}
			after := i + 1
			if len(rest) > 0 && rest[0].Text == "<" {
				after = closeAngle(tokens, i+1) + 1
			}
			u.Launched = after < len(tokens) && tokens[after].Text == "<<<"
			if w.known[t.Text] == 0 || before.Text == "::" {
				w.use(u)
			}
		case overloadable[t.Text]:
			w.use(Use{Name: "operator" + t.Text, Arguments: -1})
		}
	}
}

// areParameters reports whether the parentheses at i declare something, as a function's and a lambda's do.
func (w *walker) areParameters(tokens []token, i int) bool {
	if i > 64 && tokens[i-1].Text != "[" {
		return false
	}
	if i+1 < len(tokens) && has(tokens[i+1:i+2], "{", "const", "noexcept", "mutable", "override") || i > 0 && tokens[i-1].Text == "[" && has(tokens[i:min(i+8, len(tokens))], "{") {
		return true
	}
	_, head := cutTemplate(tokens)
	d := readDeclaration(head, w.depth == 0 || has(head[:min(len(head), 4)], "__device__", "__host__"))
	return d.list != nil && d.list.Start == tokens[i].Start || i+1 < len(tokens) && tokens[i+1].Text == ":" && has(tokens[len(tokens)-1:], "{")
}

func (w *walker) use(u Use) {
	if w.seen == nil {
		w.seen = map[Use]bool{}
	}
	if !w.seen[u] {
		w.seen[u], w.item.Uses = true, append(w.item.Uses, u)
	}
}

package signature

import (
	"regexp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// A definition is a declaration outside any function, or a macro.
type definition struct {
	tokens []token
	names  []string // that it declares
	root   bool     // it is kept whether or not anything uses it
	host   bool     // it cannot be device code
}

var hostOnlyName = regexp.MustCompile(`^(<<<|cuda[A-Z]\w*|cout|cerr|ostream|fprintf|FILE)$`)

// WithoutHostCode blanks the functions and variables that no device code can reach, and the
// types and methods that only the host could use. All else keeps its place.
func WithoutHostCode(src string) string {
	all, methods := definitions(tokenize(src), false)
	for t := range cxx.Tokens(src) {
		if t.Arg(0) == "define" && len(t.Args) > 1 {
			d := definition{names: []string{t.Arg(1)}}
			for _, arg := range t.Args[2:] {
				d.tokens = append(d.tokens, token{Token: cxx.Token{Text: arg.Text}}) // with no place, so never blanked
			}
			// What a macro stands in front of may be a kernel.
			for i := range all {
				all[i].root = all[i].root || !all[i].host && all[i].tokens[0].Text == t.Arg(1) && has(d.tokens, "__global__", "__device__")
			}
			all = append(all, d)
		}
	}
	used := map[string]bool{}
	for kept := true; kept; {
		kept = false
		all = slices.DeleteFunc(all, func(d definition) bool {
			if !d.root && (d.host || !slices.ContainsFunc(d.names, func(name string) bool { return used[name] })) {
				return false
			}
			for _, t := range d.tokens {
				used[t.Text] = true
			}
			kept = true
			return true
		})
	}
	text := []byte(src)
	for _, d := range append(all, methods...) {
		for _, t := range d.tokens {
			for i := t.Start; i < t.End; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
		}
	}
	return string(text)
}

// definitions splits a file or a class. Methods are those of its classes that are for the host.
func definitions(tokens []token, inClass bool) (all, methods []definition) {
	var head []token // as in Scan
	start := 0
	for i := 0; i < len(tokens); i++ {
		t, function := tokens[i], isFunction(head)
		switch {
		case t.Text == "}", t.Text == "{" && opensScope(head), inClass && t.Text == ":" && len(head) == 1:
			head, start = nil, i+1
			continue
		case t.Opens():
			end := min(cxx.Closing(tokens, i), len(tokens)-1)
			t.inside, i = tokens[i+1:max(end, i+1)], end
			if head = append(head, t); t.Text != "{" || !function {
				continue
			}
		case t.Text != ";":
			head = append(head, t)
			continue
		}
		d := definition{tokens: tokens[start : i+1], root: has(head, "__global__", "__device__", "__constant__", "__shared__", "__managed__")}
		d.host = !d.root && slices.ContainsFunc(d.tokens, func(t token) bool { return hostOnlyName.MatchString(t.Text) })
		switch body := index(head, "{"); {
		case len(head) == 0:
			d.root = true
		case parameters(head) > 0:
			d.names, d.root = []string{head[parameters(head)-1].Text}, d.root || !d.host && has(head, "operator")
		case body >= 0 && has(d.tokens, "__device__") && !d.root && !inClass:
			members, _ := definitions(head[body].inside, true)
			d.root, methods = true, append(methods, slices.DeleteFunc(members, func(m definition) bool { return !m.host })...)
		default:
			for _, name := range declarators(head) {
				d.names = append(d.names, name.Text)
			}
			// Go may name a type as a template's argument.
			d.root = d.root || has(head, "struct", "class", "union", "enum", "typedef", "using") && !d.host && !has(d.tokens, "std", "vector", "string")
		}
		all, head, start = append(all, d), nil, i+1
	}
	return all, methods
}

package signature

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// A definition is a declaration outside any function, a method, or a macro.
type definition struct {
	tokens []token  // a class's are without its methods'
	names  []string // whose use keeps it; one that ends with "(" must be called
	root   bool     // it is kept whether or not anything uses it
	host   bool     // it cannot be device code
}

var (
	hostOnlyName   = regexp.MustCompile(`^(<<<|cuda[A-Z]\w*|cout|cerr|[io]stream|chrono|torch|fprintf|FILE)$`)
	hostOnlyHeader = regexp.MustCompile(`^[<"](torch|ATen|c10|pybind11)/`)
)

// A splitter collects a source's definitions, and what their names say of code that uses them.
type splitter struct {
	all       []definition
	forDevice []string // CUDA's keywords, and the macros that hold one
	hostTypes []string
	doubtful  []string // types that may need the host's library
}

// WithoutHostCode blanks the functions and variables that no device code can reach, and the
// types and methods that only the host could use. All else keeps its place.
func WithoutHostCode(src string) string {
	s := splitter{forDevice: []string{"__global__", "__device__", "__constant__", "__shared__", "__managed__"}, doubtful: []string{"std", "vector", "string"}}
	for t := range cxx.Tokens(src) {
		if t.Arg(0) == "include" && hostOnlyHeader.MatchString(t.Arg(1)) {
			s.all = append(s.all, definition{tokens: []token{{Token: t}}})
		} else if t.Arg(0) == "define" && len(t.Args) > 1 {
			d := definition{names: []string{t.Arg(1)}}
			for _, arg := range t.Args[2:] {
				d.tokens = append(d.tokens, token{Token: cxx.Token{Text: arg.Text}}) // with no place, so never blanked
			}
			if s.all = append(s.all, d); has(d.tokens, s.forDevice...) {
				s.forDevice = append(s.forDevice, t.Arg(1))
			}
		}
	}
	s.split(tokenize(src), "")
	text := []byte(src)
	for _, d := range unreached(s.all) {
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

func unreached(all []definition) []definition {
	used := map[string]bool{}
	for before := -1; before != len(all); {
		before = len(all)
		all = slices.DeleteFunc(all, func(d definition) bool {
			if !d.root && (d.host || !slices.ContainsFunc(d.names, func(name string) bool { return used[name] })) {
				return false
			}
			for i, t := range d.tokens {
				if used[t.Text] = true; i > 0 && (t.Text == "(" || t.Text == "<") {
					used[d.tokens[i-1].Text+"("] = true
				}
			}
			return true
		})
	}
	return all
}

// split adds the definitions of a file, or the methods of a class, whose other members it returns.
func (s *splitter) split(tokens []token, class string) (members []token) {
	var head []token // as in Scan
	start := 0
	for i := 0; i < len(tokens); i++ {
		t, function := tokens[i], isFunction(head) && !has(head, "typedef", "using")
		switch {
		case t.Text == "}", t.Text == "{" && opensScope(head), class != "" && t.Text == ":" && len(head) == 1:
			members, head, start = append(members, tokens[start:i+1]...), nil, i+1
			continue
		case t.Opens():
			end := min(cxx.Closing(tokens, i), len(tokens)-1)
			t.inside, i = tokens[i+1:max(end, i+1)], end
			initialisesMember := has(head, ":") && i+1 < len(tokens) && has(tokens[i+1:i+2], ",", "{")
			if head = append(head, t); t.Text != "{" || !function || initialisesMember {
				continue
			}
		case t.Text != ";":
			head = append(head, t)
			continue
		}
		switch whole := tokens[start : i+1]; {
		case function:
			s.function(head, whole, class)
		case class != "":
			members = append(members, whole...)
		default:
			s.typeOrVariable(head, whole)
		}
		head, start = nil, i+1
	}
	return members
}

func (s *splitter) isHost(tokens []token) bool {
	return has(tokens, s.hostTypes...) || slices.ContainsFunc(tokens, func(t token) bool { return hostOnlyName.MatchString(t.Text) })
}

func (s *splitter) function(head, tokens []token, class string) {
	d, name := definition{tokens: tokens, root: has(head, s.forDevice...), host: s.isHost(tokens)}, ""
	if i := index(head, ":"); i > 0 {
		head = head[:i]
	}
	if before := outsideAngles(head[:max(parameters(head), 0)]); len(before) > 0 {
		name = head[before[len(before)-1]].Text
	}
	switch {
	case class != "" && (name == class || has(head, "operator", "virtual", "override")): // these are used without being named
		d.names = []string{class}
	case has(head, "operator"):
		d.root = d.root || !d.host && !has(tokens, s.doubtful...)
	case tokens[len(tokens)-1].Text == ";": // which may be a variable
		d.names = []string{name}
	default:
		d.names = []string{name + "("}
	}
	s.all = append(s.all, d)
}

func (s *splitter) typeOrVariable(head, tokens []token) {
	d := definition{tokens: tokens, root: len(head) == 0 || has(tokens, s.forDevice...)}
	for _, name := range declarators(head) {
		d.names = append(d.names, name.Text)
	}
	if i := index(head, "("); i > 0 && has(head, "typedef") && len(head[i].inside) == 2 && head[i].inside[0].Text == "*" {
		d.names = []string{head[i].inside[1].Text}
	}
	outer := outsideAngles(head)
	keyword := slices.IndexFunc(outer, func(i int) bool { return has(head[i:i+1], "struct", "class", "union") })
	if body := index(head, "{"); keyword >= 0 && outer[keyword] < body && !has(head, "enum", "=") {
		class := head[outer[keyword]+1+max(slices.IndexFunc(head[outer[keyword]+1:body], isPlainName), 0)].Text
		open := slices.IndexFunc(tokens, func(t token) bool { return t.Start == head[body].Start })
		if class == "{" { // it is named by a typedef, or not at all
			class = cmp.Or(d.names[0], "struct")
		}
		if d.names = append(d.names, class); body == len(head)-1 { // the last name may be a base's
			d.names = []string{class}
		}
		d.tokens = slices.Concat(tokens[:open+1], s.split(head[body].inside, class), tokens[open+1+len(head[body].inside):])
	}
	switch d.host = s.isHost(d.tokens); {
	case d.root:
	case !has(head, "struct", "class", "union", "enum", "typedef", "using", "namespace"):
		d.host = d.host || !has(head, "const", "constexpr")
	case has(head, "using") && !has(head, "="): // it declares no name of its own
		d.root = !d.host && (has(head, "namespace") || !has(head, s.doubtful...))
	case d.host:
		s.hostTypes = append(s.hostTypes, d.names...)
	case has(d.tokens, s.doubtful...):
		s.doubtful = append(s.doubtful, d.names...)
	default: // Go may name a type as a template's argument
		d.root = true
	}
	s.all = append(s.all, d)
}

func isPlainName(t token) bool { return t.Kind == cxx.Name && !slices.Contains(attributes, t.Text) }

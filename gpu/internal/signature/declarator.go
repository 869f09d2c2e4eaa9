package signature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

const (
	specifierWords = `const constexpr consteval volatile static extern inline register mutable friend virtual explicit typedef typename template
		struct class union enum __global__ __device__ __host__ __constant__ __shared__ __managed__ __forceinline__ __noinline__ __inline__
		__restrict__ __restrict __grid_constant__`
	fundamentalWords = "void bool char short int long unsigned signed float double auto"
	otherWords       = `return if else for while do switch case default break continue goto new delete sizeof alignof throw try catch true false nullptr this
		operator using namespace public private protected static_assert static_cast const_cast reinterpret_cast decltype noexcept alignas asm`
)

var (
	specifiers   = wordSet(specifierWords)
	fundamentals = wordSet(fundamentalWords)
	keywords     = wordSet(specifierWords + " " + fundamentalWords + " " + otherWords)
)

// Keywords returns the words of C++ that device code commonly has.
func Keywords() []string {
	return slices.DeleteFunc(strings.Fields(specifierWords+" "+fundamentalWords+" "+otherWords), func(word string) bool { return word[0] == '_' })
}

// A declaration is what one statement declares.
type declaration struct {
	names    []Name
	class    bool   // it declares a class or an enum
	owner    string // the class before the "::" of its name
	special  bool   // its name has template arguments
	list     *token // a function's parameters
	end      int    // the index after its first declarator
	variable bool   // one of the names is not const
}

// closeAngle returns the index of the ">" that closes tokens[i], or -1.
func closeAngle(tokens []token, i int) int {
	const longest = 256
	for depth, end := 0, min(i+longest, len(tokens)); i < end && tokens[i].Text != ";"; i++ {
		switch tokens[i].Text {
		case "<":
			depth++
		case ">":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// cutTemplate cuts off a leading "template <…>", and returns what lies between its angles.
func cutTemplate(tokens []token) (parameters, rest []token) {
	for len(tokens) > 1 && tokens[0].Text == "template" {
		end := 0
		if tokens[1].Text == "<" {
			end = max(closeAngle(tokens, 1), 1)
			parameters = slices.Concat(parameters, tokens[2:max(end, 2)])
		}
		tokens = tokens[end+1:]
	}
	return parameters, tokens
}

// splitAtCommas splits a list of parameters or of declarators.
func splitAtCommas(tokens []token) (parts [][]token) {
	start := 0
	for _, i := range outsideAngles(tokens) {
		if tokens[i].Text == "," {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	if start < len(tokens) {
		parts = append(parts, tokens[start:])
	}
	return parts
}

// parameterName returns what a function's or a template's parameter declares, if anything.
func parameterName(part []token) Name {
	part = slices.DeleteFunc(slices.Clone(part), func(t token) bool { return t.Text == "..." })
	if i := index(part, "class", "typename"); i >= 0 && i+1 < len(part) && (i+2 == len(part) || part[i+2].Text == "=") {
		return Name{Text: part[i+1].Text, Start: part[0].Start, End: part[i+1].End}
	}
	if d := readDeclaration(part, false); len(d.names) > 0 && !d.class {
		return d.names[0]
	}
	return Name{}
}

// readDeclaration reads a statement, which declares nothing if it is an expression. Only outside
// functions may a name be qualified. With no types to go by, "a * b;" counts as a declaration.
func readDeclaration(tokens []token, outside bool) (d declaration) {
	if len(tokens) > 2 && has(tokens[:1], "using", "namespace") && tokens[1].Text != "namespace" {
		name := tokens[len(tokens)-2]
		if tokens[2].Text == "=" {
			name = tokens[1]
		}
		d.names = []Name{{Text: name.Text, Type: tokens[len(tokens)-2].Text, Start: tokens[0].Start, End: tokens[len(tokens)-1].End}}
		return d
	}
	r := declaratorReader{tokens: tokens, outside: outside}
	for more := true; more; {
		more = r.next(&d) && r.skipToComma()
	}
	return d
}

// A declaratorReader goes through the declarators of one statement.
type declaratorReader struct {
	tokens   []token
	at       int
	outside  bool
	typ      string // the last word of the type, once that is known
	constant bool   // the type is
}

func (r *declaratorReader) skipToComma() bool {
	for ; r.at < len(r.tokens); r.at++ {
		if t := r.tokens[r.at].Text; t == "<" {
			r.at = max(r.at, closeAngle(r.tokens, r.at))
		} else if t == "," {
			r.at++
			return true
		}
	}
	return false
}

// next reads words as far as the end of a name that is being declared, and reports whether more may follow.
func (r *declaratorReader) next(d *declaration) bool {
	var last token // the latest word, which is the name unless another follows
	var owner, keyword string
	constant, special := r.constant, false
	declare := func(name token, end int) {
		d.names = append(d.names, Name{Text: name.Text, Type: r.typ, Start: r.tokens[0].Start, End: end})
	}
words:
	for ; r.at < len(r.tokens); r.at++ {
		t, rest := r.tokens[r.at], r.tokens[r.at+1:]
		switch {
		case slices.Contains(attributes, t.Text) && len(rest) > 0 && rest[0].Text == "(":
			if r.at++; t.Text == "decltype" {
				r.typ = t.Text
			}
		case specifiers[t.Text], t.Kind == cxx.String, t.Text == "[" && len(t.inside) == 1 && t.inside[0].Text == "[":
			if has([]token{t}, "struct", "class", "union", "enum") && keyword != "enum" {
				keyword = t.Text
			} else if keyword == "enum" && has([]token{t}, "struct", "class") {
				keyword = "scoped"
			}
			constant = constant || t.Text == "const"
			r.constant = r.constant || t.Text == "constexpr" || t.Text == "const" && r.typ == ""
		case t.Text == "operator" && r.outside && index(rest, "(") >= 0:
			n := max(index(rest, "("), 1)
			r.typ, r.at = cmp.Or(r.typ, last.Text, t.Text), r.at+n+1
			last = token{Token: cxx.Token{Kind: cxx.Name, Text: "operator" + rest[0].Text, End: t.End}}
			break words
		case t.Kind == cxx.Name && (fundamentals[t.Text] || !keywords[t.Text]):
			if t.Text != "final" {
				r.typ, last, special = cmp.Or(last.Text, r.typ), t, false
			}
		case t.Text == "::":
			owner, last = last.Text, token{}
			if len(rest) > 1 && (rest[1].Kind == cxx.Name || has(rest[1:2], "*", "&", "<")) && rest[0].Text != "operator" && rest[0].Text != "~" {
				owner = "" // it is a part of the type
			}
		case t.Text == "<" && last.Text != "" && closeAngle(r.tokens, r.at) > 0:
			r.at, special = closeAngle(r.tokens, r.at), true
		case (t.Text == "*" || t.Text == "&" || t.Text == "&&") && r.typ+last.Text != "":
			r.typ, last, special = cmp.Or(last.Text, r.typ), token{}, false
			constant = constant && t.Text != "*"
		case t.Text == "~" && owner != "":
		case keyword != "" && r.typ == "" && (t.Text == "{" || t.Text == ";" || t.Text == ":"):
			body := index(r.tokens[r.at:], "{")
			if d.class, d.special, d.end, r.typ = true, special, r.at, cmp.Or(last.Text, keyword); last.Text != "" {
				declare(last, last.End)
			}
			if body < 0 {
				return false
			}
			if r.at += body; keyword == "enum" {
				for _, part := range splitAtCommas(r.tokens[r.at].inside) {
					if len(part) > 0 {
						declare(part[0], last.End)
					}
				}
			}
			last = token{}
		default:
			break words
		}
	}
	end := token{Token: cxx.Token{Text: ";"}}
	if r.at < len(r.tokens) {
		end = r.tokens[r.at]
	}
	if n := len(end.inside); end.Text == "(" && n > 1 && has(end.inside[:1], "*", "&") && r.at+1 < len(r.tokens) && has(r.tokens[r.at+1:r.at+2], "(", "[") {
		r.typ, last = cmp.Or(last.Text, r.typ), end.inside[n-1] // a pointer to a function or an array
		end, constant = r.tokens[r.at+1], has(end.inside, "const")
		end.Text = "["
	} else if end.Text == "[" && last.Text == "" && r.typ == "auto" || end.Text == "[" && last.Text == "auto" {
		for _, t := range end.inside {
			if t.Kind == cxx.Name {
				declare(t, end.End)
			}
		}
		return false
	}
	if r.typ == "" && owner == "" || last.Kind != cxx.Name || keywords[last.Text] || !r.outside && (owner != "" || special) ||
		!has([]token{end}, ";", ",", "=", "(", "[", "{", ":") {
		return false
	}
	if len(d.names) == 0 {
		d.owner, d.special, d.end = owner, special, min(r.at+1, len(r.tokens))
	}
	if end.Text == "(" || end.Text == "[" {
		last.End = end.End
	}
	declare(last, last.End)
	if end.Text == "(" && r.outside && (len(end.inside) == 0 || end.inside[0].Kind != cxx.Number && end.inside[0].Kind != cxx.String) {
		d.list, d.names[len(d.names)-1].Called = &end, true
		return false
	}
	d.variable = d.variable || !constant && !has(r.tokens[:min(r.at, 8, len(r.tokens))], "constexpr")
	return true
}

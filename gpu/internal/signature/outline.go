package signature

import (
	"math"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// Role says what an Item is.
type Role uint8

// The roles.
const (
	Function Role = iota
	Kernel
	Class    // also an enum
	Alias    // of a type or a namespace, or a using-declaration
	Variable // also a constant
	Macro    // a #define or an #undef
	Addition // to the class or template of its name: a member's definition, or a specialisation
	Expanded // a macro's call, which may declare what its arguments name
	Namespace
	Include
	Setting // a using-directive or a #pragma pack, which bears on all that follows
	Mark    // a line of a conditional, or a namespace's brace
)

// An Item is a directive, or a declaration outside any function or class.
type Item struct {
	Role             Role
	Start, End, Line int
	Body             int // where a function's body starts, or else End
	Words            string
	Names            []Name
	Scopes           []string // its namespaces, from the outermost
	Within           []*Block

	Promise  bool // it leaves the definition to another item
	Mutable  bool // it has a variable that lasts from launch to launch, and can change
	Template bool

	// Key tells the overloads and the additions of one name apart.
	Key         string
	Takes       []string // the names in the types of a function's parameters
	Least, Most int      // of its arguments

	Uses   []Use    // what it needs from outside itself
	Tests  []string // the names that it asks the preprocessor about
	Locals []Name   // its parameters, members and variables
}

// A Block is a conditional or a namespace, as the items that open, divide and close it.
type Block struct{ Marks []*Item }

// A Name is one that something declares.
type Name struct {
	Text, Type string // the last word of its type, or of its result's
	Start, End int    // of its declaration, without a body or a value
	Called     bool   // it is a function's
	Member     bool   // of the item's class
	From, To   int    // where a local one is known
}

// A Use is a name, or "operator+" and the like.
type Use struct {
	Name, In  string // In is the name before its "::"
	Arguments int    // or -1 if it is not called
	Launched  bool
	Condition bool // of an #if
}

// Outline returns the items of src in order. Like Scan it doesn't run the preprocessor, and any text has an outline.
func Outline(src string) []*Item {
	tokens, directives := tokensAndDirectives(src)
	o := outliner{directives: directives}
	o.declarations(nest(tokens, len(src)+1))
	o.reach(math.MaxInt)
	for _, item := range o.items {
		item.End, item.Body = min(item.End, len(src)), min(item.Body, len(src))
	}
	return o.items
}

type outliner struct {
	items                  []*Item
	directives             []cxx.Token // that are still to come
	scopes                 []string
	namespaces, conditions []*Block
}

func (o *outliner) add(role Role, first token, end int) *Item {
	item := &Item{Role: role, Start: first.Start, End: end, Body: end, Line: first.Line, Scopes: slices.Clone(o.scopes), Within: slices.Clone(o.conditions)}
	if first.Kind != cxx.Directive || role == Include {
		item.Within = append(item.Within, o.namespaces...)
	}
	o.items = append(o.items, item)
	return item
}

// reach adds the directives in front of an offset.
func (o *outliner) reach(offset int) {
	for ; len(o.directives) > 0 && o.directives[0].Start < offset; o.directives = o.directives[1:] {
		d := o.directives[0]
		word, role, open := d.Arg(0), Mark, len(o.conditions)
		switch {
		case (word == "define" || word == "undef") && len(d.Args) > 1:
			role = Macro
		case word == "include":
			role = Include
		case word == "pragma" && d.Arg(1) == "pack":
			role = Setting
		case strings.HasPrefix(word, "if") && open < maxDepth:
			o.conditions = append(o.conditions, &Block{})
		case open == 0 || !strings.HasPrefix(word, "el") && word != "endif":
			continue
		}
		item := o.add(role, token{Token: d}, d.End)
		item.Words = join(plain(d.Args))
		item.readDirective(d)
		switch role {
		case Macro:
			item.Names, item.Scopes = []Name{{Text: d.Arg(1), Start: d.Start, End: d.End}}, nil
		case Include:
			item.Key = d.Arg(1)
		case Mark:
			block := o.conditions[len(o.conditions)-1]
			if block.Marks = append(block.Marks, item); word == "endif" {
				o.conditions = o.conditions[:open-1]
			}
		}
	}
}

func plain(list []cxx.Token) (tokens []token) {
	for _, t := range list {
		tokens = append(tokens, token{Token: t})
	}
	return tokens
}

// readDirective notes the names in a directive that is the item, or lies inside it.
func (item *Item) readDirective(d cxx.Token) {
	word, args := d.Arg(0), plain(d.Args)
	switch {
	case word == "define" && len(args) > 2:
		w, body := walker{item: item, known: map[string]int{}}, nest(args[2:], d.End)
		if args[2].Text == "(" && args[2].Start == args[1].End {
			for _, parameter := range body[0].inside {
				w.known[parameter.Text]++
			}
			body = body[1:]
		}
		w.block(body, d.Start, d.End, false)
	case word == "pragma" && d.Arg(1) == "unroll":
		(&walker{item: item}).expression(args[2:], d.End)
	case strings.HasPrefix(word, "if") || strings.HasPrefix(word, "elif"):
		for i, t := range args {
			if i == 0 || t.Kind != cxx.Name || t.Text == "defined" {
				continue
			}
			item.Uses = append(item.Uses, Use{Name: t.Text, Arguments: -1, Condition: true})
			if strings.HasSuffix(word, "def") || has(args[max(i-2, 0):i], "defined") {
				item.Tests = append(item.Tests, t.Text)
			}
		}
	}
}

// declarations adds the items of a file or a namespace.
func (o *outliner) declarations(tokens []token) {
	for len(tokens) > 0 {
		var statement []token
		statement, tokens = cutStatement(tokens)
		o.reach(statement[0].Start)
		if head, last := statement[:len(statement)-1], statement[len(statement)-1]; last.Text == "{" && opensScope(head) {
			o.namespace(head, last)
		} else if statement[0].Text != ";" {
			item := o.add(Variable, statement[0], last.End)
			item.read(statement)
			for _, d := range o.directives {
				if d.Start >= item.End {
					break
				}
				item.readDirective(d)
				item.Words += "\n" + join(plain(d.Args))
			}
		}
	}
}

func (o *outliner) namespace(head []token, body token) {
	block, outer := &Block{}, o.scopes
	o.namespaces = append(o.namespaces, block)
	open := o.add(Namespace, head[0], body.Start+1)
	if open.Words = join(head); scopeName(head) != "" {
		for name := range strings.SplitSeq(scopeName(head), "::") {
			open.Names = append(open.Names, Name{Text: name, Start: open.Start, End: body.Start})
			if head[0].Text != "inline" && len(o.scopes) < maxDepth {
				o.scopes = append(slices.Clip(o.scopes), name)
			}
		}
	}
	o.declarations(body.inside)
	o.reach(body.End)
	block.Marks = []*Item{open, o.add(Mark, token{Token: cxx.Token{Start: body.End - 1}}, body.End)}
	o.scopes, o.namespaces = outer, o.namespaces[:len(o.namespaces)-1]
}

// cutStatement cuts after the first ";", or after the first braces that need none.
func cutStatement(tokens []token) (statement, rest []token) {
	valued := false
	for i, t := range tokens {
		ends := t.Text == ";"
		if t.Text == "{" && !valued {
			head := tokens[:i]
			continues := i+1 < len(tokens) && has(tokens[i+1:i+2], ",", "{", ";") // as a member's initialiser does
			ends = !continues && (i == 0 || opensScope(head) || isFunction(head) || has(head[i-1:], "else", "do", "try", ":"))
			valued = !ends && !isFunction(head)
		}
		if ends {
			return tokens[:i+1], tokens[i+1:]
		}
	}
	return tokens, nil
}

// read finds what a statement declares and uses.
func (item *Item) read(statement []token) {
	item.Words = join(statement)
	parameters, head := cutTemplate(statement)
	item.Template = len(head) < len(statement)
	d := readDeclaration(head, true)
	item.Names = d.names
	w := walker{item: item, known: map[string]int{}}
	if d.owner == "" && !d.special && (!item.Template || len(parameters) > 0) {
		w.declarator = d.list
	}
	w.statement(statement, item.End)

	switch {
	case len(head) > 1 && head[0].Text == "using" && head[1].Text == "namespace":
		item.Role, item.Names = Setting, nil
	case d.owner != "" && !has(head, "using"), item.Template && len(parameters) == 0 && len(d.names) > 0, d.special:
		item.Role, item.Names = Addition, []Name{{Text: d.names[0].Text}}
		if item.Key = join(statement[:min(d.end+len(statement)-len(head), len(statement))]); d.owner != "" {
			item.Names[0].Text = d.owner
		}
	case d.class:
		item.Role, item.Promise = Class, !has(head, "{")
		item.Mutable = len(d.names) > 1 && has(head, "__device__", "__constant__") && !has(head, "const", "constexpr")
	case has(head, "typedef", "using", "namespace"):
		item.Role = Alias
	case d.list != nil:
		item.readFunction(head, d.list.inside, parameters)
	case len(d.names) == 0 && len(head) > 1 && head[1].Text == "(" && head[0].Text != "static_assert":
		item.Role = Expanded
		for _, part := range splitAtCommas(head[1].inside) {
			if len(part) == 1 && part[0].Kind == cxx.Name && !keywords[part[0].Text] {
				item.Names = append(item.Names, Name{Text: part[0].Text, Start: item.Start, End: item.End})
			}
		}
	default:
		item.Mutable = d.variable && !has(head, "__shared__")
		item.Promise = has(head, "extern") && !has(head, "=", "__shared__")
	}
	if (item.Role == Function || item.Role == Addition) && has(head, "__global__") {
		item.Role = Kernel
	}
	for i := range item.Names {
		item.Names[i].Start = item.Start
	}
}

func (item *Item) readFunction(head, list, templateParameters []token) {
	item.Role, item.Promise = Function, !has(head, "{")
	if i := index(head, "{"); i > 0 {
		item.Body = head[i].Start
	}
	own := map[string]bool{}
	for _, part := range splitAtCommas(templateParameters) {
		own[parameterName(part).Text] = true
	}
	for _, part := range splitAtCommas(list) {
		if i := index(part, "="); i >= 0 {
			part = part[:i]
		} else if !has(part, "...") {
			item.Least++
		}
		if item.Most++; has(part, "...") {
			item.Most = math.MaxInt32
		}
		name := parameterName(part).Text
		for _, t := range part {
			switch {
			case t.Text == name || t.Text == "&" || t.Text == "const" || t.Text == "__restrict__":
			case own[t.Text]:
				item.Key += "? "
			default:
				if item.Key += t.Text + " "; t.Kind == cxx.Name && !keywords[t.Text] {
					item.Takes = append(item.Takes, t.Text)
				}
			}
		}
		item.Key += ","
	}
	if item.Key == "void ," {
		item.Key, item.Least, item.Most = "", 0, 0
	}
}

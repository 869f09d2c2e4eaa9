package edit

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
)

// Completion lists what could replace code[Start:End].
type Completion struct {
	Start, End int
	Matches    []Match
}

// Match is one way to complete a word.
type Match struct {
	Text string
	// Kind is "function", "instance", "class", "property", "module" or "keyword":
	// the words for which JupyterLab has icons.
	Kind      string
	Signature string // the type, or a package's path
}

// placeholder stands for the unfinished word, which may be empty or a keyword.
const placeholder = "ˍ"

// Complete proposes endings for the word in front of offset: members after a dot,
// paths in an import, and otherwise the names in scope, the nearest first.
func Complete(s *cell.Session, code string, offset int) Completion {
	offset = clamp(code, offset)
	before := scan(code[:offset])
	if before.inLiteral && (before.inner().imports || before.previous.token == token.IMPORT) {
		return completeImport(code, before.last.offset+1, offset)
	}
	start, end := wordAt(code, offset)
	c := proposals{Completion: Completion{Start: start, End: offset}, prefix: code[start:offset], seen: map[string]bool{}}
	number := before.last.token == token.INT || before.last.token == token.FLOAT
	if before.inLiteral || before.inComment || c.prefix != "" && !isName(c.prefix) ||
		number && before.last.offset+len(before.last.text) == offset {
		return c.Completion
	}
	at := locate(s, code, start, end, placeholder)
	if x := at.operand(); x != nil {
		c.selectors(at.packages(x), at.typeOf(x))
	} else if scan(code[:start]).last.token != token.PERIOD {
		c.names(at)
	}
	// Letter case counts only where it tells matches apart.
	exact := slices.DeleteFunc(slices.Clone(c.Matches), func(m Match) bool { return !strings.HasPrefix(m.Text, c.prefix) })
	if len(exact) > 0 {
		c.Matches = exact
	}
	return c.Completion
}

func completeImport(code string, start, end int) Completion {
	c := Completion{Start: start, End: end}
	for _, path := range append(native.LocalPaths(code[start:end]), library.Paths()...) {
		if strings.HasPrefix(path, code[start:end]) {
			c.Matches = append(c.Matches, Match{Text: path, Kind: "module"})
		}
	}
	return c
}

type proposals struct {
	Completion
	prefix string
	seen   map[string]bool
}

// wants reports whether name fits and is new.
func (c *proposals) wants(name string) bool {
	if len(name) < len(c.prefix) || !strings.EqualFold(name[:len(c.prefix)], c.prefix) || c.seen[name] {
		return false
	}
	c.seen[name] = true
	return name != placeholder && name != "_" && isName(name) && !strings.HasPrefix(name, "_gpunb_") // the kernel's own
}

func (c *proposals) add(obj types.Object) {
	if !c.wants(obj.Name()) {
		return
	}
	m := Match{Text: obj.Name(), Kind: "instance"}
	if obj.Type() != types.Typ[types.Invalid] {
		m.Signature = types.TypeString(obj.Type(), front.Qualifier)
	}
	switch obj := obj.(type) {
	case *types.Func, *types.Builtin:
		m.Kind = "function"
	case *types.TypeName:
		m.Kind, m.Signature = "class", ""
	case *types.PkgName:
		m.Kind, m.Signature = "module", front.Spelt(obj.Imported().Path())
	case *types.Var:
		if obj.IsField() {
			m.Kind = "property"
		}
	}
	c.Matches = append(c.Matches, m)
}

func (c *proposals) selectors(pkgs []*types.Package, t types.Type) {
	if len(pkgs) > 0 {
		// Of several packages, the first in which the word could still be a name.
		pkg := pkgs[max(0, slices.IndexFunc(pkgs, func(pkg *types.Package) bool {
			return len(pkgs) > 1 && slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool { return strings.HasPrefix(name, c.prefix) })
		}))]
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				c.add(pkg.Scope().Lookup(name))
			}
		}
	} else if t != nil {
		for _, obj := range members(t) {
			c.add(obj)
		}
	}
	slices.SortFunc(c.Matches, func(a, b Match) int { return cmp.Compare(a.Text, b.Text) })
}

func (c *proposals) names(at site) {
	if t := at.literal(); t != nil {
		for f := range t.Underlying().(*types.Struct).Fields() {
			if accessible(f) {
				c.add(f)
			}
		}
	}
	for scope := at.ScopeAt(at.offset); scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if obj := scope.Lookup(name); at.visible(obj) {
				c.add(obj)
			}
		}
	}
	for _, name := range at.session.AutoNames() {
		if c.wants(name) {
			path, _ := at.session.AutoImport(name)
			c.Matches = append(c.Matches, Match{Text: name, Kind: "module", Signature: path})
		}
	}
	for tok := token.BREAK; tok <= token.VAR; tok++ {
		if c.wants(tok.String()) {
			c.Matches = append(c.Matches, Match{Text: tok.String(), Kind: "keyword"})
		}
	}
}

package export

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"
)

// A notebook may declare one name many times, and a Go package only once. So each
// declaration is a symbol, and code is kept as a template: text with references to
// symbols, whose names are chosen when every cell has been seen.

type kind int

const (
	kindImport  kind = iota
	kindFixed        // a constant or a type
	kindVar          // one variable for each run of declarations with one type
	kindFunc         // likewise one function, or method, for each signature
	kindOwn          // something that the exporter declares
	kindVersion      // one of the bodies that a function has had
	kindLate         // text that depends on later cells
)

type symbol struct {
	id   int
	kind kind
	name string // as the notebook has it

	path     string        // of an import
	typ      string        // template of a variable's type
	slot     string        // reference to the variable that holds a method's current version
	owner    *symbol       // the type of a method
	methods  []*types.Func // all that have been declared for a type
	versions []*symbol     // of a function
	function *symbol       // of a version
	late     func() string

	step       int       // the run of Go that declared it first
	typeOfCell int       // for a type, the cell that declares it
	shown      bool      // statements have used the type
	global     bool      // the variable is used outside the statements that declare it
	partners   []*symbol // variables that share a declaration with it
	final      string    // its name in the program
}

// mark brackets a symbol's number in a template. Go source cannot contain it.
const mark = "\x00"

func (s *symbol) ref() string { return mark + strconv.Itoa(s.id) + mark }

// key is the symbol's place in a scope.
func (s *symbol) key() string {
	if s.owner != nil {
		return s.owner.ref() + s.name
	}
	return s.name
}

// hoist makes a variable one of the package. One statement cannot both declare a
// local variable and assign to such a one, so its partners go along.
func (s *symbol) hoist() {
	if s.kind == kindVar && !s.global {
		s.global = true
		for _, partner := range s.partners {
			partner.hoist()
		}
	}
}

func (p *program) newSymbol(k kind, name string) *symbol {
	s := &symbol{id: len(p.symbols), kind: k, name: name, step: p.step}
	p.symbols = append(p.symbols, s)
	return s
}

// later returns a reference to text that is made when the program is written.
func (p *program) later(text func() string) string {
	s := p.newSymbol(kindLate, "")
	s.late = text
	return s.ref()
}

// imported returns the symbol of a package under a name.
func (p *program) imported(name, path string) *symbol {
	key := [2]string{name, path}
	if p.imports[key] == nil {
		p.imports[key] = p.newSymbol(kindImport, name)
		p.imports[key].path = path
	}
	return p.imports[key]
}

// render returns a template as it stands in the program, and notes the imports it uses.
func (p *program) render(template string, used map[*symbol]bool) string {
	parts := strings.Split(template, mark)
	for i := 1; i < len(parts); i += 2 {
		id, _ := strconv.Atoi(parts[i])
		s := p.symbols[id]
		switch parts[i] = s.final; {
		case s.kind == kindLate:
			parts[i] = p.render(s.late(), used)
		case s.kind == kindVersion && len(s.function.versions) == 1:
			parts[i] = s.function.final
		case s.kind == kindImport:
			used[s] = true
		}
	}
	return strings.Join(parts, "")
}

// chooseNames gives each name to its import, or else to what it last meant. The
// others get a suffix that makes them unlike every identifier of the notebook.
func (p *program) chooseNames() {
	taken := map[string]bool{"main": true, "init": true}
	for name := range p.predeclared {
		taken[name] = true
	}
	for _, name := range types.Universe.Names() { // types are also spelled by the exporter
		if _, isType := types.Universe.Lookup(name).(*types.TypeName); isType || name == "new" || name == "nil" {
			taken[name] = true
		}
	}
	claim := func(s *symbol) {
		if s.final == "" && !taken[s.key()] {
			s.final, taken[s.key()] = s.name, true
		}
	}
	for _, s := range p.symbols {
		if s.kind == kindImport {
			claim(s)
		}
	}
	for _, s := range p.latest {
		claim(s)
	}
	for i := range p.symbols {
		if s := p.symbols[len(p.symbols)-1-i]; s.kind < kindOwn || s.kind == kindOwn && !p.words[s.name] {
			claim(s)
		}
	}
	count := map[string]int{}
	for _, s := range p.symbols {
		if s.kind == kindLate {
			continue
		}
		base := s.name + "_"
		if s.kind == kindVersion {
			base += "v"
		}
		for s.final == "" {
			count[base]++
			if name := base + strconv.Itoa(count[base]); !taken[name] && !p.words[name] {
				s.final, taken[name] = name, true
			}
		}
		if s.typeOfCell > 0 && s.shown && s.final != s.name {
			p.notes = append(p.notes, fmt.Sprintf("cell %d: the type %s is named %s, as %%T will show, since %[2]s has another meaning too", s.typeOfCell, s.name, s.final))
		}
	}
}

package share

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Cell is the CUDA C++ of one cell.
type Cell struct {
	ID      string // the same for all its runs and edits; without one, its text tells it apart
	Name    string // such as "In[3]"
	Line    int    // that Text starts on
	Text    string
	Options []string
	Dir     string // where it ran, if that is known
	Program bool   // it has a main
	// Headers has the text of each local header that it includes, followed by those that that includes.
	Headers map[string]string
}

// Cells are the cells that have succeeded. The zero value has none.
type Cells struct{ units []*unit } // the latest last

// Add takes a cell in the place of its last run, and returns the names that it has to lend.
func (cs *Cells) Add(c Cell) (names []string) {
	u := read(c)
	cs.units = append(cs.besides(u), u)
	for _, it := range u.items {
		for _, n := range it.Names {
			if it.lendable() && !it.Mutable && it.Role != signature.Kernel && it.Line > 0 && !slices.Contains(names, n.Text) && len(names) < 100 {
				names = append(names, n.Text)
			}
		}
	}
	return names
}

func (cs *Cells) besides(u *unit) []*unit {
	return slices.DeleteFunc(slices.Clone(cs.units), func(other *unit) bool { return other.key == u.key })
}

// A unit is a cell that has been read.
type unit struct {
	Cell
	key      string
	items    []*item
	of       map[*signature.Item]*item
	named    map[string][]*item
	settings []*item         // what comes along with any of its items
	mentions map[string]bool // the names that its code uses
	locals   map[string]bool
	tests    map[string]bool // the names that it gives to #ifdef and the like
}

type item struct {
	*signature.Item
	unit   *unit
	text   string
	macros []string // those of a header's Names that are macros
}

func read(c Cell) *unit {
	u := &unit{
		Cell: c, key: cache.Digest(cmp.Or(c.ID, c.Text)), of: map[*signature.Item]*item{},
		named: map[string][]*item{}, mentions: map[string]bool{}, locals: map[string]bool{}, tests: map[string]bool{},
	}
	for i, option := range header.JoinOptions(c.Options) {
		if definition, ok := strings.CutPrefix(option, "-D"); ok {
			name, value, valued := strings.Cut(definition, "=")
			if !valued {
				value = "1"
			}
			text := "#define " + name + " " + value
			for _, it := range signature.Outline(text) {
				it.Start, it.End, it.Line = i-len(c.Options), i-len(c.Options), 0
				u.add(&item{Item: it, text: text})
			}
		}
	}
	for _, it := range signature.Outline(c.Text) {
		u.add(&item{Item: it, text: c.Text[it.Start:it.End]})
	}
	return u
}

func (u *unit) add(it *item) {
	it.unit, u.of[it.Item], u.items = u, it, append(u.items, it)
	if text, local := u.Headers[strings.Trim(it.Key, `"`)]; it.Role == signature.Include && local {
		it.readHeader(text)
	} else if it.Role == signature.Include || it.Role == signature.Setting {
		u.settings = append(u.settings, it)
	}
	for _, n := range it.Names {
		if list := u.named[n.Text]; len(list) == 0 || list[len(list)-1] != it {
			u.named[n.Text] = append(list, it)
		}
	}
	for _, use := range it.Uses {
		u.mentions[use.Name] = u.mentions[use.Name] || !use.Condition
	}
	for _, scope := range it.Scopes {
		u.mentions[scope] = true
	}
	for _, n := range it.Locals {
		u.locals[n.Text] = true
	}
	for _, name := range it.Tests {
		u.tests[name] = true
	}
}

// readHeader makes an #include stand for all that the header declares.
func (it *item) readHeader(text string) {
	file := read(Cell{Text: text})
	for _, inner := range file.items {
		if it.Mutable = it.Mutable || inner.Mutable; inner.Role == signature.Namespace || inner.Role == signature.Expanded {
			continue
		}
		for _, n := range inner.Names {
			if it.Names = append(it.Names, n); inner.Role == signature.Macro {
				it.macros = append(it.macros, n.Text)
			}
		}
		for _, use := range inner.Uses {
			if file.named[use.Name] == nil && !strings.HasPrefix(use.Name, "operator") {
				it.Uses = append(it.Uses, use)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.tests)) { // which the cell may have set for it
		it.Uses = append(it.Uses, signature.Use{Name: name, Arguments: -1, Condition: true})
	}
}

// defines reports whether the item settles what its names mean.
func (it *item) defines() bool {
	return !it.Promise && it.Role != signature.Addition && it.Role != signature.Namespace && it.Role != signature.Expanded
}

// mayDefine reports whether the item will do for a name that nothing defines.
func (it *item) mayDefine() bool {
	makesKernel := func(macro *item) bool { return strings.Contains(macro.Words, "__global__") }
	return it.Role == signature.Namespace || it.Role == signature.Expanded && len(it.Uses) > 0 && !slices.ContainsFunc(it.unit.named[it.Uses[0].Name], makesKernel)
}

func (it *item) lendable() bool {
	return it.defines() && len(it.Names) > 0 && it.name() != "main"
}

func (it *item) name() string {
	if len(it.Names) == 0 {
		return ""
	}
	return it.Names[0].Text
}

// header returns the file that an #include names.
func (it *item) header() string {
	return strings.Trim(strings.TrimPrefix(strings.ReplaceAll(it.Words, " ", ""), "include"), `"<>`)
}

// includes returns the unit's #include of one of some system headers, or nil.
func (u *unit) includes(headers ...string) *item {
	for _, it := range u.settings {
		if slices.Contains(headers, it.header()) {
			return it
		}
	}
	return nil
}

func (it *item) takes(arguments int) bool { return it.Least <= arguments && arguments <= it.Most }

func (it *item) scope() string { return strings.Join(it.Scopes, "::") }

func (it *item) isOperator() bool {
	return it.Role == signature.Function && strings.HasPrefix(it.name(), "operator") && !isWord(it.name())
}

func isWord(name string) bool { return wordAround(name, 0) == [2]int{0, len(name)} }

// marks returns the lines and braces that must stand around the item.
func (it *item) marks() (marks []*item) {
	seen := map[*signature.Block]bool{}
	for blocks := slices.Clone(it.Within); len(blocks) > 0; blocks = blocks[1:] {
		if !seen[blocks[0]] {
			seen[blocks[0]] = true
			for _, mark := range blocks[0].Marks {
				marks, blocks = append(marks, it.unit.of[mark]), append(blocks, mark.Within...)
			}
		}
	}
	return marks
}

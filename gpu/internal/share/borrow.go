package share

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Source is a cell with all that it borrows.
type Source struct {
	Text    string
	Options []string
	// Borrowed has the names that come from other cells. It is empty if Text is just the cell's.
	Borrowed map[string]Edition
	// Notes are about what it seems to borrow, and doesn't.
	Notes []string
}

// An Edition tells a borrowed definition from one that means something else.
type Edition struct{ Cell, Meaning string }

// Changed returns the names that a cell would now borrow differently than it did, and whether each still comes from the same cell.
func (cs *Cells) Changed(c Cell, was Source) (names []string, edited bool) {
	now, _ := cs.Source(c) // it has the names even then
	edited = true
	for _, name := range slices.Sorted(maps.Keys(was.Borrowed)) {
		if old, fresh := was.Borrowed[name], now.Borrowed[name]; old.Meaning != fresh.Meaning {
			names, edited = append(names, name), edited && (fresh.Cell == old.Cell || fresh.Cell == "")
		}
	}
	return names, edited && len(names) > 0
}

// Source returns what is to be compiled for a cell. The error is about a variable that it would have to copy.
func (cs *Cells) Source(c Cell) (Source, error) {
	s := Source{Text: c.Text, Options: c.Options}
	if len(cs.units) == 0 {
		return s, nil
	}
	b := borrower{resolver: cs.resolver(c), user: map[*item]*item{}, seen: map[*item]bool{}, twins: map[string]*item{}}
	b.gather()
	s.Notes = b.notes()
	if len(b.user) == 0 {
		return s, nil
	}
	borrowed := slices.SortedFunc(maps.Keys(b.user), b.compare)
	s.Text, s.Options, s.Borrowed = b.write(borrowed), b.options(borrowed), map[string]Edition{}
	var err error
	for _, it := range borrowed {
		if name := it.name(); name != "" && it.Role != signature.Namespace || it.Role == signature.Include && b.seen[it] {
			if it.Role == signature.Include {
				name = it.header()
			}
			s.Borrowed[name] = Edition{cache.Digest(s.Borrowed[name].Cell, it.unit.key), cache.Digest(s.Borrowed[name].Meaning, it.words())}
		}
		if it.Mutable && !it.Promise && b.ownTwin(it) == nil {
			err = cmp.Or(err, b.refuse(it))
		}
	}
	return s, err
}

// A borrower collects what one cell needs of the others.
type borrower struct {
	*resolver
	user  map[*item]*item  // for each borrowed item, the first that needed it
	seen  map[*item]bool   // those that the cell's own code names
	twins map[string]*item // by id, the one that stands for all copies of a type, a variable or a header
}

func (b *borrower) gather() {
	for queue := b.own.code(); len(queue) > 0; queue = queue[1:] {
		user := queue[0]
		for _, it := range b.needs(user) {
			if it.unit == b.own {
				continue
			}
			it = b.standIn(it)
			if b.seen[it] = b.seen[it] || user.unit == b.own; b.user[it] == nil {
				if b.user[it] = user; it.Role != signature.Macro { // whose needs are its user's
					queue = append(queue, it)
				}
			}
		}
	}
}

// needs returns the items that one uses, with the macros that it expands and what those use.
func (r *resolver) needs(user *item) []*item {
	list, known := r.needed[user]
	if known {
		return list
	}
	seen := map[*item]bool{user: true}
	var visit func(it *item)
	add := func(items []*item) {
		for _, it := range items {
			if !seen[it] {
				if seen[it], list = true, append(list, it); it.Role == signature.Macro {
					visit(it)
				}
			}
		}
	}
	visit = func(it *item) {
		loose := it.Role == signature.Macro || it.Role == signature.Addition || it.Role == signature.Include // its names may be another's locals
		for _, use := range it.Uses {
			switch here := user.unit; {
			case loose && !use.Condition && here.named[use.Name] == nil && here.locals[use.Name]:
			case here.named[use.Name] != nil, here.mentions[use.Name] && !use.Condition, !isWord(use.Name): // a macro's body is read where it is used
				add(r.lookup(here, use))
			default:
				add(r.lookup(it.unit, use))
			}
		}
		for _, mark := range it.marks() {
			for _, use := range mark.Uses {
				add(r.lookup(it.unit, use))
			}
		}
		for _, setting := range it.unit.settings {
			if setting.Start < it.Start && it.unit != r.own && (it == user || setting.Role == signature.Include) && setting.Role != it.Role {
				add([]*item{setting})
			}
		}
	}
	if user.Role != signature.Mark {
		visit(user)
	}
	r.needed[user] = list
	return list
}

// code returns the unit's items but its macros, which need nothing until they are used.
func (u *unit) code() []*item { return slices.DeleteFunc(slices.Clone(u.items), isMacro) }

func isMacro(it *item) bool { return it.Role == signature.Macro }

// words is an item without its comments and layout, but with its conditions and namespaces.
func (it *item) words() string {
	text := it.Words
	for _, mark := range it.marks() {
		text += "\n" + mark.Words
	}
	return text
}

// id is the same for items that say the same, and whose names mean the same.
func (r *resolver) id(it *item) string {
	if r.ids[it] == "" {
		parts := []string{it.words()}
		r.ids[it] = cache.Digest(parts...) // for those that lead back to it
		for _, need := range r.needs(it) {
			switch {
			case it.Role == signature.Include, need.name() == "", need.Promise, need.Role == signature.Addition, need.Role == signature.Namespace, need.isOperator():
			case need.Role == signature.Macro:
				parts = append(parts, need.words())
			default:
				parts = append(parts, r.id(need))
			}
		}
		r.ids[it] = cache.Digest(parts...)
	}
	return r.ids[it]
}

// hasIdentity reports whether two copies of an item would be worse than one.
func (it *item) hasIdentity() bool {
	return it.Mutable || it.Role == signature.Class || it.Role == signature.Addition || it.Role == signature.Include && it.name() != ""
}

// standIn returns the one item that is written for all like this. There is only one operator for given types: the latest.
func (b *borrower) standIn(it *item) *item {
	if it.isOperator() && !it.Promise {
		for _, u := range slices.Backward(b.earlier) {
			if i := slices.IndexFunc(u.named[it.name()], func(other *item) bool { return b.sameOperator(it, other) }); i >= 0 {
				return u.named[it.name()][i]
			}
		}
	}
	if !it.hasIdentity() {
		return it
	}
	if b.twins[b.id(it)] == nil {
		b.twins[b.id(it)] = it
	}
	return b.twins[b.id(it)]
}

func (b *borrower) sameOperator(x, y *item) bool {
	return x.isOperator() && y.isOperator() && !x.Promise && !y.Promise && x.Key == y.Key && x.scope() == y.scope() &&
		!slices.ContainsFunc(b.classes(x), func(class string) bool { return !b.agree(x.unit, y.unit, class) })
}

// ownTwin returns the cell's own copy of a borrowed item, or nil.
func (b *borrower) ownTwin(it *item) *item {
	for _, own := range b.own.named[it.name()] {
		if it.hasIdentity() && b.id(own) == b.id(it) || b.sameOperator(own, it) {
			return own
		}
	}
	return nil
}

// compare orders items by their cells' runs, and then as they stand.
func (b *borrower) compare(x, y *item) int {
	return cmp.Or(slices.Index(b.earlier, x.unit)-slices.Index(b.earlier, y.unit), x.Start-y.Start)
}

func (it *item) place() string { return fmt.Sprintf("%s:%d", it.unit.Name, it.unit.Line+it.Line-1) }

func (b *borrower) refuse(variable *item) error {
	first, through := variable, ""
	for ; b.user[first].unit != b.own; first = b.user[first] {
		through = ", by way of " + b.user[first].name()
	}
	what, cure := "the variable "+variable.Names[len(variable.Names)-1].Text, "or make it const"
	switch variable.Role {
	case signature.Include:
		what, cure = "a variable in "+variable.Key, "or include that here, for a copy of this cell's own"
	case signature.Function, signature.Kernel:
		what = "a static variable in " + variable.name()
	}
	return fmt.Errorf("%s: error: this uses %s (%s)%s. Cells cannot share a variable that changes, since each would have its own copy: "+
		"put the kernels that use it in one cell, pass a buffer instead, %s", b.user[first].place(), what, variable.place(), through, cure)
}

// notes describes each call that goes to CUDA's function in place of an earlier cell's, once for each name.
func (b *borrower) notes() (notes []string) {
	told := map[string]bool{}
	for _, user := range b.own.items {
		for _, use := range user.Uses {
			if it := b.overruled(use); it != nil && !told[use.Name] {
				told[use.Name] = true
				notes = append(notes, fmt.Sprintf("In this cell, %s is CUDA's function, not the one at %s. To call that one, give it another name.", use.Name, it.place()))
			}
		}
	}
	return notes
}

// options returns the cell's options, and then those of the others that their text needs.
func (b *borrower) options(borrowed []*item) []string {
	options := slices.Clone(b.own.Options)
	for _, it := range borrowed {
		theirs := header.JoinOptions(it.unit.Options)
		if it.unit.Dir != b.own.Dir {
			theirs = append(slices.Clip(theirs), "-I.")
		}
		for _, option := range theirs {
			folder, isFolder := strings.CutPrefix(option, "-I")
			if isFolder && it.unit.Dir != b.own.Dir && !strings.HasPrefix(folder, "/") {
				option = "-I" + it.unit.Dir + "/" + folder
			}
			newer := strings.HasSuffix(option, "std=c++20") && !slices.ContainsFunc(options, func(o string) bool { return strings.Contains(o, "-std") })
			if (isFolder && it.Role == signature.Include || newer) && !slices.Contains(options, option) {
				options = append(options, option)
			}
		}
	}
	return options
}

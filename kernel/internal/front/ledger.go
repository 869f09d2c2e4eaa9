package front

import (
	"cmp"
	"crypto/sha256"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// Code keeps the meaning that its names had when it was checked. The ledger says what
// those were, so that the kernel can tell what a later declaration has left behind
// (stale.go, origin.go), and declare it again if that came from an edit (again.go).

// ledger has a record for each name that cells have declared, and for each method as "T.m".
type ledger struct {
	records map[string]*record
	cells   map[[sha256.Size]byte]*notebookCell
	run     *Run   // nil between cells, and in a scope that keeps no ledger
	again   *Again // set while dependents are being declared again
	serial  int    // the last number given to a run, an Again or a version
}

// notebookCell is one cell through all its runs. Without an id, its text is its identity.
type notebookCell struct {
	hasID  bool
	number int               // its latest execution count
	code   [sha256.Size]byte // as it last ran
	// injected is its text if it overrides a parameters cell, as those that gpunb run -p adds do.
	injected string
}

// source is a run of Go that has declared something.
type source struct {
	text         string
	number, line int
	compiled     bool
	program      bool // it has a function main
}

type kind int

const (
	isConstant kind = iota
	isType
	isFunction
	isMethod
	isVariable
)

// record is a declaration that is in force.
type record struct {
	name string
	kind kind
	cell *notebookCell
	// serial is that of the run or the Again that made it. Version stays the same for as
	// long as the declaration is repeated with the same text and meaning.
	serial, version int

	source *source // nil for a magic's variable
	extent span    // of its whole declaration, which may be a group
	// Text has its tokens. A variable's is a hash of what it was made from.
	text string
	uses []use
	made *making // of a variable, if it is known

	importer *notebookCell // of a local package, whose record has a cell of its own

	again     bool   // it was declared again because of another cell's edit
	withdrawn bool   // its cell has been edited, and no longer declares it
	successor string // the name that seems to have taken its place then
	heard     bool   // a use of it has been told since
	failure   string // why it could not be declared again
}

// use is a name in a declaration, with what it meant there.
type use struct {
	name   string
	meant  *Declaration // nil for a method, a predeclared name or an automatic import
	method *types.Func
	// The cell, serial and version are those that the name's record had. They are zero if it had none.
	cell            *notebookCell
	serial, version int

	user     *notebookCell  // whose code has the use
	instance types.Instance // of a generic function
	generic  bool
	held     bool // it keeps this version of a function, where a call would find the latest
	ofValue  bool // the name is a part of the type of a variable's value
	ofShape  bool // it is an alias in a variable's type, or gives an array there its length
	ofOrigin bool // a variable's value was computed from it
	assigned bool // it gives a variable a new value
}

// Run is one execution of a cell of the notebook.
type Run struct {
	// Edited says that the cell has run before with another text, and Unchanged, with this one.
	Edited, Unchanged bool

	scope  *Scope
	outer  *Run
	cell   *notebookCell
	serial int

	uses     []use                   // of its statements and initialisers
	pending  map[string]*Declaration // its variables that have no value yet
	declared map[string]int          // how often each name has been declared since it began
	changed  map[string]bool         // those that have a new meaning or version, or were withdrawn
	added    []string                // those that the cell did not declare before
	renewed  []*record               // the stale dependents that it has declared again
	told     map[string]bool         // the names that the user has heard of
}

// Begin starts the run of a cell, whose id may be empty. Only what is declared until
// [Run.End] enters the ledger. Runs may nest, as those of a replay do.
func (s *Scope) Begin(id string, number int, code string) *Run {
	sum := sha256.Sum256([]byte(code))
	key := sum
	if id != "" {
		key = sha256.Sum256([]byte("\x00" + id))
	}
	cell, ranBefore := s.cells[key]
	if !ranBefore {
		cell = &notebookCell{hasID: id != ""}
		s.cells[key] = cell
	}
	r := &Run{Edited: ranBefore && cell.code != sum, Unchanged: cell.code == sum, scope: s, outer: s.run, cell: cell, serial: s.next()}
	r.clear()
	if cell.injected = ""; strings.HasPrefix(code, "// Parameters\n") {
		cell.injected = code
	}
	cell.number, cell.code, s.run = max(cell.number, number), sum, r
	return r
}

func (r *Run) clear() {
	r.uses, r.added, r.renewed, r.pending = nil, nil, nil, map[string]*Declaration{}
	r.declared, r.changed, r.told = map[string]int{}, map[string]bool{}, map[string]bool{}
}

// Running returns the innermost run that has not ended, or nil.
func (s *Scope) Running() *Run { return s.run }

// Cell returns a value that is equal for all runs of one cell.
func (r *Run) Cell() any { return r.cell }

// Declarer is [Run.Cell] for the cell that declares a name, or nil.
func (s *Scope) Declarer(name string) any {
	if r := s.records[name]; r != nil {
		return r.cell
	}
	return nil
}

// End ends the run.
func (r *Run) End() {
	r.scope.run = r.outer
	r.clear() // or whatever holds the run would keep the variables that it used
}

// Stop says that no more of the cell's code will run. Its variables that have no value by now never get one.
func (r *Run) Stop() {
	for name := range r.pending {
		if old := r.scope.records[name]; old != nil && old.cell == r.cell {
			old.serial, old.withdrawn = r.serial, false // the cell still spells it
		}
	}
	clear(r.pending)
}

// Missing returns the names that earlier runs of the cell declared, and this one has not.
func (r *Run) Missing() (names []string) {
	if !r.cell.hasID || !r.Edited && !r.Unchanged {
		return nil
	}
	for name, old := range r.scope.records {
		if old.cell == r.cell && old.serial < r.serial && !old.withdrawn {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Withdraw marks names that their cell no longer declares. They go on working, but for
// a magic's variables that hide a predeclared name or a package, which then come back.
func (r *Run) Withdraw(names []string) {
	s := r.scope
	for _, name := range names {
		old := s.records[name]
		if old == nil {
			continue
		}
		old.withdrawn, old.successor, old.heard, r.changed[name] = true, r.successor(old), false, true
		if old.source == nil && (types.Universe.Lookup(name) != nil || len(s.byName[name]) > 0) {
			s.changing.Lock()
			delete(s.names, name)
			s.changing.Unlock()
		}
	}
}

// successor returns a new name of the cell that is of the same kind as one that it no longer uses, or "".
func (r *Run) successor(old *record) string {
	s := r.scope
	if slices.Contains(s.behind(r.uses), old) {
		return ""
	}
	for i, name := range r.added {
		now, a, b := s.records[name], s.Lookup(old.name), s.Lookup(name)
		if now != nil && now.kind == old.kind && (old.kind != isVariable || a != nil && b != nil && types.Identical(a.Type(), b.Type())) &&
			!slices.ContainsFunc(now.uses, func(u use) bool { return u.name == old.name }) {
			r.added = slices.Delete(r.added, i, i+1)
			return name
		}
	}
	return ""
}

// enter makes a record its name's.
func (r *Run) enter(now *record) {
	s := r.scope
	if old := s.records[now.name]; now.cell == r.cell && (old == nil || old.cell != r.cell || old.withdrawn) {
		r.added = append(r.added, now.name)
	}
	s.records[now.name] = now
	r.declared[now.name]++
}

// Withdrawn reports whether the cell that declared a name no longer does.
func (s *Scope) Withdrawn(name string) bool {
	return s.records[name] != nil && s.records[name].withdrawn
}

func (l *ledger) next() int {
	l.serial++
	return l.serial
}

// newRecord returns a record for the cell that is being run or declared again, or nil if there is none.
func (l *ledger) newRecord(name string, k kind) *record {
	switch {
	case l.again != nil:
		return &record{name: name, kind: k, cell: l.again.records[0].cell, serial: l.again.serial, again: true}
	case l.run != nil:
		return &record{name: name, kind: k, cell: l.run.cell, serial: l.run.serial}
	}
	return nil
}

// enterVariable notes that a variable has its first value, just before its name stands for it.
func (s *Scope) enterVariable(d *Declaration) {
	r := d.record
	if d.record = nil; s.run == nil {
		return
	}
	if old := s.names[r.name]; old != nil && old.Entity != d.Entity {
		s.run.changed[r.name] = true
	}
	s.run.enter(r)
	delete(s.run.pending, r.name)
}

// meaning returns what a name will stand for once the running cell's variables have their values.
func (s *Scope) meaning(name string) *Declaration { return cmp.Or(s.run.pending[name], s.names[name]) }

// recordOf is meaning for the name's record.
func (s *Scope) recordOf(name string) *record {
	if d := s.run.pending[name]; d != nil {
		return d.record
	}
	return s.records[name]
}

// inOrder returns the records that pass a test, as the notebook declared them.
func (l *ledger) inOrder(pass func(*record) bool) []*record {
	list := slices.DeleteFunc(slices.Collect(maps.Values(l.records)), func(r *record) bool { return !pass(r) })
	slices.SortFunc(list, func(a, b *record) int {
		return cmp.Or(a.cell.number-b.cell.number, a.extent.start-b.extent.start, strings.Compare(a.name, b.name))
	})
	return list
}

// methodsOf returns the records of the methods that have been declared for the types of a name.
func (l *ledger) methodsOf(name string) []*record {
	return l.inOrder(func(r *record) bool { return r.kind == isMethod && r.receiver() == name })
}

func (r *record) receiver() string {
	name, _, _ := strings.Cut(r.name, ".")
	return name
}

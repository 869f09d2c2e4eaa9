package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// record enters a cell in the ledger. Its constants, types and functions have been declared.
func (c *Cell) record(variables []*Declaration) {
	s := c.scope
	if s.run == nil || c.derived {
		return
	}
	from := &source{text: c.Text, number: c.number, line: c.line, compiled: c.compiled, program: c.declaresFunction("main")}
	if s.again != nil {
		from = s.again.records[0].source
	}
	c.recordImports(from)
	// Every name has its record before any use of it is noted.
	nodes, before := map[*record]ast.Node{}, map[*record]*record{}
	var initialisers []ast.Node
	for _, decl := range c.Declarations {
		start, end := c.Extent(decl)
		add := func(name string, k kind, n ast.Node) {
			if s.again != nil && !s.again.has(name) {
				return
			}
			r := s.newRecord(name, k)
			r.source, r.extent, r.text = from, span{start, end}, c.tokensOf(n)
			nodes[r], before[r] = n, s.records[name]
			s.run.enter(r)
		}
		switch f, _ := decl.(*ast.FuncDecl); {
		case isGenDecl(decl, token.CONST):
			for _, name := range declaredNames(decl) {
				add(name.Name, isConstant, decl)
			}
		case isGenDecl(decl, token.TYPE):
			for _, spec := range decl.(*ast.GenDecl).Specs {
				if name := spec.(*ast.TypeSpec).Name.Name; name != "_" {
					add(name, isType, spec)
				}
			}
		case f == nil || f.Recv == nil && (f.Name.Name == "init" || f.Name.Name == "main" && c.compiled):
			initialisers = append(initialisers, decl)
		case f.Name.Name == "_":
		case f.Recv == nil:
			add(f.Name.Name, isFunction, f)
		default:
			add(methodName(c.Info.Defs[f.Name].(*types.Func)), isMethod, f)
		}
	}
	for _, d := range variables {
		d.record = s.newRecord(d.Object.Name(), isVariable)
		d.record.source, d.record.version, d.record.text = from, s.next(), d.Object.Type().String()
		if old := s.recordOf(d.record.name); old != nil && old.kind == isVariable {
			d.record.uses = old.uses // for the initialiser, which may read the old value
		}
		s.run.pending[d.record.name] = d
	}
	c.giveVersions(before)
	for r, n := range nodes {
		if old := before[r]; r.kind == isType && c.Unchanged[r.name] && old != nil { // it was not checked
			r.uses = slices.Clone(old.uses)
			for i, u := range r.uses {
				if u.user = r.cell; u.meant != nil && u.cell != nil {
					u = s.useOf(u.name, r.cell)
				}
				r.uses[i] = u
			}
		} else {
			r.uses = c.usesIn(n, r.cell)
		}
	}
	if s.again != nil {
		return
	}
	for _, stmt := range c.Statements {
		initialisers = append(initialisers, stmt)
	}
	for _, n := range initialisers {
		c.noteCalls(n)
		c.noteStores(n)
		s.run.uses = append(s.run.uses, c.usesIn(n, s.run.cell)...)
	}
	if c.CallsMain && !c.compiled {
		s.run.uses = append(s.run.uses, s.useOf("main", s.run.cell))
	}
}

// giveVersions lets each new record keep the version of the one before it, if it says and means the same.
func (c *Cell) giveVersions(before map[*record]*record) {
	s := c.scope
	renew := func(r *record) { r.version, s.run.changed[r.name] = s.next(), before[r] != nil }
	for r, old := range before {
		// A type that was not kept may have lost a method, unless all of its cell is the same.
		if old != nil && old.text == r.text && (r.kind != isType || c.Unchanged[r.name] || tokens(old.source.text) == tokens(r.source.text)) {
			r.version = old.version
		} else {
			renew(r)
		}
	}
	for again := true; again; {
		again = false
		for r, old := range before {
			if old == nil || r.version != old.version {
				continue
			}
			if slices.ContainsFunc(old.uses, s.stale) {
				renew(r)
				if again = true; c.compiled && r.kind == isMethod { // values keep a compiled type's methods
					renew(s.records[r.receiver()])
				}
			}
		}
	}
	for r, old := range before {
		if r.kind == isType && old != nil && !c.Unchanged[r.name] && s.again == nil {
			for _, m := range s.methodsOf(r.name) {
				if m.source == old.source { // it went with the old type
					delete(s.records, m.name)
				}
			}
		}
	}
}

func methodName(m *types.Func) string {
	if t := ReceiverOf(m); t != nil {
		return t.Obj().Name() + "." + m.Name()
	}
	return "." + m.Name()
}

// useOf returns a use of what a name means now.
func (s *Scope) useOf(name string, user *notebookCell) use {
	u := use{name: name, meant: s.meaning(name), user: user}
	if r := s.recordOf(name); r != nil {
		u.cell, u.serial, u.version = r.cell, r.serial, r.version
	}
	return u
}

// usesIn returns the uses of all that is declared outside a node.
func (c *Cell) usesIn(n ast.Node, user *notebookCell) (uses []use) {
	seen := map[use]bool{}
	ast.PreorderStack(n, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			u, ok := c.useAt(id, user)
			if u.assigned = isTarget(id, stack); ok && !seen[u] {
				seen[u], uses = true, append(uses, u)
			}
		}
		return true
	})
	return uses
}

func (c *Cell) useAt(id *ast.Ident, user *notebookCell) (u use, ok bool) {
	s, obj := c.scope, c.Info.Uses[id]
	if obj == nil {
		return use{}, false
	}
	f, isFunc := obj.(*types.Func)
	switch d := c.lookup(id.Name); {
	case isFunc && f.Signature().Recv() != nil:
		if types.IsInterface(f.Signature().Recv().Type()) {
			return use{name: "." + f.Name(), user: user}, true // the method of that name, of any type
		}
		if !FromCell(f) {
			return use{}, false
		}
		u = s.useOf(methodName(f), user)
		u.method = f.Origin()
	case obj.Parent() == types.Universe:
		return use{name: id.Name, user: user}, true
	case isImport(obj), !FromCell(obj) && d != nil && d.Object == obj:
		if u = (use{name: id.Name, meant: d, user: user}); LocalPackage(obj) != nil && d == s.names[id.Name] {
			u = s.useOf(id.Name, user)
		} else if kept, ok := s.again.keeps(id.Name); ok {
			u = kept
		}
		return u, true
	case c.Entities[obj] != nil, FromCell(obj) && obj.Pkg().Scope().Lookup(obj.Name()) == obj:
		u = s.useOf(id.Name, user)
		if kept, ok := s.again.keeps(id.Name); ok {
			u.meant, u.cell, u.serial, u.version = kept.meant, kept.cell, kept.serial, kept.version
		}
	default:
		return use{}, false
	}
	if isFunc && u.method == nil {
		u.instance = c.Info.Instances[id]
	}
	u.generic = IsGeneric(obj)
	u.held = isFunc && c.compiled && obj.Pkg() == c.Package // compiled functions call each other directly
	return u, true
}

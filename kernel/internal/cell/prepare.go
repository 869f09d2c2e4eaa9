package cell

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// Prepare compiles code that starts on the given line of a cell. If it fails,
// the session is unchanged. Otherwise the cell's imports, constants, types and
// functions are declared at once, and each variable when its declaration runs.
func (s *Session) Prepare(code string, cell, line int) (*Program, error) {
	p, err := s.compile(code, cell, line, false, nil)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Restore declares what a past cell declared, and runs none of its statements.
// Its variables are lost: code that uses one fails, until it is declared again.
// Restore every cell that was Restorable or had Variables, in order.
func (s *Session) Restore(code string, cell, line int) error {
	if _, err := s.compile(code, cell, line, true, nil); err != nil {
		return err
	}
	return nil
}

func (s *Session) compile(code string, cell, line int, restoring bool, keys literalKeys) (p *Program, err *Error) {
	if len(code) > MaxSize {
		return nil, &Error{Name: CompileError, Cell: cell, Line: line,
			Message: fmt.Sprintf("the cell has %d bytes, and the limit is %d: read large data from a file", len(code), MaxSize)}
	}
	src, errs := parse(s.fset, code, cell, line)
	keep := false
	defer func() {
		if !keep {
			src.release()
		}
	}()
	if len(errs) > 0 {
		return nil, joinErrors(errs)
	}

	if keys != nil {
		src.keyLiterals(keys)
	}
	c := s.newCompilation(src)
	if len(c.errors) > 0 {
		return nil, joinErrors(c.errors)
	}
	defer func() {
		if v := recover(); v != nil {
			p, err = nil, c.errorAt(0, Unsupported, fmt.Sprintf("gpunb cannot check this cell (%v): try it as a %%%%native cell", v))
		}
		if err != nil {
			c.abandon()
		}
	}()
	p = &Program{session: s, cell: cell, line: line, Restorable: len(src.declarationFile.Decls)+len(src.imports) > 0}
	docs, definitions := src.docs(), src.definitions()
	unchanged := map[string]bool{}
	if c.findLateMethods(); len(c.lateMethods) == 0 && src.readsAsFile() {
		src.moveVariablesToFile()
	} else {
		if !c.rebindsImport() {
			unchanged = s.unchanged(definitions)
		}
		src.dropTypes(unchanged)
		if err := src.moveConstantsToStatements(); err != nil {
			return nil, err
		}
	}
	src.callMain()
	p.result = c.captureResult()
	copies := src.hoist()
	if c.check(); len(c.errors) > 0 {
		if more := c.positionalLiterals(); keys == nil && len(more) > 0 {
			c.abandon()
			return s.compile(code, cell, line, restoring, more)
		}
		return nil, joinErrors(c.errors)
	}

	if pos := endlessInstantiation(c.Info); pos.IsValid() {
		return nil, c.errorf(pos, CompileError, "instantiation cycle")
	}
	if p.result != nil {
		p.result.finish(c)
	}
	declared := c.bind(copies, restoring)
	if !restoring {
		c.Statements = c.Info.Defs[src.function.Name].(*types.Func)
	}
	if p.functions, err = c.lower(); err != nil {
		return nil, err
	}
	if keep = c.declaresGenerics(); keep {
		c.Keep()
	}
	maps.DeleteFunc(declared, func(name string, _ *declaration) bool { return unchanged[name] })
	s.commit(c.imported, declared, definitions, p, restoring)
	maps.Copy(s.docs, docs)
	if len(c.extended) > 0 {
		s.renewValues()
	}
	if r := p.result; r != nil {
		r.expression, r.call = nil, nil
		r.receiver.Value().Set(reflect.ValueOf(func(values ...any) { p.values = r.shown(values) }))
	}
	return p, nil
}

// rebindsImport reports whether the cell gives a name to another package than it had.
func (c *compilation) rebindsImport() bool {
	for name, d := range c.imported {
		if c.session.names[name] != d {
			return true
		}
	}
	return false
}

func (c *compilation) lower() ([]unsafe.Pointer, *Error) {
	functions, refusal := c.session.world.Lower(c.Unit, c.extended)
	switch {
	case refusal == nil:
		return functions, nil
	case errors.Is(refusal.Cause, interrupt.Err):
		return nil, c.interrupted(refusal.Pos)
	case refusal.Lost:
		return nil, c.errorf(refusal.Pos, CompileError, "%s", refusal.Message)
	}
	return nil, c.errorf(refusal.Pos, Unsupported, "%s", refusal.Message)
}

// interrupted returns the error for a cell that was stopped while the Go compiler worked for it.
func (c *compilation) interrupted(pos token.Pos) *Error {
	e := c.errorf(pos, Interrupted, "%v", interrupt.Err)
	e.Value = interrupt.Err
	return e
}

func (c *compilation) declaresGenerics() bool {
	return slices.ContainsFunc(c.declarationFile.Decls, func(decl ast.Decl) bool {
		f, ok := decl.(*ast.FuncDecl)
		if !ok {
			return false
		}
		sig := c.Info.Defs[f.Name].(*types.Func).Signature()
		return sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0
	})
}

// commit declares a compiled cell's names, but leaves its variables to the program.
func (s *Session) commit(imported, declared map[string]*declaration, definitions map[string]*definition, p *Program, restoring bool) {
	for name, d := range imported {
		s.set(name, d)
	}
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		d := declared[name]
		d.definition = definitions[name]
		if d.variable == nil {
			s.set(name, d)
			continue
		}
		p.Variables = append(p.Variables, name)
		s.variables.add(name, d.variable)
		if restoring {
			s.set(name, d)
		} else if d.inFile {
			p.fileVariables = append(p.fileVariables, d)
		}
	}
	for name, d := range definitions {
		for used := range d.uses {
			d.uses[used] = s.static(used)
		}
		if s.names[name] != nil && declared[name] == nil { // unchanged, but its methods may be more
			s.names[name].definition = d
		}
	}
}

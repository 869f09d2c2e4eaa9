package cell

import (
	"errors"
	"reflect"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/lower"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// Prepare compiles code that starts on the given line of a cell. If it fails,
// the session is unchanged. Otherwise the cell's imports, constants, types and
// functions are declared at once, and each variable when its declaration runs.
func (s *Session) Prepare(code string, cell, line int) (*Program, error) {
	hot.BeginCell()
	return s.compile(s.Check, code, cell, line, false)
}

// Derive declares types and functions that a back end has made from the cell that it has just committed.
func (s *Session) Derive(code string, cell, line int) error {
	_, err := s.compile(s.CheckDerived, code, cell, line, true)
	return err
}

// Restore declares what a past cell declared, and runs none of its statements.
// Its variables are lost: code that uses one fails, until it is declared again.
// Restore every cell that was Restorable or had Variables, in order.
func (s *Session) Restore(code string, cell, line int) error {
	_, err := s.compile(s.Check, code, cell, line, true)
	return err
}

func (s *Session) compile(check func(string, int, int) (*front.Cell, error), code string, cell, line int, restoring bool) (*Program, error) {
	c, err := check(code, cell, line)
	if err != nil {
		return nil, noteInterrupt(err)
	}
	p := &Program{session: s, cell: cell, line: line, Restorable: len(c.Declarations)+len(c.Imports) > 0, unseen: new(bool), retyped: new(func())}
	unit := p.bind(c, restoring)
	var refusal *lower.Refusal
	if p.functions, refusal = s.world.Lower(unit, c.Extended, p.watchErrors(c)); refusal != nil {
		defer c.Abandon()
		e := c.Errorf(refusal.Pos, front.Unsupported, "%s", refusal.Message)
		if e.Value = refusal.Cause; refusal.Lost {
			e.Name = front.CompileError
		}
		return nil, noteInterrupt(e)
	}
	if c.DeclaresGenerics() {
		unit.Keep()
	}
	for _, d := range c.Commit() {
		p.Variables = append(p.Variables, d.Object.Name())
		if restoring {
			s.Declare(d)
		} else if d.InFile {
			p.fileVariables = append(p.fileVariables, d)
		}
	}
	if run := s.Running(); run != nil && s.lent && !restoring {
		p.borrowed = run.Borrowed()
	}
	if len(c.Extended) > 0 {
		s.renewValues()
	}
	if r := c.Result; r != nil {
		unit.Bindings[r.Receiver].(*lower.Variable).Value().Set(reflect.ValueOf(p.receiver(r.Values)))
	}
	return p, nil
}

// noteInterrupt renames the error of a cell that was stopped while the Go compiler worked for it.
func noteInterrupt(err error) error {
	if e, ok := errors.AsType[*front.Error](err); ok && errors.Is(e, interrupt.Err) {
		e.Name, e.Message, e.More = front.Interrupted, interrupt.Err.Error(), nil
	}
	return err
}

// renewValues lets the values that are already in interfaces have the methods that their types have gained.
func (s *Session) renewValues() {
	var variables []reflect.Value
	for obj := range s.Objects() {
		if v := variableOf(s.Entity(obj.Name())); v != nil && v.Value().IsValid() {
			variables = append(variables, v.Value())
		}
	}
	machine.Renew(variables, front.PackagePath)
}

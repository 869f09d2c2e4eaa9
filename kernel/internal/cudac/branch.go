package cudac

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A target is a loop or a switch, as break and continue see it. Its labels in C are made on first need.
type target struct {
	label      types.Object
	isLoop     bool
	end, again string
	next       string // of the switch's next clause
}

// within runs write with a target in force, and then places its end.
func (f *function) within(t *target, s ast.Stmt, write func()) {
	c := f.context
	c.targets = append(c.targets, t)
	write()
	if c.targets = c.targets[:len(c.targets)-1]; t.end != "" {
		f.emitAt(s.End()-1, t.end+":;")
	}
}

func (f *function) label(obj types.Object) string {
	if f.labels[obj] == "" {
		f.labels[obj] = f.unique(obj.Name())
	}
	return f.labels[obj]
}

func (f *function) goTo(label *string, name string) {
	if *label == "" {
		*label = f.unique(name)
	}
	f.emit("goto %s;", *label)
}

// jump has write emit a jump within home. From the body of a range over a function, that is once the function has returned.
func (f *function) jump(home *context, write func()) {
	if c := f.context; c != home {
		c.exits = append(c.exits, func() { f.jump(home, write) })
		f.emit("return %s = %d, false;", c.state, len(c.exits)+1)
	} else {
		write()
	}
}

func (f *function) branch(s *ast.BranchStmt) {
	label, home := f.Info.Uses[s.Label], f.context
	switch s.Tok {
	case token.FALLTHROUGH:
		f.goTo(&home.targets[len(home.targets)-1].next, "clause")
		return
	case token.GOTO:
		for !contains(home.node, label.Pos()) {
			home = home.outer
		}
		f.jump(home, func() { f.emit("goto %s;", f.label(label)) })
		return
	}
	for ; ; home = home.outer {
		for i, t := range slices.Backward(home.targets) {
			if label != nil && t.label != label || s.Tok == token.CONTINUE && !t.isLoop {
				continue
			}
			f.jump(home, func() {
				switch isBreak := s.Tok == token.BREAK; {
				case i == 0 && home.outer != nil && isBreak:
					f.emit("return %s = 1, false;", home.state)
				case i == 0 && home.outer != nil:
					f.emit("return true;")
				case t.isLoop && !slices.ContainsFunc(home.targets[i+1:], func(t *target) bool { return t.isLoop }):
					f.emit("%v;", s.Tok)
				case isBreak:
					f.goTo(&t.end, "done")
				default:
					f.goTo(&t.again, "next")
				}
			})
			return
		}
	}
}

func (f *function) choice(s *ast.IfStmt) {
	f.statement(s.Init, nil)
	f.pos = s.Cond.Pos()
	f.emit("if (%v)", f.condition(s.Cond))
	f.block(s.Body)
	if s.Else != nil {
		f.emitAt(s.Body.Rbrace, "else")
		f.statement(s.Else, nil)
	}
}

// cases makes a chain of ifs of a switch, whose cases need not be constants. A compiler finds any table in it.
func (f *function) cases(s *ast.SwitchStmt, label types.Object) {
	f.statement(s.Init, nil)
	f.pos = s.Pos()
	test := f.expression
	if s.Tag != nil {
		f.order(s.Tag, s.Tag)
		t := f.typeOf(s.Tag)
		tag := f.temporary("tag", f.spell(t), f.expression(s.Tag))
		test = func(e ast.Expr) value { return f.comparison(tag, token.EQL, e, t) }
	}
	t := &target{label: label}
	f.within(t, s, func() {
		var arms []string
		otherwise := ""
		for _, clause := range s.Body.List {
			clause := clause.(*ast.CaseClause)
			f.pos = clause.Pos()
			var matches value
			for i, e := range clause.List {
				if one := f.deferred(e, func() value { return test(e) }); i == 0 {
					matches = one
				} else {
					matches = infix(matches, "||", logicalOr, one)
				}
			}
			body := f.capture(func() {
				f.braced(clause.Colon, clause.End()-1, func() {
					if t.next != "" {
						f.emitAt(clause.Colon, t.next+":;")
					}
					t.next = ""
					f.statements(clause.Body)
				})
			})
			if clause.List == nil {
				otherwise = body
			} else {
				arms = append(arms, "if ("+matches.String()+")"+body)
				arms[len(arms)-1] = f.mark(clause.Pos()) + map[bool]string{true: "else "}[len(arms) > 1] + arms[len(arms)-1]
			}
		}
		for _, arm := range arms {
			f.out.WriteString(arm)
		}
		if len(arms) > 0 && otherwise != "" {
			f.out.WriteString(" else")
		}
		f.out.WriteString(otherwise)
	})
}

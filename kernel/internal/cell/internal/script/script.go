// Package script is the whole of what yaegi is given to run: a function's
// control flow, arithmetic and comparisons, on variables of basic types.
//
// yaegi gets many forms of Go wrong without an error. A Script can hold only the
// few forms that this package's tests compare with compiled Go, for every
// operator and type, and Verify refuses anything else. There are no nested
// expressions or declared types, and the only literals are small ints. Memory, calls
// and all that compiled Go asks of its runtime are steps: Go functions that the
// script runs by number.
package script

import (
	"fmt"
	"go/token"
	"reflect"
	"strings"
)

// Form is the shape of a statement.
type Form uint8

// The forms, with the fields of a Statement that each uses.
const (
	Binary   Form = iota + 1 // Dst = X Op Y
	Unary                    // Dst = Op X
	Compare                  // if X Op Y { goto N }
	Test                     // if X { goto N }
	Goto                     // goto N
	Label                    // N:
	Step                     // run step N
	ReturnIf                 // if X { return }
	Return                   // return
)

// Statement is one statement. Dst, X and Y are numbers of variables.
type Statement struct {
	Form      Form
	Op        token.Token
	Dst, X, Y int
	N         int
	Literal   bool // Y is the operand itself; see AllowsLiteral
}

// Script is the body of one function. It must end in a Goto or a Return.
type Script struct {
	Variables  []reflect.Kind
	Statements []Statement
}

// source returns the script as a Go file. New declares the variables, tells the
// host where they are, and returns the body, which can then be run many times.
func (s *Script) source() string {
	var b strings.Builder
	b.WriteString("package cell\nimport . \"host\"\nfunc New(f Frame) func() {\n")
	for i, kind := range s.Variables {
		fmt.Fprintf(&b, "var v%d %s\n", i, kind)
	}
	b.WriteString("Bind(f")
	for i := range s.Variables {
		fmt.Fprintf(&b, ", &v%d", i)
	}
	b.WriteString(")\nreturn func() {\n")
	for _, st := range s.Statements {
		b.WriteString(st.String() + "\n")
	}
	// yaegi recurses without end at a return that two paths reach.
	b.WriteString("end: goto exit\nexit: return\n}\n}\n")
	return b.String()
}

var comparisons = map[token.Token]token.Token{
	token.EQL: token.NEQ, token.NEQ: token.EQL,
	token.LSS: token.GEQ, token.GEQ: token.LSS,
	token.GTR: token.LEQ, token.LEQ: token.GTR,
}

// Opposite returns the comparison that holds when op does not, unless an operand is NaN.
func Opposite(op token.Token) token.Token { return comparisons[op] }

// Jumps reports whether N is the label of a jump.
func (s Statement) Jumps() bool { return s.Form == Goto || s.Form == Test || s.Form == Compare }

// String returns the statement as Go.
func (s Statement) String() string {
	y := fmt.Sprintf("v%d", s.Y)
	if s.Literal {
		y = y[1:]
	}
	switch s.Form {
	case Binary:
		if s.Dst == s.X && s.Op == token.ADD && y == "1" {
			return fmt.Sprintf("v%d++", s.Dst)
		}
		if _, compares := comparisons[s.Op]; s.Dst == s.X && !compares { // which yaegi runs in half the time
			return fmt.Sprintf("v%d %s= %s", s.Dst, s.Op, y)
		}
		return fmt.Sprintf("v%d = v%d %s %s", s.Dst, s.X, s.Op, y)
	case Unary:
		return fmt.Sprintf("v%d = %sv%d", s.Dst, s.Op, s.X)
	case Compare:
		return fmt.Sprintf("if v%d %s %s { goto L%d }", s.X, s.Op, y, s.N)
	case Test:
		return fmt.Sprintf("if v%d { goto L%d }", s.X, s.N)
	case Goto:
		return fmt.Sprintf("goto L%d", s.N)
	case Label:
		return fmt.Sprintf("L%d:", s.N)
	case Step:
		return fmt.Sprintf("Step%d(f)", s.N)
	case ReturnIf:
		return fmt.Sprintf("if v%d { goto end }", s.X)
	case Return:
		return "goto end"
	}
	return fmt.Sprintf("form %d", s.Form)
}

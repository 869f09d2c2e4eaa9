package script

import (
	"errors"
	"fmt"
	"go/token"
	"math"
	"reflect"
)

// Verify reports the first statement that is not on the allow-list.
func (s *Script) Verify() error {
	n := len(s.Statements)
	if n == 0 || s.Statements[n-1].Form != Goto && s.Statements[n-1].Form != Return {
		return errors.New("the script runs off its end")
	}
	labels := map[int]int{}
	for _, st := range s.Statements {
		if st.Form == Label {
			labels[st.N]++
		}
	}
	for i, st := range s.Statements {
		allowed := false
		dst, x, y := s.kind(st.Dst), s.kind(st.X), s.kind(st.Y)
		if st.Literal {
			if y = reflect.Invalid; AllowsLiteral(st.Op, x, int64(st.Y)) {
				y = reflect.Int
			}
		}
		switch st.Form {
		case Binary:
			allowed = dst == binaryResult(st.Op, x, y) && dst != reflect.Invalid
		case Unary:
			allowed = dst == x && allowsUnary(st.Op, x)
		case Compare:
			allowed = binaryResult(st.Op, x, y) == reflect.Bool && labels[st.N] == 1
		case Test:
			allowed = x == reflect.Bool && labels[st.N] == 1
		case Goto:
			allowed = labels[st.N] == 1
		case Label:
			allowed = s.Statements[i+1].Form != Label
		case ReturnIf:
			allowed = x == reflect.Bool
		case Step, Return:
			allowed = true
		}
		if !allowed {
			return fmt.Errorf("%q is not a form that the interpreter is known to run right", st)
		}
	}
	return nil
}

func (s *Script) kind(variable int) reflect.Kind {
	if variable < 0 || variable >= len(s.Variables) {
		return reflect.Invalid
	}
	return s.Variables[variable]
}

func isInteger(k reflect.Kind) bool { return reflect.Int <= k && k <= reflect.Uintptr }
func isReal(k reflect.Kind) bool    { return reflect.Int <= k && k <= reflect.Float64 }
func isNumber(k reflect.Kind) bool  { return reflect.Int <= k && k <= reflect.Complex128 }

// Holds reports whether a script can have variables of a kind.
func Holds(k reflect.Kind) bool { return isNumber(k) || k == reflect.Bool || k == reflect.String }

// AllowsLiteral reports whether y may be written out in "x op y", which saves yaegi
// the reading of a variable.
func AllowsLiteral(op token.Token, x reflect.Kind, y int64) bool {
	return x == reflect.Int && 0 <= y && y <= math.MaxInt32 && (y != 0 || op != token.QUO && op != token.REM)
}

// binaryResult returns the kind of x op y, or Invalid if that is not allowed.
func binaryResult(op token.Token, x, y reflect.Kind) reflect.Kind {
	result, allowed := x, false
	switch op {
	case token.ADD:
		allowed = x == y && (isNumber(x) || x == reflect.String)
	case token.SUB, token.MUL, token.QUO:
		allowed = x == y && isNumber(x)
	case token.REM, token.AND, token.OR, token.XOR, token.AND_NOT:
		allowed = x == y && isInteger(x)
	case token.SHL, token.SHR:
		allowed = isInteger(x) && isInteger(y)
	case token.EQL, token.NEQ:
		result, allowed = reflect.Bool, x == y && Holds(x)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		result, allowed = reflect.Bool, x == y && (isReal(x) || x == reflect.String)
	}
	if !allowed {
		return reflect.Invalid
	}
	return result
}

func allowsUnary(op token.Token, x reflect.Kind) bool {
	return op == token.SUB && isNumber(x) || op == token.XOR && isInteger(x) || op == token.NOT && x == reflect.Bool
}

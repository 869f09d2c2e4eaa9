package instrument

import (
	"strings"
	"unicode"
)

// Instructions are counted in quarters, so that what unrolling spreads over several iterations can be too.
const quarters = 4

// cost estimates what a card executes for some source, apart from its memory accesses.
type cost struct {
	ops             int // in quarters
	double, special int // whole instructions, also among ops
}

func (c *cost) add(d cost) {
	c.ops, c.double, c.special = c.ops+d.ops, c.double+d.double, c.special+d.special
}

// A routine is a library function's instructions in single precision, and those of them that are special.
type routine struct{ ops, special int }

var routines = func() map[string]routine {
	all := map[string]routine{}
	add := func(ops, special int, names string) {
		for _, name := range strings.Fields(names) {
			all[name], all[name+"f"] = routine{ops, special}, routine{ops, special}
		}
	}
	add(1, 0, "fma fmin fmax min max umin umax abs copysign isnan isinf __saturate __fmaf_rn __fma_rn __fadd_rn __fmul_rn __fsub_rn __dadd_rn __dmul_rn")
	add(1, 0, "__mul24 __umul24 __mulhi __umulhi __byte_perm __funnelshift_l __funnelshift_r __dp4a __sad __usad")
	add(1, 0, "__hadd __hsub __hmul __hfma __hadd2 __hsub2 __hmul2 __hfma2 __half2float __float2half")
	add(2, 1, "floor ceil trunc rint round nearbyint __popc __popcll __clz __ffs __brev __float2int_rn __float2int_rz __float2int_rd")
	add(2, 1, "__sin __cos __exp __exp10 __log __log2 __log10 __tanh __fdivide rsqrt exp2")
	add(4, 2, "__pow __tan __sincos")
	add(8, 1, "sqrt exp exp10")
	add(24, 0, "log log2 log10 log1p expm1")
	add(22, 1, "sin cos sinpi cospi")
	add(20, 2, "tanh sinh cosh hypot cbrt erf atan asin acos")
	add(36, 2, "sincos sincospi tan atan2 erfc normcdf erfinv fmod remainder asinh acosh atanh")
	add(60, 3, "pow tgamma lgamma normcdfinv erfcinv")
	return all
}()

var typeWords = map[string]bool{
	"void": true, "bool": true, "char": true, "short": true, "int": true, "long": true, "unsigned": true, "signed": true,
	"float": true, "double": true, "const": true, "volatile": true, "auto": true, "size_t": true, "return": true,
}

// isOperand reports whether token i ends a value, which makes an operator after it binary.
func (e *editor) isOperand(i int) bool {
	t := e.text(i)
	return t == ")" || t == "]" || e.isNumber(i) || e.isName(i) && !typeWords[t]
}

func (e *editor) isDouble(name string) bool {
	if double, ok := e.own[name]; ok {
		return double
	}
	return e.doubles[name]
}

// noteDoubles records the names that a declaration or a parameter list gives double precision.
func (e *editor) noteDoubles(from, to int) {
	double := false
	for i := from; i < to; i = e.next(i) {
		switch t, before := e.text(i), e.text(i-1); {
		case t == "=":
			if e.text(from) == "using" && i == from+2 {
				e.own[before] = e.isDouble(e.text(i + 1))
			}
			i = e.find(i, to, ",")
		case !e.isName(i) || t == "const" || t == "__restrict__":
		case e.isName(i+1) || e.text(i+1) == "*" || e.text(i+1) == "&":
			double = e.isDouble(t) || strings.HasPrefix(t, "double")
		case i > from+1 && (before == "*" || before == "&" || before == ",") || i > from && e.isName(i-1) && before != "return":
			if !typeWords[t] && e.text(from) != "return" {
				e.own[t] = double
			}
		}
	}
}

// weigh estimates the expressions in [from, to), and rewrites the lambdas among them.
func (b *body) weigh(from, to int) cost {
	var multiplies, adds, others, divisions, addressing, calls, special int
	double := false
	indexEnd := 0
	for i := from; i < to; i++ {
		t := b.text(i)
		if open := b.lambdaBody(i, to); open > 0 {
			i = b.nested(open, to, cost{}) - 1
			continue
		}
		binary := i > from && b.isOperand(i-1)
		constant := b.isNumber(i-1) && b.isNumber(i+1)
		if i < indexEnd {
			addressing += count(binary && !constant && len(t) <= 2 && strings.Contains("+-*/%&|^<<>>", t))
			continue
		}
		switch t {
		case "[":
			indexEnd = b.tokens[i].partner
			addressing += count(!b.isNumber(i+1) || indexEnd > i+2)
		case "*", "*=":
			multiplies += count(binary && !constant)
		case "+", "-", "+=", "-=", "++", "--":
			adds += count((binary || len(t) == 2) && !constant)
		case "/", "%", "/=", "%=":
			if divisor := b.text(i + 1); !b.isNumber(i+1) || strings.Contains(divisor, ".") && !strings.HasPrefix(divisor, "2.") {
				divisions += count(!constant)
			} else {
				others += 2 * count(!constant)
			}
		case "<", ">", "<=", ">=", "==", "!=", "?", "<=>", "<<", ">>", ">>>", "<<=", ">>=", "&", "|", "^", "&=", "|=", "^=":
			others += count(binary && !constant)
		case "threadIdx", "blockIdx":
			others += count(b.loops == 0)
		default:
			if b.text(i+1) == "(" {
				calls, special = calls+routines[t].ops, special+routines[t].special
			} else {
				double = double || b.isDouble(t) || b.isNumber(i) && strings.Contains(t, ".") && unicode.IsDigit(rune(t[len(t)-1]))
			}
		}
	}
	// A multiplication and an addition fuse into one instruction.
	arithmetic := max(multiplies, adds) + 10*divisions + calls
	c := cost{ops: quarters * (arithmetic + others), special: special + divisions}
	if double {
		c.double = arithmetic
	}
	// In a loop, most of an address is worked out once.
	if b.loops == 0 {
		addressing *= quarters / 2
	}
	c.ops += addressing
	return c
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

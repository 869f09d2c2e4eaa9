package instrument

import (
	"regexp"
	"strings"
)

// specialRegisters are those that CUDA C can read only through PTX.
var specialRegisters = map[string]string{
	"clock":          "(unsigned)__gpunb_clock()",
	"clock64":        "__gpunb_clock()",
	"globaltimer":    "__gpunb_timer()",
	"globaltimer_lo": "(unsigned)__gpunb_timer()",
	"globaltimer_hi": "__gpunb_timer() >> 32",
	"laneid":         "__gpunb::__lane()",
	"warpid":         "__gpunb_thread() / 32",
	"smid":           "__gpunb_multiprocessor()",
	"nsmid":          "__gpunb_multiprocessors()",
	"lanemask_eq":    "1u << __gpunb::__lane()",
	"lanemask_lt":    "(1u << __gpunb::__lane()) - 1",
	"lanemask_le":    "(2u << __gpunb::__lane()) - 1",
	"lanemask_gt":    "~1u << __gpunb::__lane()",
	"lanemask_ge":    "~0u << __gpunb::__lane()",
}

var readRegister = regexp.MustCompile(`^mov\.[usb](?:32|64)\s+%0\s*,\s*%%?(\w+)$`)

// assembly translates the asm statement at i if it is empty, traps or reads a special register, and refuses any other.
func (e *editor) assembly(i int) {
	open := i + 1
	for open < i+3 && e.isName(open) {
		open++
	}
	if e.text(open) != "(" {
		return
	}
	end := e.tokens[open].partner
	var text strings.Builder
	for j := open + 1; strings.HasPrefix(e.text(j), `"`); j++ {
		text.WriteString(strings.Trim(e.text(j), `"`))
	}
	code := strings.Trim(strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text.String()), " ;{}")
	operand := e.find(open+1, end, "(")
	switch m := readRegister.FindStringSubmatch(code); {
	case code == "" && strings.HasPrefix(e.text(open+1), `"`):
		e.replace(i, end+1, "(void)0")
	case code == "trap":
		e.replace(i, end+1, "__trap()")
	case m != nil && specialRegisters[m[1]] != "" && operand < end:
		e.replace(i, end+1, e.join(operand, e.next(operand))+" = "+specialRegisters[m[1]])
	default:
		instruction, _, _ := strings.Cut(code, " ")
		e.refuse(i, "the simulator doesn't support inline PTX (%s), apart from reading registers such as %%globaltimer and %%laneid: "+
			"use an intrinsic, or give a plain form under #ifdef __GPUNB_SIMULATOR__", instruction)
	}
}

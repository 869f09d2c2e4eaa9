package host

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/text/pasted"
)

// PlainSource prepares the CUDA C++ of a cell, which starts on the given line of a file. It
// makes ordinary spaces of non-breaking ones and their kin. It refuses other pasted characters,
// which compilers explain badly or let pass.
func PlainSource(file string, line int, text string) (string, error) {
	plain, odd := []byte(text), -1
	conditions := 0 // code under an #if may never be compiled
	var read func(t cxx.Token)
	read = func(t cxx.Token) {
		if t.Kind == cxx.Directive {
			for _, arg := range t.Args {
				read(arg)
			}
		}
		if t.Kind != cxx.Name && t.Kind != cxx.Number {
			return
		}
		for i, r := range text[t.Start:t.End] {
			if pasted.IsSpace(r) {
				copy(plain[t.Start+i:], strings.Repeat(" ", utf8.RuneLen(r)))
			} else if r >= utf8.RuneSelf && !unicode.In(r, unicode.L, unicode.M, unicode.Nd) && odd < 0 && conditions == 0 {
				odd = t.Start + i
			}
		}
	}
	for t := range cxx.Tokens(text) {
		known := odd
		read(t)
		switch word := t.Arg(0); word {
		case "if", "ifdef", "ifndef":
			conditions++
		case "endif":
			conditions--
		case "pragma", "error", "warning": // which take prose
			odd = known
		}
	}
	if odd >= 0 {
		log := fmt.Sprintf("%s:%d: error: %s", file, line+strings.Count(text[:odd], "\n"), pasted.Explain(text, odd))
		return "", &gpu.Error{Op: "Compile", Message: "the CUDA source has errors", Log: log}
	}
	return string(plain), nil
}

// HasMain reports whether some CUDA C++ is a whole program. A main under an #if doesn't count.
func HasMain(text string) bool {
	depth, device := 0, false
	var last cxx.Token
	for t := range cxx.Tokens(text) {
		switch {
		case t.Text == "(" && last.Text == "main" && depth == 0 && !device:
			return true
		case t.Opens(), strings.HasPrefix(t.Arg(0), "if"):
			depth++
		case t.Closes(), t.Arg(0) == "endif":
			depth--
		}
		if t.Text == ";" || t.Text == "}" {
			device = false
		}
		device, last = device || t.Text == "__global__" || t.Text == "__device__", t
	}
	return false
}

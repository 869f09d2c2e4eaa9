package host

import (
	"fmt"
	"regexp"
	"slices"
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

// HasMain reports whether some CUDA C++ is a whole program. A main under an #if counts
// only if the text itself shows that it is compiled.
func HasMain(text string) bool {
	depth, device := 0, false
	defined := map[string]bool{"__CUDACC__": true}
	var last cxx.Token
	var conditions []int // as holds gives them
	for t := range cxx.Tokens(text) {
		n, compiled := len(conditions), !slices.Contains(conditions, 0) && !slices.Contains(conditions, -1)
		switch word := t.Arg(0); {
		case strings.HasPrefix(word, "if"):
			conditions = append(conditions, holds(t, defined))
		case word == "else" && n > 0:
			conditions[n-1] *= -1
		case strings.HasPrefix(word, "elif") && n > 0:
			conditions[n-1] = 0
		case word == "endif" && n > 0:
			conditions = conditions[:n-1]
		case (word == "define" || word == "undef") && !slices.Contains(conditions, -1):
			defined[t.Arg(1)] = word == "define"
		case t.Text == "(" && last.Text == "main" && depth == 0 && !device && compiled:
			return true
		case t.Opens() && compiled:
			depth++
		case t.Closes() && compiled:
			depth--
		}
		if t.Text == ";" || t.Text == "}" {
			device = false
		}
		device, last = device || t.Text == "__global__" || t.Text == "__device__", t
	}
	return false
}

var simpleCondition = regexp.MustCompile(`^if(?: ([01])|(n| !)?(?:def| defined)(?: \()? (\w+)(?: \))?)$`)

// holds returns 1 if an #if's condition is true, -1 if it is false, and 0 if it isn't simple enough to tell.
func holds(directive cxx.Token, defined map[string]bool) int {
	var words []string
	for _, arg := range directive.Args {
		words = append(words, arg.Text)
	}
	switch m := simpleCondition.FindStringSubmatch(strings.Join(words, " ")); {
	case m == nil:
		return 0
	case m[1] == "1", m[1] == "" && defined[m[3]] == (m[2] == ""):
		return 1
	}
	return -1
}

package instrument

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// A token is one of the user's own code, with the edits to make there.
type token struct {
	cxx.Token // its Line is that in file
	file      string
	partner   int  // for a bracket: the index of its other half
	onDevice  bool // it is in a whole program's device code

	before, after string // text to insert
	replaced      bool
	replacement   string
}

// tokenize reads the preprocessor's output, leaving out what came from system headers.
// Line markers such as `# 12 "name" 1 3` tell which that is: flag 1 enters a file, and 3 makes it the system's.
func (e *editor) tokenize(src string, aliases map[string]string) {
	system := map[string]bool{}
	file, shift, skipping := "", 0, false
	for t := range cxx.Tokens(src) {
		if t.Kind != cxx.Directive {
			if t.Line += shift; !skipping {
				e.tokens = append(e.tokens, token{Token: t, file: file})
			} else if t.Text == "__host__" || t.Text == "__device__" { // as in a library that the system has installed
				e.directives = append(e.directives, token{Token: t, replaced: true})
			}
		} else if t.Arg(0) == "pragma" && (t.Arg(1) == "unroll" || t.Arg(1) == "nounroll") {
			// clang would insist on a loop next, where a count may come first.
			e.directives = append(e.directives, token{Token: t, replaced: true})
		} else if line, err := strconv.Atoi(t.Arg(0)); err == nil {
			name := t.Arg(1)
			if alias, ok := aliases[name]; ok {
				name, e.directives = alias, append(e.directives, token{Token: t.Args[1], replaced: true, replacement: alias})
			}
			if file, err = strconv.Unquote(name); err != nil {
				file = strings.Trim(name, `"`)
			}
			system[file] = system[file] || t.Arg(2) == "1" && t.Arg(3) == "3"
			shift, skipping = line-t.Line-1, system[file] || e.side != Kernels && file == signature.ProbeFile
			if !skipping && !strings.HasPrefix(file, "<") && !slices.Contains(e.files, file) {
				e.files = append(e.files, file)
			}
		}
	}
}

// Lines returns the words of a whole program's preprocessed source, by file:line. Each has a space on both sides.
func Lines(src string) map[string]string {
	e, words := &editor{side: Device}, map[string][]string{}
	e.tokenize(src, nil)
	for _, t := range e.tokens {
		at := t.file + ":" + strconv.Itoa(t.Line)
		words[at] = append(words[at], t.Text)
	}
	lines := map[string]string{}
	for at, list := range words {
		lines[at] = " " + strings.Join(list, "  ") + " "
	}
	return lines
}

// token returns token i, or an empty one beyond either end.
func (e *editor) token(i int) cxx.Token {
	if i < 0 || i >= len(e.tokens) {
		return cxx.Token{}
	}
	return e.tokens[i].Token
}

func (e *editor) text(i int) string { return e.token(i).Text }
func (e *editor) isName(i int) bool { return e.token(i).Kind == cxx.Name }

// pairBrackets sets each bracket's partner, and reports whether they all have one.
// A brace left open is refused here, since the compiler would blame what follows the source.
func (e *editor) pairBrackets() bool {
	tokens := e.tokens
	var open []int
	for i := range tokens {
		switch t := tokens[i]; {
		case t.Opens():
			open = append(open, i)
		case t.Closes():
			if len(open) == 0 {
				return false
			}
			j := open[len(open)-1]
			open = open[:len(open)-1]
			if pair := tokens[j].Text + t.Text; pair != "()" && pair != "[]" && pair != "{}" {
				return false
			}
			tokens[i].partner, tokens[j].partner = j, i
		}
	}
	if len(open) > 0 && tokens[open[len(open)-1]].Text == "{" {
		e.refuse(open[len(open)-1], "expected '}': this '{', or one within it, is never closed")
	}
	return len(open) == 0
}

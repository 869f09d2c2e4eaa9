package signature

import (
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// A token may stand for a whole bracketed group.
type token struct {
	cxx.Token
	inside []token
}

// tokenize drops directives and what "#if 0" leaves out. Outside brackets a
// declaration seldom shifts, so ">>" becomes two tokens that each end a list.
func tokenize(src string) []token {
	tokens, _ := tokensAndDirectives(src)
	return tokens
}

func tokensAndDirectives(src string) (tokens []token, directives []cxx.Token) {
	skipping := 0 // depth of conditionals inside "#if 0"
	for t := range cxx.Tokens(src) {
		switch angles := t.ClosingAngles(); {
		case t.Kind == cxx.Directive:
			before := skipping
			if skipping = conditional(t, skipping); before == 0 || skipping == 0 {
				directives = append(directives, t)
			}
		case skipping > 0:
		case angles > 1:
			for t.Text = ">"; angles > 0; angles-- {
				tokens = append(tokens, token{Token: t})
			}
		default:
			tokens = append(tokens, token{Token: t})
		}
	}
	return tokens, directives
}

// maxDepth is how deeply brackets may nest before nest takes no notice of them.
const maxDepth = 256

// nest makes one token of each bracketed group. One that is left open runs to the end.
func nest(tokens []token, end int) []token {
	levels, ignored := [][]token{{}}, 0
	closeAt := func(end int) {
		inside := levels[len(levels)-1]
		levels = levels[:len(levels)-1]
		outer := levels[len(levels)-1]
		outer[len(outer)-1].inside, outer[len(outer)-1].End = inside, end
	}
	for _, t := range tokens {
		switch n := len(levels); {
		case t.Opens() && n > maxDepth:
			ignored++
		case t.Closes() && ignored > 0:
			ignored--
		case t.Closes() && n > 1:
			closeAt(t.End)
		case t.Opens():
			levels[n-1] = append(levels[n-1], t)
			levels = append(levels, []token{})
		case !t.Closes():
			levels[n-1] = append(levels[n-1], t)
		}
	}
	for len(levels) > 1 {
		closeAt(end)
	}
	return levels[0]
}

func conditional(directive cxx.Token, skipping int) int {
	switch word := directive.Arg(0); {
	case skipping == 0 && word == "if" && len(directive.Args) == 2 && directive.Arg(1) == "0":
		return 1
	case skipping > 0 && strings.HasPrefix(word, "if"):
		return skipping + 1
	case skipping > 0 && word == "endif", skipping == 1 && strings.HasPrefix(word, "el"):
		return skipping - 1
	}
	return skipping
}

// join spells tokens with a space only between words and after commas.
func join(tokens []token) string {
	var b strings.Builder
	var last token
	for _, t := range tokens {
		if last.Text == "," || last.isWord() && t.isWord() {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
		if last = t; t.inside != nil {
			b.WriteString(join(t.inside) + map[string]string{"(": ")", "[": "]", "{": "}"}[t.Text])
		}
	}
	return b.String()
}

func (t token) isWord() bool { return t.Kind == cxx.Name || t.Kind == cxx.Number }

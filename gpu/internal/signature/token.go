package signature

import "strings"

// A token is a word, a number or a punctuation mark. A string literal is the token `"`.
type token struct {
	text   string
	line   int
	inside []token // of a bracketed group
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (t token) isName() bool { return t.text != "" && isWordByte(t.text[0]) && !isDigit(t.text[0]) }

// tokenize drops comments, directives and what "#if 0" leaves out.
func tokenize(src string) []token {
	var tokens []token
	var directive []string // the words of the directive being read, if any
	line, lineStart := 1, true
	skipping := 0 // depth of conditionals inside "#if 0"
	for len(src) > 0 {
		n, text := next(src)
		switch {
		case src[0] == '\n':
			skipping = conditional(directive, skipping)
			directive, lineStart = nil, true
		case text == "":
		case directive != nil || text == "#" && lineStart:
			directive = append(directive, text)
		default:
			lineStart = false
			if skipping == 0 {
				tokens = append(tokens, token{text: text, line: line})
			}
		}
		line += strings.Count(src[:n], "\n")
		src = src[n:]
	}
	return tokens
}

func conditional(directive []string, skipping int) int {
	if len(directive) < 2 {
		return skipping
	}
	switch word := directive[1]; {
	case skipping == 0 && word == "if" && len(directive) == 3 && directive[2] == "0":
		return 1
	case skipping > 0 && strings.HasPrefix(word, "if"):
		return skipping + 1
	case skipping > 0 && word == "endif", skipping == 1 && strings.HasPrefix(word, "el"):
		return skipping - 1
	}
	return skipping
}

// next returns the length of the first lexeme of src, and its text unless it is blank.
func next(src string) (n int, text string) {
	through := func(from int, end string) int {
		if i := strings.Index(src[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(src)
	}
	switch c := src[0]; {
	case strings.HasPrefix(src, "\\\n"):
		return 2, ""
	case c <= ' ':
		return 1, ""
	case strings.HasPrefix(src, "//"):
		for n < len(src) && (src[n] != '\n' || src[n-1] == '\\') {
			n++
		}
		return n, ""
	case strings.HasPrefix(src, "/*"):
		return through(2, "*/"), ""
	case strings.HasPrefix(src, `R"`):
		open := through(2, "(")
		return through(open, ")"+strings.TrimSuffix(src[2:open], "(")+`"`), `"`
	case c == '"' || c == '\'':
		for n = 1; n < len(src) && src[n] != c && src[n] != '\n'; n++ {
			if src[n] == '\\' {
				n++
			}
		}
		if n < len(src) && src[n] == c {
			n++
		}
		n = min(n, len(src))
		if c == '"' {
			return n, `"`
		}
		return n, src[:n]
	case isWordByte(c):
		for n < len(src) && (isWordByte(src[n]) || isDigit(c) && (src[n] == '.' || src[n] == '\'')) {
			n++
		}
		return n, src[:n]
	case strings.HasPrefix(src, "::"), strings.HasPrefix(src, "->"):
		return 2, src[:2]
	}
	return 1, src[:1]
}

// closing returns the index of the bracket that closes tokens[open], or len(tokens).
func closing(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(tokens)
}

// join spells tokens with a space only between words and after commas.
func join(tokens []token) string {
	var b strings.Builder
	last := byte(0)
	for _, t := range tokens {
		if last == ',' || isWordByte(last) && isWordByte(t.text[0]) {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
		last = t.text[len(t.text)-1]
		if t.inside != nil {
			last = map[string]byte{"(": ')', "[": ']', "{": '}'}[t.text]
			b.WriteString(join(t.inside))
			b.WriteByte(last)
		}
	}
	return b.String()
}

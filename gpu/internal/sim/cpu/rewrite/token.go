package rewrite

import (
	"strconv"
	"strings"
)

// A token is a word, number, literal or operator of the user's own code.
type token struct {
	text       string
	start, end int
	file       string
	line       int
	partner    int // for a bracket: the index of its other half

	before, after string // text to insert
	replaced      bool
	replacement   string
}

var operators = []string{
	"<<<", "<<=", ">>=", "->*", "...", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
	"&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isName(s string) bool {
	return s != "" && isWordByte(s[0]) && !isDigit(s[0]) && !strings.HasSuffix(s, `"`)
}

func isNumber(s string) bool {
	return s != "" && (isDigit(s[0]) || len(s) > 1 && s[0] == '.' && isDigit(s[1]))
}

// lexeme returns the length of the token that starts src.
func lexeme(src string) int {
	n := 0
	switch c := src[0]; {
	case c == '"' || c == '\'':
		for n = 1; n < len(src) && src[n] != c && src[n] != '\n'; n++ {
			if src[n] == '\\' {
				n++
			}
		}
		return min(n+1, len(src))
	case isNumber(src):
		for n = 1; n < len(src); n++ {
			exponent := (src[n] == '+' || src[n] == '-') && strings.IndexByte("eEpP", src[n-1]) >= 0
			if !isWordByte(src[n]) && src[n] != '.' && src[n] != '\'' && !exponent {
				break
			}
		}
		return n
	case isWordByte(c):
		for n < len(src) && isWordByte(src[n]) {
			n++
		}
		if raw, ok := strings.CutPrefix(src[n-1:], `R"`); ok && n <= 3 {
			delimiter, _, _ := strings.Cut(raw, "(")
			if i := strings.Index(raw, ")"+delimiter+`"`); i >= 0 {
				return n + i + len(delimiter) + 3
			}
		}
		return n
	}
	for _, op := range operators {
		if strings.HasPrefix(src, op) {
			return len(op)
		}
	}
	return 1
}

// tokenize reads the preprocessor's output, leaving out what came from system headers.
func tokenize(src string) []token {
	var tokens []token
	system := map[string]bool{}
	file, line, skipping := "", 1, false
	for at := 0; at < len(src); {
		rest := src[at:]
		switch lineStart := at == 0 || src[at-1] == '\n'; {
		case rest[0] == '\n':
			line++
			at++
		case lineStart && (rest[0] == '#' || skipping):
			text, _, _ := strings.Cut(rest, "\n")
			at += len(text)
			if n, name, flags, ok := lineMarker(text); ok {
				if strings.HasPrefix(flags, " 1 3") {
					system[name] = true
				}
				file, line, skipping = name, n-1, system[name]
			}
		case rest[0] <= ' ':
			at++
		default:
			n := lexeme(rest)
			tokens = append(tokens, token{text: rest[:n], start: at, end: at + n, file: file, line: line})
			line += strings.Count(rest[:n], "\n")
			at += n
		}
	}
	return tokens
}

// lineMarker reads a line such as `# 12 "name" 1 3`.
func lineMarker(text string) (line int, file, flags string, ok bool) {
	text, ok = strings.CutPrefix(text, "# ")
	number, rest, _ := strings.Cut(text, " ")
	line, err := strconv.Atoi(number)
	end := strings.LastIndexByte(rest, '"')
	if !ok || err != nil || end < 1 {
		return 0, "", "", false
	}
	if file, err = strconv.Unquote(rest[:end+1]); err != nil {
		file = rest[1:end]
	}
	return line, file, rest[end+1:], true
}

// pairBrackets sets each bracket's partner, and reports whether they all have one.
// A brace left open is refused here, since the compiler would blame what follows the source.
func (r *rewriter) pairBrackets() bool {
	tokens := r.tokens
	var open []int
	for i := range tokens {
		switch text := tokens[i].text; text {
		case "(", "[", "{":
			open = append(open, i)
		case ")", "]", "}":
			if len(open) == 0 {
				return false
			}
			j := open[len(open)-1]
			open = open[:len(open)-1]
			if pair := tokens[j].text + text; pair != "()" && pair != "[]" && pair != "{}" {
				return false
			}
			tokens[i].partner, tokens[j].partner = j, i
		}
	}
	if len(open) > 0 && tokens[open[len(open)-1]].text == "{" {
		r.refuse(open[len(open)-1], "expected '}': this '{', or one within it, is never closed")
	}
	return len(open) == 0
}

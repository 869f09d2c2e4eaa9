package cxx

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// operators are those of several bytes. Each comes before any that it starts with.
var operators = strings.Fields("<<< >>> <<= >>= <=> ->* ... :: -> .* ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ##")

var (
	prefixes    = []string{"u8", "u", "U", "L"}
	rawPrefixes = []string{"R", "u8R", "uR", "UR", "LR"}

	// Compilers forgive blanks between a splice's backslash and its line's end.
	splice       = regexp.MustCompile(`\\[ \t]*\r?\n`)
	rawDelimiter = regexp.MustCompile(`^[^\s()\\]{0,16}\(`)
)

// Tokens yields the tokens of src in order, in time linear in its length.
func Tokens(src string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{src: src, line: 1}
		l.accept("\ufeff")
		for l.at < len(src) {
			for first := true; l.moreOnLine(); first = false {
				t := l.token(false)
				if first && t.Text == "#" {
					l.directive(&t)
				}
				if !yield(t) {
					return
				}
			}
			l.take()
		}
	}
}

// A lexer reads through peek and take, which hide splices from all else.
type lexer struct {
	src           string
	at            int
	line, counted int // the line of the byte at counted
}

// peek returns the next byte and where it ends. The text seems to end in newlines without number.
func (l *lexer) peek() (c byte, end int) {
	for at := l.at; at < len(l.src); {
		if l.src[at] == '\\' {
			rest := strings.TrimPrefix(strings.TrimLeft(l.src[at+1:], " \t"), "\r")
			if strings.HasPrefix(rest, "\n") {
				at = len(l.src) - len(rest) + 1
				continue
			}
		}
		return l.src[at], at + 1
	}
	return '\n', len(l.src)
}

func (l *lexer) take() (c byte) {
	c, l.at = l.peek()
	return c
}

// takeIf takes the next byte if it passes a test.
func (l *lexer) takeIf(test func(byte) bool) bool {
	c, end := l.peek()
	if !test(c) {
		return false
	}
	l.at = end
	return true
}

// accept takes all of s, or nothing.
func (l *lexer) accept(s string) bool {
	start := l.at
	for i := range len(s) {
		if l.take() != s[i] {
			l.at = start
			return false
		}
	}
	return true
}

func (l *lexer) atLineEnd() bool {
	c, end := l.peek()
	return c == '\n' || c == '\r' && strings.HasPrefix(l.src[end:], "\n")
}

// moreOnLine skips blanks and comments, and reports whether a token follows before the
// line ends. A line does not end inside a comment.
func (l *lexer) moreOnLine() bool {
	for {
		switch c, end := l.peek(); {
		case c == '\n':
			return false
		case c <= ' ':
			l.at = end
		case c == '/' && l.accept("//"):
			for !l.atLineEnd() {
				l.take()
			}
		case c == '/' && l.accept("/*"):
			for l.at < len(l.src) && !l.accept("*/") {
				l.take()
			}
		default:
			l.at = end - 1 // past any splices
			return true
		}
	}
}

// directive adds the rest of the line to t.
func (l *lexer) directive(t *Token) {
	t.Kind = Directive
	for l.moreOnLine() {
		t.Args = append(t.Args, l.token(len(t.Args) == 1 && t.Arg(0) == "include"))
		t.End = l.at
	}
}

// token reads one token, which is a Header if one is allowed and can be.
func (l *lexer) token(header bool) Token {
	l.line += strings.Count(l.src[l.counted:l.at], "\n")
	l.counted = l.at
	t := Token{Start: l.at, Line: l.line}
	switch c := l.take(); {
	case header && c == '<':
		t.Kind = l.quoted(Header, '>')
	case header && c == '"':
		t.Kind = l.quoted(Header, '"')
	case c == '"':
		t.Kind = l.quoted(String, '"')
	case c == '\'':
		t.Kind = l.quoted(Char, '\'')
	case isDigit(c), c == '.' && l.takeIf(isDigit):
		t.Kind = Number
		l.number()
	case isWordByte(c):
		for l.takeIf(isWordByte) {
			for l.at < len(l.src) && isWordByte(l.src[l.at]) { // most of any text, so it goes round peek
				l.at++
			}
		}
		next, _ := l.peek()
		switch word := l.since(t.Start); {
		case next != '"' && next != '\'':
			t.Kind, t.Text, t.End = Name, word, l.at
			return t
		case slices.Contains(rawPrefixes, word) && l.accept(`"`):
			if open := l.at; l.raw() {
				t.Kind, t.Text, t.End = String, word+`"`+l.src[open:l.at], l.at
				return t
			}
			t.Kind = l.quoted(String, '"')
		case slices.Contains(prefixes, word) && l.accept(`"`):
			t.Kind = l.quoted(String, '"')
		case slices.Contains(prefixes, word) && l.accept("'"):
			t.Kind = l.quoted(Char, '\'')
		default:
			t.Kind = Name
		}
	case strings.IndexByte("(){}[],;", c) < 0:
		for _, op := range operators {
			if op[0] == c && l.accept(op[1:]) {
				break
			}
		}
	}
	t.Text, t.End = l.since(t.Start), l.at
	return t
}

// since returns what was read from start on, without splices.
func (l *lexer) since(start int) string {
	text := l.src[start:l.at]
	if strings.Contains(text, "\n") {
		return splice.ReplaceAllString(text, "")
	}
	return text
}

// quoted reads the rest of a literal, and returns its kind. A header's name has no escapes.
func (l *lexer) quoted(kind Kind, quote byte) Kind {
	for escaped := false; !l.atLineEnd(); {
		c := l.take()
		if c == quote && !escaped {
			break
		}
		escaped = c == '\\' && !escaped && kind != Header
	}
	return kind
}

// raw reads the rest of a raw string, in which a splice is none, unless its delimiter is malformed.
func (l *lexer) raw() bool {
	open := rawDelimiter.FindString(l.src[l.at:])
	if open == "" {
		return false
	}
	_, rest, _ := strings.Cut(l.src[l.at+len(open):], ")"+strings.TrimSuffix(open, "(")+`"`)
	l.at = len(l.src) - len(rest)
	return true
}

// number reads the rest of what the preprocessor takes for a number, which 0x1e+2 and 1.2.3 are too.
func (l *lexer) number() {
	for {
		end := l.at
		switch c := l.take(); {
		case c|0x20 == 'e', c|0x20 == 'p':
			l.takeIf(func(c byte) bool { return c == '+' || c == '-' })
		case isWordByte(c), c == '.', c == '\'' && l.takeIf(isWordByte):
		default:
			l.at = end
			return
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

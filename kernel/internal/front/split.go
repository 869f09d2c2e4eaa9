package front

import (
	"go/scanner"
	"go/token"
	"slices"
)

// span is a range of bytes of a cell's text.
type span struct{ start, end int }

// parts is a cell's text twice over, each copy with the other's part blanked, so
// that an offset means the same in both.
type parts struct {
	declarations []byte // imports, constants, types and functions
	statements   []byte // the rest, var included
	declared     []span // where the declarations are
	chunks       []span // where the declarations and the statements are
	clause       span   // the package clause, if there is one

	quiet    bool   // it ends in a semicolon
	unclosed string // the brackets that would close those left open
	stray    int    // the offset of a bracket that closes nothing, or -1
}

type lexeme struct {
	token  token.Token
	offset int
}

// split parts code. With onlyDeclarations it is all taken for declarations, as a Go file is.
func split(code string, onlyDeclarations bool) *parts {
	p := &parts{declarations: []byte(code), statements: []byte(code), stray: -1}
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, 0) // the parser reports errors

	var chunk []lexeme
	var open []byte // the closing brackets that are due, innermost last
	for {
		pos, tok, text := s.Scan()
		offset := file.Offset(pos)
		switch tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, ")]}"[tok-token.LPAREN])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if len(open) == 0 && p.stray < 0 {
				p.stray = offset
			}
			open = open[:max(len(open)-1, 0)]
		}
		if tok != token.EOF && (tok != token.SEMICOLON || len(open) > 0) {
			chunk = append(chunk, lexeme{token: tok, offset: offset})
			continue
		}
		if len(chunk) > 0 {
			if p.quiet = text == ";"; p.quiet {
				offset++
			}
			p.assign(chunk, span{chunk[0].offset, offset}, onlyDeclarations)
			chunk = chunk[:0]
		} else if text == ";" {
			blank(p.declarations, span{offset, offset + 1})
		}
		if tok == token.EOF {
			slices.Reverse(open)
			p.unclosed = string(open)
			return p
		}
	}
}

func (p *parts) assign(chunk []lexeme, at span, onlyDeclarations bool) {
	p.chunks = append(p.chunks, at)
	switch {
	case chunk[0].token == token.PACKAGE && len(chunk) == 2 && chunk[1].token == token.IDENT:
		p.clause = at
		blank(p.declarations, at)
		blank(p.statements, at)
	case onlyDeclarations || isDeclaration(chunk):
		p.declared = append(p.declared, at)
		blank(p.statements, at)
	default:
		blank(p.declarations, at)
	}
}

func isDeclaration(chunk []lexeme) bool {
	kind := func(i int) token.Token {
		if i < len(chunk) {
			return chunk[i].token
		}
		return token.EOF
	}
	switch kind(0) {
	case token.IMPORT, token.CONST, token.TYPE:
		return true
	}
	return kind(0) == token.FUNC && declaresFunc(kind)
}

// declaresFunc tells a function or a method from a statement that starts with a literal.
// It is given the kind of each token, which must be EOF past the last.
func declaresFunc(kind func(i int) token.Token) bool {
	// after returns the token that follows the brackets that open at i.
	after := func(i int) int {
		for depth := 0; ; i++ {
			switch kind(i) {
			case token.LPAREN, token.LBRACK:
				depth++
			case token.RPAREN, token.RBRACK:
				depth--
			}
			if depth <= 0 || kind(i) == token.EOF {
				return i + 1
			}
		}
	}
	// A method is "func (r T) name(" or "func (r T) name[P any](". A literal is "func(a T) result {" or "func(a T) result[P] {".
	name := after(1)
	next := name + 1
	if kind(next) == token.LBRACK {
		next = after(next)
	}
	return kind(1) == token.IDENT || kind(name) == token.IDENT && kind(next) == token.LPAREN
}

func blank(text []byte, at span) {
	for i := at.start; i < at.end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

// Package parameter turns `-p name=value` into a Go cell that overrides what a
// notebook's parameters cell declares.
package parameter

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// Override is one -p flag.
type Override struct{ Name, Value string }

// ParseOverrides reads NAME=VALUE pairs. Of two with one name, the later counts.
func ParseOverrides(pairs []string) ([]Override, error) {
	var out []Override
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || !token.IsIdentifier(name) {
			return nil, fmt.Errorf("-p %q: a parameter is given as NAME=VALUE, such as -p chunks=8", pair)
		}
		out = slices.DeleteFunc(out, func(o Override) bool { return o.Name == name })
		out = append(out, Override{name, strings.TrimSpace(value)})
	}
	return out, nil
}

// Declaration is a constant or variable of a parameters cell.
type Declaration struct {
	Name  string
	Const bool
	Type  string // a constant's type, if one is written
}

var magicLine = regexp.MustCompile(`(?m)^[ \t\x{feff}]*[%!].*$`)

// Declarations returns what a cell declares at its top level. It passes over
// whatever doesn't parse: running the cell reports that better.
func Declarations(source string) []Declaration {
	var out []Declaration
	add := func(d Declaration) {
		if d.Name != "_" {
			out = append(slices.DeleteFunc(out, func(o Declaration) bool { return o.Name == d.Name }), d)
		}
	}
	for _, text := range statements(magicLine.ReplaceAllString(source, "")) {
		switch stmt := parseStatement(text).(type) {
		case *ast.AssignStmt:
			for _, target := range stmt.Lhs {
				if id, ok := target.(*ast.Ident); ok {
					add(Declaration{Name: id.Name})
				}
			}
		case *ast.DeclStmt:
			decl := stmt.Decl.(*ast.GenDecl) // a statement declares no function
			for _, spec := range decl.Specs {
				values, ok := spec.(*ast.ValueSpec)
				if !ok {
					continue
				}
				for _, id := range values.Names {
					d := Declaration{Name: id.Name, Const: decl.Tok == token.CONST}
					if d.Const && values.Type != nil {
						d.Type = types.ExprString(values.Type)
					}
					add(d)
				}
			}
		}
	}
	return out
}

// statements cuts source at each semicolon, written or implied, outside brackets.
// The clauses of a for or if header stay together, so that `i := 0` there isn't
// taken for a parameter.
func statements(source string) (out []string) {
	source = strings.TrimPrefix(source, "\ufeff")
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, 0)
	start, depth, inHeader := 0, 0, false
	for {
		pos, tok, lit := s.Scan()
		switch tok {
		case token.EOF:
			return append(out, source[start:])
		case token.FOR, token.IF, token.SWITCH:
			inHeader = inHeader || depth == 0
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.SEMICOLON:
			if depth == 0 && (lit == "\n" || !inHeader) {
				end := min(file.Offset(pos)+1, len(source))
				out, start, inHeader = append(out, source[start:end]), end, false
			}
		}
	}
}

func parseStatement(text string) ast.Stmt {
	expr, err := parser.ParseExpr("func() {" + text + "\n}")
	if f, ok := expr.(*ast.FuncLit); err == nil && ok && len(f.Body.List) > 0 {
		return f.Body.List[0]
	}
	return nil
}

// Find returns the declaration that an override names.
func Find(declared []Declaration, name string) (Declaration, error) {
	var names []string
	var alike []Declaration
	for _, d := range declared {
		if d.Name == name {
			return d, nil
		}
		if strings.EqualFold(d.Name, name) {
			alike = append(alike, d)
		}
		names = append(names, d.Name)
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	if len(names) == 0 {
		return Declaration{}, fmt.Errorf("unknown parameter %s: the cell tagged \"parameters\" declares nothing", name)
	}
	return Declaration{}, fmt.Errorf("unknown parameter %s: this notebook has %s", name, strings.Join(names, ", "))
}

// Statement returns the Go that gives d a new value. goType is d's type as %T prints it.
func (d Declaration) Statement(goType, value string) (string, error) {
	expr, err := literal(goType, value)
	if err != nil {
		return "", fmt.Errorf("parameter %s has type %s, but %w", d.Name, goType, err)
	}
	if !d.Const {
		return d.Name + " = " + expr, nil
	}
	typ := d.Type
	if typ == "" && !slices.Contains([]string{"int", "float64", "string", "bool"}, goType) {
		typ = strings.TrimPrefix(goType, "main.")
	}
	return "const " + strings.TrimSpace(d.Name+" "+typ) + " = " + expr, nil
}

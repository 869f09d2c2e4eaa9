package cell

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// The limits on one cell.
const (
	MaxSize    = 1 << 20 // bytes
	MaxNesting = 2000    // levels of syntax: brackets, blocks, and operators or else-ifs in a row
)

// Names with a middle dot are the front end's own, since no cell can spell them.
const statementsName = "·statements"

// source is a parsed cell.
type source struct {
	*parts
	code   string
	fset   *token.FileSet
	prefix int // the length of what precedes the cell's text in each file
	cell   int
	first  int // the line of the cell on which the text starts

	statementFile, declarationFile *ast.File
	function                       *ast.FuncDecl // holds the statements
	imports                        []*ast.ImportSpec
}

// A file's name is its cell and first line, so that a position needs no other table.
const fileName = "In[%d]+%d"

// locate returns the cell and line of a position, which are 0 outside a cell's text.
func locate(fset *token.FileSet, pos token.Pos) (cell, line int) {
	p := fset.PositionFor(pos, false)
	name, _ := strings.CutPrefix(p.Filename, "In[")
	cellText, firstText, ok := strings.Cut(name, "]+")
	if !ok || p.Line < 2 {
		return 0, 0
	}
	return number(cellText), number(firstText) + p.Line - 2
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 means unknown
	return n
}

// parse returns as much of the cell as it can, and its syntax errors.
func parse(fset *token.FileSet, code string, cell, line int) (*source, []*Error) {
	if rest, ok := strings.CutPrefix(code, "\uFEFF"); ok {
		code = "   " + rest
	}
	const (
		statementPrefix   = "package main; func _() {\n"
		declarationPrefix = "package main            \n"
	)
	s := &source{parts: split(code), code: code, fset: fset, prefix: len(statementPrefix), cell: cell, first: line}
	var errs []*Error
	parseFile := func(text string) *ast.File {
		const mode = parser.AllErrors | parser.ParseComments | parser.SkipObjectResolution
		file, err := parser.ParseFile(fset, fmt.Sprintf(fileName, cell, line), text, mode)
		var list scanner.ErrorList
		errors.As(err, &list)
		for _, e := range list {
			if e.Msg != "imports must appear before other declarations" {
				errs = append(errs, s.errorAt(e.Pos.Offset-s.prefix, CompileError, e.Msg))
			}
		}
		return file
	}
	s.statementFile = parseFile(statementPrefix + string(s.statements) + "\n}")
	s.declarationFile = parseFile(declarationPrefix + string(s.declarations))
	if s.stray >= 0 {
		errs = append(errs, s.errorAt(s.stray, CompileError, fmt.Sprintf("unexpected %c", code[s.stray])))
	}

	if len(s.statementFile.Decls) == 0 { // the parser gave up
		s.statementFile.Decls = []ast.Decl{&ast.FuncDecl{Name: ast.NewIdent("_"), Type: &ast.FuncType{}, Body: &ast.BlockStmt{}}}
	}
	s.function = s.statementFile.Decls[0].(*ast.FuncDecl)
	s.function.Name.Name = statementsName
	s.imports, s.declarationFile.Imports = s.declarationFile.Imports, nil
	s.declarationFile.Decls = slices.DeleteFunc(s.declarationFile.Decls, func(d ast.Decl) bool { return isGenDecl(d, token.IMPORT) })

	if deep := tooDeep(s.files()); deep != nil {
		s.function.Body.List, s.declarationFile.Decls = nil, nil
		return s, []*Error{s.errorf(deep.Pos(), CompileError, "the code is nested more than %d levels deep: break it up", MaxNesting)}
	}
	// What follows a syntax error is mostly its echo.
	sortErrors(errs)
	return s, errs[:min(len(errs), 1)]
}

func tooDeep(files []*ast.File) (deep ast.Node) {
	for _, file := range files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if len(stack) > MaxNesting && deep == nil {
				deep = n
			}
			return deep == nil
		})
	}
	return deep
}

func isGenDecl(d ast.Decl, keyword token.Token) bool {
	g, ok := d.(*ast.GenDecl)
	return ok && g.Tok == keyword
}

// files returns the statements first, so that they are checked first.
func (s *source) files() []*ast.File { return []*ast.File{s.statementFile, s.declarationFile} }

// offset returns where a position is in the cell's text.
func (s *source) offset(pos token.Pos) (int, bool) {
	for _, file := range s.files() {
		if offset := int(pos-file.FileStart) - s.prefix; offset >= 0 && pos <= file.FileEnd {
			return min(offset, len(s.code)), true
		}
	}
	return 0, false
}

func (s *source) text(n ast.Node) string {
	start, _ := s.offset(n.Pos())
	end, _ := s.offset(n.End())
	return s.code[start:end]
}

func (s *source) errorAt(offset int, name, message string) *Error {
	before := s.code[:max(0, min(offset, len(strings.TrimRight(s.code, " \t\r\n"))))]
	return &Error{
		Name: name, Message: message, Cell: s.cell,
		Line: s.first + strings.Count(before, "\n"), Column: len(before) - strings.LastIndexByte(before, '\n'),
	}
}

func (s *source) errorf(pos token.Pos, name, format string, args ...any) *Error {
	message := fmt.Sprintf(format, args...)
	if offset, ok := s.offset(pos); ok {
		return s.errorAt(offset, name, message)
	}
	if cell, line := locate(s.fset, pos); line > 0 { // in an earlier generic function
		return &Error{Name: name, Message: message, Cell: cell, Line: line}
	}
	return s.errorAt(0, name, message)
}

// release frees the line tables of a cell that no later one will look into.
func (s *source) release() {
	for _, file := range s.files() {
		if f := s.fset.File(file.FileStart); f != nil {
			s.fset.RemoveFile(f)
		}
	}
}

// mentions calls visit for each name in n that is not selected from something.
func mentions(n ast.Node, visit func(name string)) {
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			visit(n.Name)
		case *ast.SelectorExpr:
			mentions(n.X, visit)
			return false
		}
		return true
	})
}

func mentionsAny(n ast.Node, names map[string]bool) (found bool) {
	mentions(n, func(name string) { found = found || names[name] })
	return found
}

package export

import (
	"cmp"
	"errors"
	"fmt"
	"go/parser"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/magics"
)

// A resultFunc returns the statement that takes the values of a last expression.
type resultFunc func(values string) string

// maxNesting bounds magics inside magics, as the kernel does.
const maxNesting = 16

// steps translates Go and magics that start on a line of the current cell.
func (p *program) steps(code string, line int, result resultFunc) (string, error) {
	if p.depth++; p.depth > maxNesting {
		return "", fmt.Errorf("magics are nested more than %d deep", maxNesting)
	}
	defer func() { p.depth-- }()
	steps, err := magics.Parse(code, p.current.number, line)
	if err != nil {
		return "", &placedError{steps[len(steps)-1].Line, err}
	}
	var b strings.Builder
	for i, s := range steps {
		if s.Magic != nil && s.Magic.Name == "!" && p.negatesVariable(s.Args) {
			s.Magic, s.Body = nil, "!"+s.Args
		}
		var text string
		switch {
		case s.Magic != nil:
			text, err = p.magic(s)
		case i == len(steps)-1:
			text, err = p.translate(s.Body, false, result)
		default:
			text, err = p.translate(s.Body, false, nil)
		}
		if err != nil {
			return "", place(err, s)
		}
		b.WriteString(text)
	}
	return b.String(), nil
}

// placedError is a fault at a line of a cell.
type placedError struct {
	line int
	err  error
}

func (e *placedError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e *placedError) Unwrap() error { return e.err }

func place(err error, s magics.Step) error {
	if _, ok := errors.AsType[*placedError](err); ok {
		return err
	}
	line := s.Line
	if inGo, ok := errors.AsType[*lineError](err); ok {
		if line += inGo.line; s.CellForm {
			line++
		}
	}
	return &placedError{line, err}
}

// negatesVariable tells Go such as !ok from a shell command such as !ls.
func (p *program) negatesVariable(text string) bool {
	name, _, selects := strings.Cut(text, ".")
	name, _, _ = strings.Cut(name, " ")
	s := p.scope[name]
	_, err := parser.ParseExpr("!" + text)
	return s != nil && s.kind != kindImport && (selects || s.typ == "bool") && err == nil
}

func (p *program) magic(s magics.Step) (string, error) {
	switch s.Magic.Name {
	case "native":
		if err := native.Require(slices.Concat(strings.Fields(s.Args), native.Requirements(s.Body))); err != nil {
			return "", err
		}
		return p.translate(s.Body, true, nil)
	case "cuda":
		return p.cuda(s)
	case "device":
		return p.device(s)
	case "occupancy", "ptx", "calibrate":
		return p.report(s)
	case "time":
		return p.time(s)
	case "timeit":
		return p.timeit(s)
	case "timeline":
		return p.timeline(s)
	case "!":
		return p.helper("shell") + "(" + literal(s.Args) + ")\n", nil
	case "env":
		if text := p.env(s.Args); text != "" {
			return text, nil
		}
	case "cd":
		if s.Args != "-" {
			return p.code("‹must›(‹os›.Chdir(") + p.path(cmp.Or(s.Args, "~")) + "))\n", nil
		}
		return "", errors.New("%cd - cannot be exported; name the directory")
	case "writefile":
		return p.writeFile(s), nil
	case "reset":
		clear(p.scope)
		clear(p.history)
		p.dotImports = nil
		return "// %reset: from here on, names start afresh.\n", nil
	case "replay":
		p.note("%%replay is left out, so the earlier cells run only once")
		return comment("Left out: %replay"), nil
	}
	line := strings.TrimSpace("%" + s.Magic.Name + " " + s.Args)
	p.note("%s is left out, as it works only in a notebook", line)
	return comment("Left out: " + line), nil
}

// env translates the forms of %env that change something.
func (p *program) env(args string) string {
	at := strings.IndexAny(args, "= \t")
	if at < 0 {
		return ""
	}
	name, value := args[:at], magics.Unquoted(strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(args[at:]), "=")))
	if name == "-u" {
		return p.code("‹must›(‹os›.Unsetenv(") + literal(value) + "))\n"
	}
	return p.code("‹must›(‹os›.Setenv(") + literal(name) + ", " + literal(value) + "))\n"
}

func (p *program) writeFile(s magics.Step) string {
	name, mode := s.Args, "O_TRUNC"
	for _, flag := range []string{"-a", "--append"} {
		if rest := strings.TrimSuffix(strings.TrimPrefix(name, flag+" "), " "+flag); rest != name {
			name, mode = strings.TrimSpace(rest), "O_APPEND"
		}
	}
	text := s.Body
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	key := filepath.Clean(magics.Unquoted(name))
	if mode == "O_TRUNC" {
		delete(p.written, key)
	}
	p.written[key] += text
	return p.helper("writeFile") + "(" + p.path(name) + ", " + p.helper("os") + "." + mode + ", " + literal(text) + ")\n"
}

// path returns an expression for a path as the magics read one.
func (p *program) path(arg string) string {
	path := magics.Unquoted(arg)
	if path == arg {
		path = strings.ReplaceAll(path, `\ `, " ")
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		return p.helper("fromHome") + "(" + literal(strings.TrimLeft(path[1:], "/")) + ")"
	}
	return literal(path)
}

// literal returns a Go string, raw if that reads better.
func literal(s string) string {
	if strings.ContainsAny(s, "\n\"\\") && strconv.CanBackquote(strings.ReplaceAll(s, "\n", "")) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

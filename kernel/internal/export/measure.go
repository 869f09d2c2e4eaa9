package export

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/magics"
)

// measured translates the Go of a timing magic into a function literal. onLine is what
// follows the magic's options. If the literal has a result, it keeps it.
func (p *program) measured(s magics.Step, onLine string, wantResult bool) (literal string, keeps bool, err error) {
	code, line := onLine, s.Line
	if strings.TrimSpace(s.Body) != "" {
		code, line = s.Body, s.Line+1
		if onLine != "" && !strings.HasPrefix(onLine, "//") {
			return "", false, fmt.Errorf("%q is not expected after %%%%%s", onLine, s.Magic.Name)
		}
	} else if onLine == "" {
		return "", false, fmt.Errorf("%%%s has no code to measure", s.Magic.Name)
	}
	var result resultFunc
	if wantResult {
		result = func(values string) string {
			keeps = true
			return p.helper("keep") + "(" + values + ")"
		}
	}
	body, err := p.steps(code, line, result)
	return "func() {\n" + body + "}", keeps, err
}

// define returns the start of a statement that gives a value to a notebook variable.
func (p *program) define(name, typ string) (string, error) {
	if !token.IsIdentifier(name) {
		return "", fmt.Errorf("%q cannot be the name of a variable", name)
	}
	p.words[name] = true
	spelled := func(template string) string { return p.expand(template, func(s *symbol) string { return s.path }) }
	delete(p.scope, name)
	for _, old := range p.history[name] {
		if old.kind == kindVar && spelled(old.typ) == spelled(typ) {
			p.scope[name] = old
		}
	}
	if p.scope[name] == nil {
		p.scope[name] = p.newSymbol(kindVar, name)
		p.history[name] = append(p.history[name], p.scope[name])
		p.declareVariable(p.scope[name], typ)
	}
	p.scope[name].hoist()
	return p.scope[name].ref(), nil
}

func (p *program) time(s magics.Step) (string, error) {
	f, keeps, err := p.measured(s, s.Args, true)
	text := p.helper("timed") + "(" + f + ")\n"
	if keeps {
		text += p.code("‹show›(‹kept›...)\n")
	}
	return text, err
}

func (p *program) timeline(s magics.Step) (string, error) {
	name, view := "", ".Timeline()"
	args, _, _ := strings.Cut(s.Args, "//")
	for arg := range strings.FieldsSeq(args) {
		if strings.HasPrefix(arg, "-") && strings.EqualFold(strings.TrimLeft(arg, "-"), "engines") {
			view += ".ByEngine()"
		} else if name == "" {
			name = arg
		} else {
			return "", fmt.Errorf("%q is not expected after %%%%timeline", arg)
		}
	}
	f, keeps, err := p.measured(s, "", true)
	if err != nil {
		return "", err
	}
	variable, assign := p.newSymbol(kindOwn, "traced").ref(), " := "
	if name != "" {
		variable, err = p.define(name, p.code("*‹trace›.Trace"))
		assign = " = "
	}
	text := variable + assign + p.code("‹gpu›.Trace(") + f + ")\n"
	if keeps {
		text += p.code("‹display›.Show(‹kept›...)\n")
	}
	return text + p.showResult(variable+view) + "\n", err
}

func (p *program) timeit(s magics.Step) (string, error) {
	option := regexp.MustCompile(`^--?([a-zA-Z][a-zA-Z-]*)(?:=|\s+|$)\s*`)
	value := regexp.MustCompile(`^(?:"([^"]*)"|(\S+))\s*`)
	rest, options, values := s.Args, "", map[string]string{}
	for m := option.FindStringSubmatch(rest); m != nil; m = option.FindStringSubmatch(rest) {
		flag := strings.ToLower(m[1])
		if rest = rest[len(m[0]):]; flag != "warm" && flag != "end-to-end" {
			if m = value.FindStringSubmatch(rest); m != nil {
				rest, values[flag] = rest[len(m[0]):], m[1]+m[2]
			}
		}
		text, err := p.benchOption(flag, values[flag])
		if err != nil {
			return "", fmt.Errorf("%%timeit -%s %s: %w", flag, values[flag], err)
		}
		options += text
	}
	f, _, err := p.measured(s, rest, false)
	if err != nil {
		return "", err
	}
	if values["name"] == "" {
		values["name"] = magics.NameOfCode(rest + "\n" + s.Body)
	}
	run := p.code("‹bench›.Run(") + literal(values["name"]) + ", " + f + options + ")"
	if values["o"] == "" {
		return p.showResult(run) + "\n", nil
	}
	variable, err := p.define(values["o"], p.code("*‹bench›.Result"))
	return variable + " = " + run + "\n" + p.showResult(variable) + "\n", err
}

// benchOption returns the argument of bench.Run that a flag of %timeit stands for.
func (p *program) benchOption(flag, value string) (string, error) {
	var call string
	switch flag {
	case "name", "o":
		return "", nil
	case "warm":
		call = "WarmCache()"
	case "end-to-end":
		call = "EndToEnd()"
	case "n":
		if n, err := strconv.Atoi(value); err == nil {
			call = fmt.Sprintf("Samples(%d)", n)
		}
	case "t":
		if d, err := time.ParseDuration(strings.ToLower(value)); err == nil {
			call = fmt.Sprintf("Budget(%d * ‹time›.Microsecond)", d.Microseconds())
		}
	case "bytes":
		if m := regexp.MustCompile(`^([\d.e]+)(?:([kmgt])(i?))?b?$`).FindStringSubmatch(strings.ToLower(value)); m != nil {
			n, err := strconv.ParseFloat(m[1], 64)
			for i := 0; m[2] != "" && i <= strings.Index("kmgt", m[2]); i++ {
				n *= map[string]float64{"": 1000, "i": 1024}[m[3]]
			}
			if err == nil {
				call = fmt.Sprintf("Bytes(%d)", int(n))
			}
		}
	}
	if call == "" {
		return "", errors.New("not a valid option; %help timeit lists them")
	}
	return p.code(", ‹bench›." + call), nil
}

package export

import (
	_ "embed" // for the file that runs magics
	"errors"
	"strings"

	"github.com/gpunb/gpunb/magics"
)

// reportSource is a file of the program, once REPORT has been given its name.
//
//go:embed report.txt
var reportSource string

// report translates a magic that has no counterpart in the API into a call of the magic itself.
func (p *program) report(s magics.Step) (string, error) {
	if p.reporter == nil {
		p.reporter = p.newSymbol(kindOwn, "magic")
		p.predeclared["magics"], p.predeclared["magicHost"], p.predeclared["panic"] = true, true, true
	}
	call := p.reporter.ref() + "(" + literal(s.Magic.Name) + ", " + literal(s.Args)
	if s.Magic.Name == "device" || s.Magic.Name == "calibrate" {
		return call + ")\n", nil
	}
	// The magic knows which Go its arguments are, and asks for that before it does anything.
	asked := &askingHost{}
	if err := s.Run(asked); !errors.Is(err, errAsked) {
		return "", errors.Join(err, errors.New("its arguments cannot be exported"))
	}
	return p.translate(asked.code, false, func(values string) string { return call + ", " + values + ")" })
}

var errAsked = errors.New("the magic has asked for its Go")

type askingHost struct {
	magics.Host
	code string
}

func (h *askingHost) Prepare(code string, _ int) (func() ([]any, error), error) {
	h.code = code
	return nil, errAsked
}

// addReportFile adds the file that report needs, and returns the declaration in it.
func (p *program) addReportFile() (declaration string) {
	p.files["magic.go"] = []byte(strings.ReplaceAll(reportSource, "REPORT", p.reporter.final))
	return "func " + p.reporter.final + "(name, args string, values ...any) {}"
}

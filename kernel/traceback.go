package kernel

import (
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

const maxQuoted = 200

func newError(name, message string) *Error {
	return &Error{Name: name, Value: message, Traceback: strings.Split(name+": "+message, "\n")}
}

// explain turns a failure, which may be nil, into an error that quotes the line at fault.
func (s *Supervisor) explain(f *wire.Failure, running wire.Cell) *Error {
	if f == nil {
		return nil
	}
	e := newError(f.Name, strings.TrimRight(f.Message, "\n"))
	for _, site := range f.Sites {
		code := s.history.source(site.Count, running)
		quote := fmt.Sprintf("  In[%d]:%d", site.Count, site.Line)
		if at := (callsite.Site{File: site.File, Line: site.Line}); at.File != "" {
			quote, code = "  "+at.String(), at.Source()
		}
		if site.Function != "" {
			quote += " in " + site.Function
		}
		if line := lineOf(code, site.Line); line != "" {
			e.Traceback = append(e.Traceback, quote+"  |  "+shorten(line))
		}
	}
	return e
}

func lineOf(code string, number int) string {
	for line := range strings.Lines(code) {
		if number--; number == 0 {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func shorten(line string) string {
	if len(line) <= maxQuoted {
		return line
	}
	return line[:wholeCharacters([]byte(line[:maxQuoted]))] + "…"
}

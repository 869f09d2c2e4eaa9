package inject

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Unread is an error that a program never read.
type Unread struct {
	Site callsite.Site
	Call string // the runtime's function, or "the launch"
	Code int    // a cudaError_t
}

var (
	tellsError = map[string]bool{"cudaGetLastError": true, "cudaPeekAtLastError": true, "cudaGetErrorString": true, "cudaGetErrorName": true}
	launches   = regexp.MustCompile(`<<\s*<`)
	statement  = regexp.MustCompile(`(?:^|[;{})]|\belse\b)\s*(cuda[A-Z]\w*)\s*\(`)
)

// dropsResult reports whether a line makes a call as a statement of its own, which it may do by another name.
func dropsResult(line, call string) bool {
	spelt := strings.Contains(line, call)
	return slices.ContainsFunc(statement.FindAllStringSubmatch(line, -1), func(m []string) bool { return m[1] == call || !spelt })
}

// unread returns the first call to fail with each error and drop its result, unless the program asked for an error afterwards.
func (p *process) unread(s *sites) (all []Unread) {
	functions := p.functions()
	var failed []Unread
	var sites []callsite.Site
	for i := range p.calls {
		c := &p.calls[i]
		if name := functions[c.name].name; tellsError[name] {
			failed, sites = nil, nil
		} else if c.result != 0 && driver.Code(c.result) != driver.NotReady {
			failed, sites = append(failed, Unread{s.of(c.stack), name, int(c.result)}), append(sites, s.of(c.stack))
		}
	}
	texts := callsite.Texts(sites)
	for _, u := range failed {
		if text := texts[u.Site]; u.Call == "cudaLaunchKernel" && launches.MatchString(text) {
			u.Call = "the launch"
		} else if !dropsResult(text, u.Call) {
			continue
		}
		if !slices.ContainsFunc(all, func(earlier Unread) bool { return earlier.Code == u.Code }) { // a fault comes back from every later call
			all = append(all, u)
		}
	}
	return all
}

package inject

import (
	"regexp"
	"slices"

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
	// A launch has no result, and a call that is a statement of its own throws its result away.
	launches    = regexp.MustCompile(`<<\s*<`)
	dropsResult = regexp.MustCompile(`(^|[;{]\s*)cuda[A-Z]\w*\s*\(`)
)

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
		} else if !dropsResult.MatchString(text) {
			continue
		}
		if !slices.ContainsFunc(all, func(earlier Unread) bool { return earlier.Code == u.Code }) { // a fault comes back from every later call
			all = append(all, u)
		}
	}
	return all
}

package kineto

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

var (
	// frame matches such as "train.py(9): step".
	frame = regexp.MustCompile(`(?s)^(.+)\((\d{1,9})\): (.*)$`)
	// library matches the files that a user doesn't edit. The profiler leaves out the folders on Python's path.
	library = regexp.MustCompile(`(^|/)(torch|torchvision|triton|multiprocessing|(site|dist)-packages|lib/python[\d.]+)/|^<frozen |^(contextlib|functools|threading|queue|selectors|runpy|typing)\.py$`)
	builtIn = regexp.MustCompile(`^<built-in \w+ (\w+)`)
)

// open is a scope that a thread is in, with what its calls inherit.
type open struct {
	end      time.Duration
	entered  time.Duration // when the operator began
	site     callsite.Site
	operator string
}

// addScopes gives each call the user's innermost function, and the operator that the user called. It adds the
// annotations as ranges, and a range for whatever else fills most of a long pause between two calls.
func (b *builder) addScopes() {
	l := b.log
	calls := map[int32][]*record.Call{}
	for i := range l.Calls {
		calls[int32(l.Calls[i].Goroutine)] = append(calls[int32(l.Calls[i].Goroutine)], &l.Calls[i])
	}
	slices.SortFunc(b.scopes, func(x, y scope) int {
		return cmp.Or(cmp.Compare(x.thread, y.thread), x.compare(y.span), cmp.Compare(x.kind, y.kind), cmp.Compare(b.names[x.name], b.names[y.name]))
	})
	sites := map[int32]callsite.Site{}
	for rest := b.scopes; len(rest) > 0; {
		n, _ := slices.BinarySearchFunc(rest, rest[0].thread+1, func(s scope, t int32) int { return cmp.Compare(s.thread, t) })
		if own := calls[rest[0].thread]; own != nil {
			b.walk(rest[:n], own, sites)
		}
		rest = rest[n:]
	}
	if slices.ContainsFunc(l.Calls, func(c record.Call) bool { return c.Site.Line != 0 }) {
		l.AddNote("The profiler names a Python function by its first line.")
	}
}

// walk goes through one thread's scopes and calls.
func (b *builder) walk(scopes []scope, calls []*record.Call, sites map[int32]callsite.Site) {
	l := b.log
	stack := []open{{end: 1<<63 - 1}}
	within := func(start, end time.Duration) open {
		for top := stack[len(stack)-1]; top.end <= start && top.end < end; top = stack[len(stack)-1] {
			stack = stack[:len(stack)-1]
		}
		return stack[len(stack)-1]
	}
	next, filler, named := 0, record.None, false // of the pause before the next call: its range, and whether that is an annotation
	callsUntil := func(t time.Duration) {
		for ; next < len(calls) && calls[next].Start < t; next, filler, named = next+1, record.None, false {
			c := calls[next]
			in := within(c.Start, c.End)
			c.Site, c.Operator = in.site, in.operator
			c.Inside = in.operator != "" && next > 0 && 2*in.entered < calls[next-1].End+c.Start
		}
	}
	for _, s := range scopes {
		start, end, name := s.start-b.origin, s.end-b.origin, b.names[s.name]
		callsUntil(start)
		in := within(start, end)
		if in.end = end; s.kind == function {
			if _, ok := sites[s.name]; !ok {
				sites[s.name] = siteOf(name)
			}
			in.site = cmp.Or(sites[s.name], in.site)
		} else if s.kind == operator && !strings.HasPrefix(in.operator, "aten::") {
			in.operator, in.entered = name, start
		}
		stack = append(stack, in)

		fills := next > 0 && next < len(calls) && end <= calls[next].Start && end-start >= max(record.PythonPause, (calls[next].Start-calls[next-1].End)/2)
		r := record.Range{Name: name, Goroutine: int64(s.thread), Site: in.site, Start: start, End: end}
		switch {
		case s.kind == annotation:
			l.Ranges, named = append(l.Ranges, r), named || fills
		case !fills || named:
		case filler == record.None:
			filler, l.Ranges = len(l.Ranges), append(l.Ranges, record.Range{})
			fallthrough
		default:
			r.Name = shortName(name)
			l.Ranges[filler] = r
		}
	}
	callsUntil(stack[0].end)
}

// siteOf returns the line of a function of the user's, or else the zero Site.
func siteOf(name string) callsite.Site {
	m := frame.FindStringSubmatch(name)
	if m == nil {
		return callsite.Site{}
	}
	file := strings.ReplaceAll(m[1], `\`, "/")
	if line, _ := strconv.Atoi(m[2]); line > 0 && !library.MatchString(file) {
		return callsite.Site{File: file, Line: line}
	}
	return callsite.Site{}
}

// shortName returns a function's name without its file or its type.
func shortName(name string) string {
	if m := builtIn.FindStringSubmatch(name); m != nil {
		return m[1]
	} else if m := frame.FindStringSubmatch(name); m != nil {
		return m[3]
	}
	return name
}

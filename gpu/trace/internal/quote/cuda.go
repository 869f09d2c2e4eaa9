package quote

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
)

// variant matches what the driver and CUPTI add to a function's name.
var variant = regexp.MustCompile(`(_v\d+|_ptsz|_ptds)+$`)

// streamAt says which argument of a function, or of a launch's configuration, is the stream.
var streamAt = map[string]int{
	"<<<": 3, "cudaMemcpyAsync": 4, "cudaMemcpy2DAsync": 7, "cudaMemsetAsync": 3, "cudaEventRecord": 1, "cudaGraphLaunch": 1,
}

// ofCUDA reads a call from a line of C++.
func ofCUDA(l *record.Log, c *record.Call, kind record.OpKind) Call {
	written := variant.ReplaceAllString(c.Name, "")
	name := written
	switch {
	case c.Kind == record.Issue && kind == record.Kernel:
		written, name = "<<<", "<<<"
	case c.Kind == record.Issue && kind != record.Callback && !strings.HasSuffix(name, "Async"):
		name += "Async"
	}
	callee, args := arguments(l.Text(c.Site), written)
	q, at := Call{Stream: "stream"}, streamAt[name]
	if name == "<<<" && len(args) == 2 {
		args = append(args, "0")
	}
	if at == 0 || len(args) < at {
		args = nil
	} else if len(args) > at {
		q.Stream, args = args[at], args[:at]
	}
	if c.Stream == streams.Default {
		q.Stream = "0"
	}
	if second := at / 3; args != nil && (kind == record.Upload || kind == record.Download) { // a 2-D copy's source is the third
		if q.Device, q.Host = pointer(args[0]), pointer(args[second]); kind == record.Download {
			q.Device, q.Host = q.Host, q.Device
		}
	}
	q.spell = func(stream string) string {
		switch given := strings.Join(args, ", "); {
		case name == "<<<" && args == nil:
			return "<<<g, b, 0, " + stream + ">>>"
		case name == "<<<":
			return callee + "<<<" + given + ", " + stream + ">>>(…)"
		case len(given) > 2*longest:
			return name + "(" + args[0] + ", …, " + stream + ")"
		default:
			return name + "(" + cmp.Or(given, "…") + ", " + stream + ")"
		}
	}
	return q
}

// arguments returns those of a line's only call of a function, or the configuration of its only
// launch and the kernel's name. It returns none unless they end on the line.
func arguments(line, name string) (callee string, args []string) {
	tokens := slices.Collect(cxx.Tokens(line))
	is := func(t cxx.Token) bool { return t.Text == name }
	i := slices.IndexFunc(tokens, is)
	if i < 0 || slices.ContainsFunc(tokens[i+1:], is) {
		return "", nil
	}
	closer := ">>>"
	if name != "<<<" {
		i, closer = i+1, ")"
	} else if i > 0 && tokens[i-1].Kind == cxx.Name {
		callee = tokens[i-1].Text
	}
	for from, to := i+1, i+1; to < len(tokens); to = cxx.Closing(tokens, to) + 1 {
		if t := tokens[to].Text; (t == "," || t == closer) && to > from {
			if args, from = append(args, line[tokens[from].Start:tokens[to-1].End]), to+1; t == closer {
				return callee, args
			}
		}
	}
	return "", nil
}

// pointsInto matches a variable, perhaps with a cast before it and an index or an offset after it.
var pointsInto = regexp.MustCompile(`^(?:\([\w\s]+\*\s*\)\s*)?[&(\s]*([A-Za-z_]\w*(?:(?:\.|->)\w+)*?)(?:\.data\(\)|\.get\(\))?\s*(?:$|[\[+)])`)

// pointer returns the variable that an argument points into, or "".
func pointer(arg string) string {
	if m := pointsInto.FindStringSubmatch(arg); m != nil {
		return m[1]
	}
	return ""
}

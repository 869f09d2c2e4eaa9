package kineto

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
)

// Kineto writes names as they are, so a Windows path, a quote or a line break in one spoils the JSON. Each
// name lies between these two, in a line that starts with the event's phase.
var lineStart, nameStart, nameEnd = []byte(`"ph": "X", "cat": "`), []byte(`", "name": "`), []byte(`", "pid": `)

// Bounds on a name that is repaired.
const longestLine, mostLines = 64 << 10, 16

// notFinite matches a ratio that Kineto has divided by zero.
var notFinite = regexp.MustCompile(`": -?(inf|nan)\b`)

// repairer escapes such names, and blanks such numbers.
type repairer struct {
	in   *bufio.Reader
	line []byte // what is left of it
	err  error
}

func newRepairer(r io.Reader) *repairer { return &repairer{in: bufio.NewReaderSize(r, longestLine)} }

func (r *repairer) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(r.line) > 0 || r.err == nil) {
		if len(r.line) == 0 {
			r.next()
		}
		copied := copy(p[n:], r.line)
		n, r.line = n+copied, r.line[copied:]
	}
	if n == 0 {
		return 0, r.err
	}
	return n, nil
}

func (r *repairer) next() {
	if r.line = r.slice(); bytes.Contains(r.line, []byte(`": inf`)) || bytes.Contains(r.line, []byte("nan")) {
		r.line = notFinite.ReplaceAll(r.line, []byte(`": null`))
	}
	at := bytes.Index(r.line, nameStart) + len(nameStart)
	if at < len(nameStart) || !bytes.HasPrefix(bytes.TrimLeft(r.line, " "), lineStart) {
		return
	}
	// A name with no end on its line goes on in the next, unless the file is laid out in some other way.
	for lines := 1; !bytes.Contains(r.line[at:], nameEnd[:2]) && lines < mostLines && r.err == nil; lines++ {
		r.line = bytes.Clone(r.line)
		r.line = append(r.line, r.slice()...)
	}
	length := bytes.Index(r.line[at:], nameEnd)
	// If the line is sound as a whole, then its keys are only in another order.
	if length >= 0 && !json.Valid(r.line[at-1:at+length+1]) && !json.Valid(slices.Concat([]byte("{"), r.line[:at+length+1], []byte("}"))) {
		escaped, _ := json.Marshal(string(r.line[at : at+length])) // a string always encodes
		r.line = slices.Concat(r.line[:at-1], escaped, r.line[at+length+1:])
	}
}

// slice returns the next line, or a part of a long one.
func (r *repairer) slice() (line []byte) {
	if line, r.err = r.in.ReadSlice('\n'); errors.Is(r.err, bufio.ErrBufferFull) {
		r.err = nil
	}
	return line
}

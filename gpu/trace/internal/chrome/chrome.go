// Package chrome writes a log in the Trace Event Format, which Perfetto and
// chrome://tracing open: a thread for each goroutine and each stream, with an arrow
// from each call to its work.
package chrome

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
)

// The processes.
const (
	host   = 1
	device = 2
)

type event struct {
	Phase    string   `json:"ph"`
	Name     string   `json:"name"`
	Category string   `json:"cat,omitzero"`
	Process  int      `json:"pid"`
	Thread   int      `json:"tid"`
	Start    float64  `json:"ts"` // microseconds
	Duration *float64 `json:"dur,omitzero"`
	ID       int      `json:"id,omitzero"`
	Binding  string   `json:"bp,omitzero"`
	Args     args     `json:"args,omitempty"`
}

type args map[string]any

type writer struct {
	out     *bufio.Writer
	err     error
	comma   string         // before the next event; empty before the first
	threads map[string]int // by name
	word    string         // for a thread of the host
}

// Write exports a normalized log.
func Write(out io.Writer, l *record.Log, causes *cause.Analysis) error {
	about, err := json.Marshal(args{"device": l.Device.Name, "simulated": l.Device.Simulated, "dropped": l.Dropped, "method": l.Method})
	w := writer{out: bufio.NewWriter(out), err: err, threads: map[string]int{}, word: l.Language.Thread()}
	fmt.Fprintf(w.out, `{"displayTimeUnit":"ns","otherData":%s,"traceEvents":[`, about)
	card := cmp.Or(l.Device.Name, "Device")
	if l.Device.Simulated {
		card += " (simulated)"
	}
	w.put(event{Phase: "M", Name: "process_name", Process: host, Args: args{"name": "Host"}})
	w.put(event{Phase: "M", Name: "process_name", Process: device, Args: args{"name": card}})

	for _, r := range l.Ranges {
		w.slice(host, w.goroutine(r.Goroutine), r.Name, "range", r.Start, r.End, args{"line": r.Site.String()})
	}
	for i := range l.Calls {
		c := &l.Calls[i]
		w.slice(host, w.goroutine(c.Goroutine), c.Name, "call", c.Start, c.End, args{"line": c.Place().String(), "critical": causes.CriticalCall[i]})
	}
	w.operations(l, causes)
	fmt.Fprintln(w.out, "\n]}")
	return cmp.Or(w.err, w.out.Flush())
}

// operations writes the device's work. Slices of one thread must not cross, so the
// branches of a graph get further threads.
func (w *writer) operations(l *record.Log, causes *cause.Analysis) {
	timed := l.Timed()
	slices.SortStableFunc(timed, func(a, b int) int { return cmp.Compare(l.Ops[a].Start, l.Ops[b].Start) })
	const mostRows = 128
	free := map[int][]time.Duration{} // when each of a stream's rows is
	for _, op := range timed {
		o := &l.Ops[op]
		rows := free[o.Stream]
		row := slices.IndexFunc(rows, func(t time.Duration) bool { return t <= o.Start })
		if row < 0 {
			if row = min(len(rows), mostRows-1); row == len(rows) {
				rows = append(rows, 0)
			}
		}
		rows[row], free[o.Stream] = o.End, rows

		name := streams.Name(o.Stream)
		if row > 0 {
			name += fmt.Sprint(", branch ", row+1)
		}
		thread := w.thread(device, name)
		w.slice(device, thread, o.Label(), o.Kind.String(), o.Start, o.End, details(l, causes, op))
		if o.Call != record.None {
			c := &l.Calls[o.Call]
			w.put(event{Phase: "s", Name: "issue", Category: "issue", ID: op + 1, Process: host, Thread: w.goroutine(c.Goroutine), Start: micro(c.Start)})
			w.put(event{Phase: "f", Name: "issue", Category: "issue", ID: op + 1, Process: device, Thread: thread, Start: micro(o.Start), Binding: "e"})
		}
	}
}

func details(l *record.Log, causes *cause.Analysis, op int) args {
	o := &l.Ops[op]
	a := args{
		"line": l.Place(op).String(), "engine": l.Device.Engine(o.Kind).String(),
		"waited for": causes.Describe(l, op), "critical": causes.Critical[op],
	}
	if o.Kind == record.Kernel {
		a["grid"], a["block"] = o.Grid, o.Block
	}
	if o.Bytes > 0 {
		a["bytes"], a["GB/s"] = o.Bytes, float64(o.Bytes)/float64(max(o.Duration(), 1))
	}
	if o.Transfer() {
		a["pageable"] = o.Pageable
	}
	return a
}

func (w *writer) goroutine(id int64) int { return w.thread(host, fmt.Sprint(w.word, " ", id)) }

// thread returns the number of a named thread, and declares it on first use.
func (w *writer) thread(process int, name string) int {
	id, ok := w.threads[name]
	if !ok {
		id = device + 1 + len(w.threads) // a thread that shares its process's number is taken for its main one
		w.threads[name] = id
		w.put(event{Phase: "M", Name: "thread_name", Process: process, Thread: id, Args: args{"name": name}})
	}
	return id
}

func (w *writer) slice(process, thread int, name, category string, start, end time.Duration, a args) {
	w.put(event{Phase: "X", Name: name, Category: category, Process: process, Thread: thread, Start: micro(start), Duration: new(micro(end - start)), Args: a})
}

func (w *writer) put(e event) {
	data, err := json.Marshal(e)
	w.err = cmp.Or(w.err, err)
	fmt.Fprintf(w.out, "%s\n%s", w.comma, data)
	w.comma = ","
}

func micro(d time.Duration) float64 { return float64(d) / 1e3 }

package trace

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/chrome"
	"github.com/gpunb/gpunb/gpu/trace/internal/file"
	"github.com/gpunb/gpunb/gpu/trace/internal/kineto"
	"github.com/gpunb/gpunb/gpu/trace/internal/logtest"
)

// checkSound checks what must hold of the analysis of any log, however odd its times.
func checkSound(t *testing.T, tr *Trace) {
	t.Helper()
	var sum time.Duration
	for _, s := range tr.Breakdown() {
		sum += s.Time
	}
	if sum != tr.Elapsed() {
		t.Errorf("the shares add up to %v, and Elapsed is %v", sum, tr.Elapsed())
	}
	if o := tr.Overlap(); !(o >= 0 && o <= 1) {
		t.Errorf("Overlap = %v", o)
	}
	for i, s := range tr.Spans() {
		if s.After == i || (s.After < 0) != (s.HeldBy == "the host") {
			t.Errorf("span %d was held by %s, after span %d", i, s.HeldBy, s.After)
		}
	}
	seen := map[string]bool{}
	for _, f := range tr.Findings() {
		if f.Cause == "" || f.Fix == "" || f.Count < 1 {
			t.Errorf("incomplete finding %+v", f)
		}
		if f.Rule != "race" && (seen[f.Rule] || f.Gain <= 0 || f.Predicted <= 0 || f.Predicted+f.Gain > tr.Elapsed()) {
			t.Errorf("in a run of %v: repeated or impossible finding %+v", tr.Elapsed(), f)
		}
		seen[f.Rule] = true
	}
	if tr.Verdict() == "" {
		t.Error("no verdict")
	}
	if err := chrome.Write(io.Discard, tr.log, tr.causes()); err != nil {
		t.Error(err)
	}
}

func TestRandomLogs(t *testing.T) {
	for seed := range uint64(90) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := New(logtest.Random(seed, int(seed%60)))
			checkSound(t, tr)
			if diff := cmp.Diff(tr.Findings(), New(logtest.Random(seed, int(seed%60))).Findings()); diff != "" {
				t.Errorf("two analyses of one log differ:\n%s", diff)
			}

			scheduled, err := tr.WhatIf(OnProfile([]string{"h100", "c2050", "c1060"}[seed%3]))
			if err != nil {
				t.Fatal(err)
			}
			checkSound(t, scheduled)

			var saved bytes.Buffer
			if err := file.Write(&saved, scheduled.log); err != nil {
				t.Fatal(err)
			}
			loaded, err := file.Read(&saved, kineto.Busiest)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(scheduled.log, New(loaded).log, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("saving and loading changed the log:\n%s", diff)
			}
		})
	}
}

func TestImperfectTracesStayQuiet(t *testing.T) {
	const us = time.Microsecond
	for _, c := range []struct {
		name    string
		damage  func(*record.Log)
		verdict string
	}{
		{"whole", func(*record.Log) {}, "limit of the upload engine"},
		{"one record lost", func(l *record.Log) { l.Ops[150].Untimed, l.Dropped = true, 1 }, "limit of the upload engine"},
		{"half lost", func(l *record.Log) {
			for op := 100; op < 250; op++ {
				l.Ops[op].Untimed = true
				l.Dropped++
			}
		}, "records were lost"},
		{"first chunks issued before the trace", func(l *record.Log) {
			const early = 30
			l.Calls = l.Calls[early:]
			for op := range l.Ops {
				l.Ops[op].Call = max(l.Ops[op].Call-early, record.None)
			}
		}, "limit of the upload engine"},
		{"a pause before the first call", func(l *record.Log) { delay(l, 0, 2500*us) }, "limit of the upload engine"},
		{"a call that stalled", func(l *record.Log) {
			delay(l, 1, 2500*us)
			l.Calls[1].Start = l.Calls[0].End
		}, "limit of the upload engine"},
		{"an event from before the trace", func(l *record.Log) {
			l.Calls = append(l.Calls, record.Call{Kind: record.WaitEvent, Goroutine: 2, Stream: 1, Event: 7, End: us})
		}, "limit of the upload engine"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := pipeline(t, logtest.Pipeline(300, 4, 0, 4<<20, 20*us))
			c.damage(l)
			tr := New(l)
			checkSound(t, tr)
			if len(tr.Findings()) > 0 || !strings.Contains(tr.Verdict(), c.verdict) {
				t.Errorf("verdict %q and findings %v; want %q and none", tr.Verdict(), tr.Findings(), c.verdict)
			}
		})
	}
}

func TestUnnamedHostWork(t *testing.T) {
	const us = time.Microsecond
	for _, c := range []struct {
		name  string
		every int // chunks
		pause time.Duration
		fires bool
	}{
		{"short, at every turn", 1, 200 * us, true},
		{"short, now and then", 4, 500 * us, false},
		{"long, once", 7, 5000 * us, true},
	} {
		l := logtest.Pipeline(3*12, 4, 0, 1<<20, 10*us)
		for call := 3 * c.every; call < len(l.Calls); call += 3 * c.every {
			delay(l, call, c.pause)
		}
		l.Elapsed, l.Returned = 0, 0
		found := New(pipeline(t, l)).Findings()
		if fires := len(found) > 0 && found[0].Rule == "host-gap" && found[0].Line == 1; fires != c.fires {
			t.Errorf("%s: findings %v", c.name, found)
		}
	}
}

// On the simulator MaxDiff takes no time, so only a written log can have it hold the device up.
func TestAMovedCheckKeepsEachTurnsResult(t *testing.T) {
	l := &record.Log{Device: record.Device{Name: "H100", Simulated: true, CopyEngines: 2}}
	slice := record.Access{Offset: 4096, Bytes: 1 << 20}
	written := slice
	written.Write = true
	for turn := range 4 {
		at, line := time.Duration(turn)*time.Millisecond, func(n int) callsite.Site { return callsite.Site{Cell: 1, Line: n} }
		l.Ops = append(l.Ops, record.Op{
			Kind: record.Download, Call: len(l.Calls), Bytes: 1 << 20, Start: at, End: at + 100*time.Microsecond,
			Memory: []record.Access{{Buffer: 1, Bytes: 1 << 20}, written},
		})
		l.Calls = append(l.Calls,
			record.Call{Kind: record.Issue, Name: "Copy", Blocks: true, Site: line(1), Start: at, End: at + 100*time.Microsecond},
			record.Call{Kind: record.Work, Name: "MaxDiff", Site: line(2), Start: at + 100*time.Microsecond, End: at + time.Millisecond, Memory: []record.Access{slice}})
	}
	found := New(l).Findings()
	if len(found) == 0 || !strings.HasPrefix(found[0].Fix, "Move the MaxDiff at In[1]:2 after the timed work. Each turn overwrites the slice of the download at In[1]:1: make a slice for each turn") {
		t.Errorf("the findings are %v", found)
	}
}

// delay makes a call, and all that it and later calls issued, happen later.
func delay(l *record.Log, call int, by time.Duration) {
	for i := call; i < len(l.Calls); i++ {
		l.Calls[i].Start, l.Calls[i].End = l.Calls[i].Start+by, l.Calls[i].End+by
	}
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Call >= call {
			o.Start, o.End = o.Start+by, o.End+by
		}
	}
	l.Elapsed, l.Returned = l.Elapsed+by, l.Returned+by
}

// pipeline gives a log's operations the times that the model would.
func pipeline(tb testing.TB, l *record.Log) *record.Log {
	tb.Helper()
	tr, err := New(l).WhatIf()
	if err != nil {
		tb.Fatal(err)
	}
	return tr.log
}

// FuzzLoad checks that whatever loads can be analysed, and saved again.
func FuzzLoad(f *testing.F) {
	for seed := range uint64(4) {
		var saved bytes.Buffer
		l := logtest.Random(seed, 10)
		if seed%2 == 1 {
			l.Language = record.CUDA
		}
		if err := file.Write(&saved, l); err != nil {
			f.Fatal(err)
		}
		f.Add(saved.Bytes())
	}
	for _, path := range []string{"testdata/version1.trace", "testdata/version2.trace"} {
		golden, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(golden)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := file.Read(bytes.NewReader(data), kineto.Busiest)
		if err != nil {
			return
		}
		tr := New(l)
		checkSound(t, tr)
		if _, err := tr.WhatIf(Pinned(), CopyEngines(1)); err != nil {
			t.Error(err)
		}
		var saved bytes.Buffer
		if err := file.Write(&saved, tr.log); err != nil {
			t.Fatal(err)
		}
		if _, err := file.Read(&saved, kineto.Busiest); err != nil {
			t.Errorf("cannot load what was saved: %v", err)
		}
	})
}

// cpuTime returns the process's time on all cores, which other load disturbs less than the clock.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkAnalysis times the whole analysis at two sizes, in turn. Growth as
// n log n makes the ratio 12.5.
func BenchmarkAnalysis(b *testing.B) {
	const us = time.Microsecond
	for _, c := range []struct {
		name string
		make func(spans int) *record.Log
	}{
		{"good-pipeline", func(n int) *record.Log { return logtest.Pipeline(n, 8, 0, 4<<20, 50*us) }},
		{"stream-for-each-chunk", func(n int) *record.Log { return logtest.Pipeline(n, n, 0, 4<<20, 50*us) }},
		{"event-for-each-kernel", func(n int) *record.Log { return logtest.Relay(n, 50*us) }},
		{"sync-in-loop", func(n int) *record.Log { return logtest.Pipeline(n, 8, 1, 4<<20, 50*us) }},
		{"many-faults", func(n int) *record.Log { return logtest.Pipeline(n, 1, 20, 4<<10, 2*us) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			logs := [2]*record.Log{pipeline(b, c.make(10_000)), pipeline(b, c.make(100_000))}
			var took [2]time.Duration
			for b.Loop() {
				for i, l := range logs {
					runtime.GC()
					start := cpuTime(b)
					New(l).Verdict()
					took[i] += cpuTime(b) - start
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[0].Seconds()*1e3/float64(b.N), "cpu-ms/10k")
			b.ReportMetric(took[1].Seconds()*1e3/float64(b.N), "cpu-ms/100k")
			b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
		})
	}
}

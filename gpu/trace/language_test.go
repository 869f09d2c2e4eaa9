package trace

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/logtest"
)

// translated returns the trace that a Go program would have left in another language.
func translated(l *record.Log, language record.Language) *Trace {
	names := map[string]string{
		"Copy": "cudaMemcpy", "CopyAsync": "cudaMemcpyAsync", "Launch": "cudaLaunchKernel", "Record": "cudaEventRecord",
		"Wait": "cudaStreamWaitEvent", "Sync": "cudaStreamSynchronize", "Alloc": "cudaMalloc", "Free": "cudaFree", "Work": "usleep",
	}
	l.Language, l.Code = language, nil
	for i := range l.Calls {
		c := &l.Calls[i]
		c.Name, c.Site = names[c.Name], callsite.Site{File: "main", Line: c.Site.Line}
	}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Element, o.Site = "", (callsite.Site{}); language == record.PyTorch {
			o.Memory, o.Unsure = nil, true
		} else if o.Kind == record.Kernel {
			o.Touched = o.Memory
		}
	}
	return New(l)
}

var goWords = regexp.MustCompile(`gpu\.|kernels\.|trace\.[A-Z]|\bGo\b|[gG]oroutine|[sS]lice|:=|func\(|\bnil\b|\bcell\b|\b(Copy(2D)?Async|Sync|Since|Overlap\(|Record|Replay)\b|%occupancy|\$\d|%!`)

func TestAdviceIsInTheProgramsOwnWords(t *testing.T) {
	faulty, _ := filepath.Glob("testdata/h100/*-faulty.trace.gz")
	for language, want := range map[record.Language]map[string]string{
		record.CUDA: {
			"pageable-copy": "cudaMallocHost", "default-stream": "<<<g, b, 0, ", "single-stream": "cudaStreamCreateWithFlags",
			"sync-in-loop": "cudaDeviceSynchronize", "implicit-sync": "cudaMallocAsync", "copy-engine": "ahead of", "issue-order": "chunk by chunk",
			"launch-bound": "cudaStreamBeginCapture", "small-copies": "cudaMemcpyAsync", "host-gap": "among threads", "low-occupancy": "<<<",
			"race": "cudaStreamWaitEvent",
		},
		record.PyTorch: { // the other rules need addresses
			"pageable-copy": "pin_memory", "single-stream": "torch.cuda.Stream", "sync-in-loop": "torch.cuda.synchronize",
			"implicit-sync": "empty_cache", "launch-bound": "torch.cuda.graph", "small-copies": "non_blocking=True", "host-gap": "num_workers",
		},
	} {
		fixes := map[string]string{}
		look := func(l *record.Log) {
			tr := translated(l, language)
			text := tr.String()
			if leak := goWords.FindString(text); leak != "" || language == record.PyTorch && regexp.MustCompile("`cuda[A-Z]|<<<|%%").MatchString(text) {
				t.Errorf("%s: %q in\n%s", language, leak, text)
			}
			for _, f := range tr.Findings() {
				fixes[f.Rule] += f.Fix
			}
		}
		for _, path := range faulty {
			tr, err := Load(path)
			if err != nil {
				t.Fatal(err)
			}
			look(tr.log)
		}
		for seed := range uint64(60) { // these call for mends, and have threads and older cards
			modelled, err := New(logtest.Random(seed, 30)).WhatIf()
			if err != nil {
				t.Fatal(err)
			}
			look(modelled.log)
		}
		for rule, word := range want {
			if !strings.Contains(fixes[rule], word) {
				t.Errorf("%s: no Fix for %s says %s", language, rule, word)
			}
		}
		if language == record.CUDA && len(want) != len(Rules()) {
			t.Errorf("only %d of the rules %v are tested", len(want), Rules())
		}
	}
}

// wholeProgram returns a C++ program's log from a card. It sends 8 chunks of one allocation through 8 streams, and gives
// each kernel the whole allocation. Set-up and tear-down take a hundred times as long as that.
func wholeProgram(t *testing.T, syncEvery int, edit func(*record.Log)) *Trace {
	t.Helper()
	const chunk, setUp = 8 << 20, 300 * time.Millisecond
	modelled, err := New(logtest.Pipeline(24, 8, syncEvery, chunk, 200*time.Microsecond)).WhatIf()
	if err != nil {
		t.Fatal(err)
	}
	l := modelled.log
	l.Language = record.CUDA
	for i := range l.Calls {
		c := &l.Calls[i]
		c.Name = []string{"cudaMemcpyAsync", "cudaLaunchKernel", "cudaMemcpyAsync", "cudaStreamSynchronize"}[c.Site.Line-1]
		c.Start, c.End = c.Start+setUp, c.End+setUp
	}
	for i := range l.Ops {
		o := &l.Ops[i]
		if o.Start, o.End = o.Start+setUp, o.End+setUp; o.Kind == record.Kernel {
			o.Unsure, o.Memory = true, []record.Access{{Buffer: 1, Bytes: 8 * chunk, Write: true}}
		}
	}
	end := l.Elapsed + setUp
	l.Calls = append(l.Calls,
		record.Call{Name: "cudaMalloc", Goroutine: 2, End: setUp / 2},
		record.Call{Name: "cudaDeviceSynchronize", Kind: record.SyncDevice, Goroutine: 1, Start: l.Calls[len(l.Calls)-1].End, End: end},
		record.Call{Name: "cudaFree", Kind: record.Free, Goroutine: 1, Start: end + setUp, End: end + 2*setUp})
	edit(l)
	return New(l)
}

func TestWholeProgram(t *testing.T) {
	// stall holds everything up for 50 ms before the second chunk's upload, or its kernel.
	stall := func(before int, name string) func(*record.Log) {
		return func(l *record.Log) {
			const pause = 50 * time.Millisecond
			from := l.Calls[l.Ops[before].Call].Start
			for i := range l.Calls {
				if c := &l.Calls[i]; c.Start >= from {
					c.Start, c.End = c.Start+pause, c.End+pause
				}
			}
			for i := before; i < len(l.Ops); i++ {
				l.Ops[i].Start, l.Ops[i].End = l.Ops[i].Start+pause, l.Ops[i].End+pause
			}
			if name != "" {
				l.Calls = append(l.Calls, record.Call{Name: name, Goroutine: 3, Start: from, End: from + pause})
			}
		}
	}
	for _, c := range []struct {
		name        string
		syncEvery   int
		edit        func(*record.Log)
		rules, says string
	}{
		{"a good pipeline", 0, func(*record.Log) {}, "", "Left out: 300 ms before the first GPU work, and 600 ms after"},
		{"a sync after each chunk", 1, func(*record.Log) {}, "sync-in-loop", "this holds only if work that now overlaps"},
		{"the same, with no lines", 1, func(l *record.Log) {
			for i := range l.Calls {
				l.Calls[i].Site = callsite.Site{}
			}
		}, "sync-in-loop", "Delete the cudaStreamSynchronize."},
		{"the same, with one long preparation", 1, stall(3, ""), "sync-in-loop", "Apart from one-off set-up"},
		{"the same, with one slow allocation", 1, stall(3, "cudaMallocHost"), "sync-in-loop", "the device waited for one-off set-up"},
		{"an upload of all that a kernel was given", 0, func(l *record.Log) {
			l.Ops = l.Ops[:5]
			l.Ops[0].Memory[1].Bytes *= 8
			l.Ops[3].Memory, l.Ops[2].Memory = nil, nil
		}, "race", "uses memory that the upload"},
	} {
		tr := wholeProgram(t, c.syncEvery, c.edit)
		var rules []string
		for _, f := range tr.Findings() {
			rules = append(rules, f.Rule)
		}
		text := tr.String()
		if !slices.Equal(rules, strings.Fields(c.rules)) || !strings.Contains(text, c.says) || !strings.Contains(text, "not all races can be judged") {
			t.Errorf("%s: want %q and %q in\n%s", c.name, c.rules, c.says, text)
		}
		if again := New(tr.log); fmt.Sprint(again) != text {
			t.Errorf("%s: a second reading differs:\n%s", c.name, again)
		}
	}
}

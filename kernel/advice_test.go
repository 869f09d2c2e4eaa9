package kernel

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/gpu/trace"
)

// TestAdviceInCells follows each Fix of testdata/advice.txt. On a card, -v prints how good the predictions were.
func TestAdviceInCells(t *testing.T) {
	cases, err := txtar.ParseFile("testdata/advice.txt")
	if err != nil {
		t.Fatal(err)
	}
	device := "sim:h100"
	if strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
		device = "cuda"
	}
	n, untried := newNotebookOn(t, device), trace.Rules()
	for _, c := range cases.Files {
		if c.Name == "shared" {
			n.expect(string(c.Data), "…")
			continue
		}
		rule, _, _ := strings.Cut(c.Name, " ")
		untried = slices.DeleteFunc(untried, func(r string) bool { return r == rule })
		t.Run(c.Name, func(t *testing.T) {
			followAdvice(notebook{n.Supervisor, t}, rule, device == "cuda", regexp.MustCompile(`(?m)^----\n`).Split(string(c.Data), -1))
		})
	}
	if len(untried) > 0 {
		t.Errorf("no case follows %v", untried)
	}
}

func followAdvice(n notebook, rule string, onCard bool, parts []string) {
	setUp, faulty, fix, earlier, mended := parts[0], parts[1], strings.Join(strings.Fields(parts[2]), " "), parts[3], parts[4]
	// traced leaves a cell's trace in t: on a card, the median of five.
	traced := func(cell string) {
		n.expect("traces := []*trace.Trace{}", "")
		for range map[bool]int{false: 1, true: 5}[onCard] {
			n.expect("clear(out); gpu.Fill(stage, 0)", "")
			n.expect("%%timeline t\n"+cell, "=> …")
			n.expect("traces = append(traces, t)", "")
		}
		n.expect("slices.SortFunc(traces, func(a, b *trace.Trace) int { return cmp.Compare(a.Elapsed(), b.Elapsed()) }); t = traces[len(traces)/2]", "")
	}
	n.expect("in, out = pinnedIn, pinnedOut\n"+setUp, "…")
	traced(faulty)
	got := n.run(fmt.Sprintf("want, found := slices.Clone(out), t.Findings()\nf := found[slices.IndexFunc(found, func(f trace.Finding) bool { return f.Rule == %q })]\nfmt.Print(f.Fix)", rule))
	if got = regexp.MustCompile(`In\[\d+\]:`).ReplaceAllString(got, "line "); !matches(got, fix) {
		n.t.Fatalf("the Fix is\n%s\nwant\n%s\n%s", got, fix, n.run("t"))
	}
	n.expect(earlier, "…")
	traced(mended)
	if n.expect("check.NoRace(t)", ""); rule == "race" {
		return
	}
	n.expect("check.Equal(gpu.MaxDiff(out, want), 0)", "")
	var predicted, took float64
	if _, err := fmt.Sscan(n.run("fmt.Print(f.Predicted.Seconds(), t.Elapsed().Seconds())"), &predicted, &took); err != nil {
		n.t.Fatal(err)
	}
	n.t.Logf("pair: predicted %.0f µs, took %.0f µs, error %.1f%%", 1e6*predicted, 1e6*took, 100*math.Abs(predicted/took-1))
	if !onCard && math.Abs(predicted/took-1) > 0.1 {
		n.t.Error("the prediction is off by over 10%")
	}
}

// Advice and tracebacks quote a line of an earlier cell, whatever has happened since it ran.
func TestACellsLinesOutlastOtherRequestsAndItsWorker(t *testing.T) {
	const (
		declare = "func send(s *gpu.Stream, dev *gpu.Buffer[byte], data []byte) {\n\ts.CopyAsync(dev, data)\n}\n"
		setUp   = "st, buf, plain := gpu.NewStream(), gpu.Alloc[byte](1<<22), make([]byte, 1<<22)\n"
		die     = "syscall.Kill(os.Getpid(), syscall.SIGKILL); select {}"
	)
	advise := func(call string) string {
		return "fmt.Print(gpu.Trace(func() { " + call + " }).Findings()[0].Fix)"
	}
	for name, requests := range map[string][]Request{
		"a silent request":    {{Code: declare}, {Code: "\n_ = 0", Silent: true}},
		"one with no history": {{Code: declare}, {Code: "%provenance", NoHistory: true}},
		"an empty cell":       {{Code: declare}, {Code: " "}},
		"a later crash":       {{Code: declare}, {Code: die}},
		"its own crash":       {{Code: declare + die}},
		"two crashes":         {{Code: declare}, {Code: die}, {Code: die}},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNotebook(t)
			for _, r := range requests {
				n.request(r)
			}
			if got := n.request(Request{Code: "\nsend(nil, nil, nil)", NoHistory: true}); !matches(got, "…In[1]:2 in send  |  s.CopyAsync(dev, data)\n…  |  send(nil, nil, nil)") {
				t.Errorf("the traceback is\n%s", got)
			}
			n.expect(setUp+advise("send(st, buf, plain)"), "…`data`…")
		})
	}
	script{setUp, "", advise("st.CopyAsync(buf, plain)"), "…`plain`…", die, "WorkerDied…", "%replay", "…`plain`…"}.play(newNotebook(t))
}

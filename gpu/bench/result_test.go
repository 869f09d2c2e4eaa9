package bench

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchfmt"
)

// noisy returns a result of n samples round a time in microseconds.
func noisy(name string, micros, noise float64, n int) *Result {
	random := rand.New(rand.NewPCG(uint64(micros*1000), uint64(len(name))))
	r := &Result{Name: name, method: onDevice, device: "card"}
	for range n {
		r.samples, r.issue = append(r.samples, micros*1e-6*(1+noise*random.NormFloat64())), append(r.issue, 4e-6)
	}
	return r
}

func TestMedianAndInterval(t *testing.T) {
	r := &Result{Name: "x", method: onDevice, bytes: 55e9, samples: []float64{9, 1, 8, 2, 7, 3, 6, 4, 5, 1000}}
	// The 95% interval of the median of 10 values runs from the second to the ninth.
	if lo, hi := r.Interval(); r.Median() != 5500*time.Millisecond || lo != 2*time.Second || hi != 9*time.Second || r.GBps() != 10 {
		t.Error(r)
	}
	if r.Seconds()[0] != 9 {
		t.Error("the samples were reordered")
	}
	few := &Result{samples: []float64{2, 1, 4}}
	if lo, hi := few.Interval(); lo != time.Second || hi != 4*time.Second || strings.Contains(few.String(), "95%") {
		t.Error(few)
	}
}

func TestCompare(t *testing.T) {
	exact := func(micros float64) *Result {
		r := noisy("model", micros, 0, 2)
		r.simulated = true
		return r
	}
	for _, c := range []struct {
		a, b *Result
		want Verdict
		text string
	}{
		{noisy("a", 10, 0.001, 50), noisy("b", 20, 0.001, 50), Faster, "a is 2× faster than b: 10 µs against 20 µs (p < 0.001)"},
		{noisy("a", 30, 0.001, 50), noisy("b", 20, 0.001, 50), Slower, "a is 1.5× slower than b"},
		{noisy("a", 20, 0.2, 10), noisy("b", 20.5, 0.2, 10), Unclear, "unclear whether a is faster than b"},
		{noisy("a", 20, 0.0001, 500), noisy("b", 20.1, 0.0001, 500), Unclear, "unclear"},
		{noisy("a", 10, 0.01, 2), noisy("b", 20, 0.01, 2), Unclear, "p = 0.333"},
		{exact(10), exact(11), Faster, "(simulated)"},
		{exact(10), exact(10), Unclear, "(simulated)"},
	} {
		if got := Compare(c.a, c.b); got.Verdict != c.want || !strings.Contains(got.String(), c.text) {
			t.Errorf("got %s, %q; want %s, %q", got.Verdict, got, c.want, c.text)
		}
	}
}

func TestWhenSamplingStops(t *testing.T) {
	steady := func(int) (float64, bool) { return 1, false }
	wild := func(i int) (float64, bool) { return float64(1 + i*7919%101), false }
	for name, c := range map[string]struct {
		config    config
		simulated bool
		each      time.Duration
		sample    func(i int) (seconds float64, throttled bool)
		want      string // kept, dropped and notes
	}{
		"settled":          {config{budget: time.Second}, false, 10 * time.Millisecond, steady, "30 0 0"},
		"noisy":            {config{budget: time.Second}, false, 10 * time.Millisecond, wild, "100 0 0"},
		"noisy and quick":  {config{budget: time.Second}, false, time.Microsecond, wild, "2000 0 0"},
		"slow":             {config{budget: time.Second}, false, time.Second, wild, "6 0 0"},
		"very slow":        {config{budget: time.Second}, false, time.Minute, wild, "3 0 0"},
		"as asked":         {config{budget: time.Second, samples: 7}, false, time.Minute, steady, "7 0 0"},
		"simulated":        {config{budget: time.Second}, true, time.Millisecond, steady, "2 0 0"},
		"partly throttled": {config{budget: time.Second, samples: 10}, false, time.Millisecond, func(i int) (float64, bool) { return 1, i%2 == 0 }, "10 10 0"},
		"always throttled": {config{budget: time.Second}, false, 100 * time.Millisecond, func(int) (float64, bool) { return 1, true }, "11 0 1"},
	} {
		r, taken := &Result{simulated: c.simulated}, 0
		r.collect(c.config, func() reading {
			s, throttled := c.sample(taken)
			taken++
			return reading{elapsed: s, throttled: throttled}
		}, func() time.Time { return time.Time{}.Add(time.Duration(taken) * c.each) })
		if got := fmt.Sprint(len(r.samples), r.throttled, len(r.notes)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestFilesAreReadByTheirUsualReaders(t *testing.T) {
	a, b := noisy("=copy, \"pinned\"\n<b>", 10, 0, 2), noisy("b", 20, 0, 1)
	a.bytes, b.simulated = 1e5, true
	table := Collect(a, b)

	var buf bytes.Buffer
	if err := table.WriteCSV(&buf); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(&buf).ReadAll()
	if want := []string{`'=copy, "pinned" <b>`, "2", "1e-05", "4e-06", "100000", "on the device", "card", "false", "1"}; err != nil || len(rows) != 4 || !slices.Equal(rows[2], want) {
		t.Errorf("got %q, %v", rows, err)
	}

	if err := table.WriteGoBench(&buf); err != nil {
		t.Fatal(err)
	}
	var got []string
	for reader := benchfmt.NewReader(&buf, "samples"); reader.Scan(); {
		r, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			t.Fatal(reader.Result())
		}
		seconds, _ := r.Value("sec/op")
		rate, _ := r.Value("B/s")
		got = append(got, fmt.Sprintf("%s %.3g %.3g %s", r.Name, seconds, rate, r.GetConfig("simulated")))
	}
	first := `=copy,_"pinned"_<b> 1e-05 1e+10 false`
	if !slices.Equal(got, []string{first, first, "B 2e-05 0 true"}) {
		t.Errorf("got %q", got)
	}
	if html := table.HTML(); strings.Contains(html, "<b>") || !strings.Contains(html, "(simulated)") {
		t.Error(html)
	}
}

func TestWrongArgumentsAreRefused(t *testing.T) {
	nothing := func(int) {}
	for want, f := range map[string]func(){
		"function is nil":       func() { Run("x", nil) },
		"0 is out of range":     func() { Samples(0) },
		"5ns is too short":      func() { Budget(5) },
		"cannot double from 0":  func() { Sizes("n", 0, 8) },
		"needs a name and":      func() { Sweep("x", Over("n"), nothing) },
		"has the value 2 twice": func() { Sweep("x", Over("n", 2, 2), nothing) },
		"nil or empty":          func() { Compare(nil, nil) },
		"no point [3]":          func() { Collect(noisy("a", 1, 0, 1)).At(3) },
		"copied nothing":        func() { Collect(noisy("a", 1, 0, 1)).PlotGBps() },
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want an error with %q", err, want)
				}
			}()
			f()
		}()
	}
}

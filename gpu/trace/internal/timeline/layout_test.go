package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/rule"
)

func viewOf(l *record.Log) View {
	causes := &cause.Analysis{Critical: make([]bool, len(l.Ops)), CriticalCall: make([]bool, len(l.Calls))}
	for range l.Ops {
		causes.Waits = append(causes.Waits, cause.Wait{Op: record.None})
	}
	return New(Run{Log: l, Causes: causes})
}

func TestLanes(t *testing.T) {
	l := &record.Log{
		Elapsed: 100, Goroutine: 7, Device: record.Device{CopyEngines: 1},
		Calls:  []record.Call{{Goroutine: 9, Start: 5, End: 6}, {Goroutine: 8, Start: 8, End: 9}, {Goroutine: 7, Start: 50, End: 60}},
		Ranges: []record.Range{{Goroutine: 9, Start: 1, End: 9}, {Goroutine: 9, Start: 2, End: 3}},
		Ops: []record.Op{
			{Kind: record.Kernel, Stream: 0, End: 50}, {Kind: record.Kernel, Stream: 3, Start: 10, End: 60},
			{Kind: record.Upload, Stream: 3, Start: 60, End: 70}, {Kind: record.Download, Stream: 3, Start: 70, End: 80},
		},
	}
	p := viewOf(l).panels[0]
	const hosts = "host×1 goroutine 1×3 goroutine 2×1 "
	for g, want := range map[Grouping]string{ByStream: hosts + "default stream×1 50%stream 3×1 70%", ByEngine: hosts + "copy×1 20%compute×2 60%"} {
		var got strings.Builder
		for _, lane := range p.lanes[g] {
			fmt.Fprintf(&got, "%s×%d %s", lane.label, lane.rows, p.load(lane))
		}
		if got.String() != want {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	}
}

func TestEverySpanIsPlacedAndMergedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, owners := &record.Log{}, rapid.IntRange(0, 200)
		for range rapid.IntRange(0, 150).Draw(t, "n") {
			start := time.Duration(rapid.IntRange(0, 1e6).Draw(t, "start"))
			end := start + time.Duration(rapid.IntRange(0, 1e5).Draw(t, "length"))
			l.Calls = append(l.Calls, record.Call{Goroutine: int64(owners.Draw(t, "goroutine")), Start: start, End: end})
			l.Ops = append(l.Ops, record.Op{Kind: record.OpKind(rapid.IntRange(0, 5).Draw(t, "kind")), Stream: owners.Draw(t, "stream"), Start: start, End: end})
		}
		v := viewOf(l)
		p := v.panels[0]
		for g := range groupings {
			placed := 0
			for r, row := range p.rows[g] {
				for _, i := range row {
					if placed++; p.spans[i].row[g] != r {
						t.Fatalf("span %d is in row %d, but says %d", i, r, p.spans[i].row[g])
					}
				}
			}
			if placed != len(p.spans) || len(p.lanes[g]) > maxHostLanes+maxStreamLanes {
				t.Fatalf("%d of %d spans are placed, in %d lanes", placed, len(p.spans), len(p.lanes[g]))
			}
		}
		panels, _ := v.merge(rapid.IntRange(1, 300).Draw(t, "limit"))
		counts := make([]int, len(panels[0].groups))
		for i, s := range p.spans {
			g := panels[0].groups[panels[0].of[i]]
			if first := p.spans[g.first]; s.start < g.start || s.end > g.end || s.class != first.class || s.row != first.row {
				t.Fatalf("span %+v is in group %+v", s, g)
			}
			counts[panels[0].of[i]]++
		}
		for i, g := range panels[0].groups {
			if g.count != counts[i] {
				t.Fatalf("group %d says %d spans, but has %d", i, g.count, counts[i])
			}
		}
	})
}

func TestAMostlyIdleLaneDoesNotLookFull(t *testing.T) {
	l := &record.Log{Elapsed: 10_000}
	for at := time.Duration(0); at < l.Elapsed; at += 10 {
		l.Ops = append(l.Ops, record.Op{Kind: record.Upload, Start: at, End: at + 1}, record.Op{Kind: record.Kernel, Start: at + 1, End: at + 3})
	}
	v := viewOf(l)
	p := v.panels[0]
	want := bar{present: true, ground: hostCall, steps: [classes]int{upload: 1, kernel: 2}}
	for k, column := range v.columns(p, p.rows[ByStream][1], 100, 1) {
		if got := column.bar(); got != want {
			t.Fatalf("column %d is %+v, want %+v", k, got, want)
		}
	}
}

func TestGainStartsFromTheTimeBeforeItsOwnChange(t *testing.T) {
	p := viewOf(&record.Log{Elapsed: 9 * time.Millisecond}).panels[0]
	if got := p.gain(rule.Finding{Gain: 3 * time.Millisecond, Predicted: time.Millisecond}); got != "saves about 3 ms: 4 ms → 1 ms" {
		t.Error(got)
	}
}

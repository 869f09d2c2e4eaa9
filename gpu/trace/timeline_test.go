package trace

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// drawnPipeline returns the log of chunks that each upload, compute and download for
// stage, dealt over the streams, on a card with two copy engines.
func drawnPipeline(chunks, streams int, stage time.Duration) *record.Log {
	l := &record.Log{Device: record.Device{Name: "H100", Simulated: true, CopyEngines: 2, Multiprocessors: 132, ThreadsPerSM: 2048, Major: 9}, Goroutine: 1, Method: "model"}
	streamFree := make([]time.Duration, streams)
	for s := range streams {
		l.Streams = append(l.Streams, record.Stream{ID: s + 1})
	}
	random := rand.New(rand.NewPCG(1, 2))
	var host time.Duration
	var engineFree [3]time.Duration
	for c := range chunks {
		for k, kind := range []record.OpKind{record.Upload, record.Kernel, record.Download} {
			s := c % streams
			call := record.Call{Kind: record.Issue, Name: "CopyAsync", Goroutine: 1, Site: callsite.Site{Cell: 3, Line: 4 + k}, Start: host, End: host + time.Duration(3000+random.IntN(2000)), Stream: s + 1}
			op := record.Op{Kind: kind, Call: len(l.Calls), Stream: s + 1, Start: max(call.End, streamFree[s], engineFree[k]), Bytes: 50 * int64(stage)}
			if kind == record.Kernel {
				call.Name, op.Name, op.Bytes, op.Grid, op.Block = "Launch", "scale", 0, [3]int{4096, 1, 1}, [3]int{256, 1, 1}
			}
			op.End = op.Start + stage + time.Duration(random.IntN(2000)) // uneven, as a real card's are
			host, streamFree[s], engineFree[k] = call.End+time.Microsecond, op.End, op.End
			l.Calls, l.Ops = append(l.Calls, call), append(l.Ops, op)
		}
	}
	l.Elapsed, l.Returned = engineFree[2], engineFree[2]
	l.Calls = append(l.Calls, record.Call{Kind: record.SyncDevice, Name: "Sync", Goroutine: 1, Site: callsite.Site{Cell: 3, Line: 8}, Start: host, End: l.Elapsed})
	return l
}

// bundleSize returns the bytes that a trace's four forms take in a notebook.
func bundleSize(t *Trace) int {
	return len(t.HTML()) + len(t.SVG()) + len(t.PNG())*4/3 + len(t.String())
}

func TestTimelineText(t *testing.T) {
	view := Compare("serial", New(drawnPipeline(1, 1, 4*time.Millisecond)), "split", New(drawnPipeline(2, 2, 2*time.Millisecond)))
	for got, want := range map[string]string{
		view.String(): `serial: 12 ms elapsed · no gain from overlap · simulated H100
          host [................................................................]
      stream 1 [^^^^^^^^^^^^^^^^^^^^^######################vvvvvvvvvvvvvvvvvvvvv] 100%
split: 8.01 ms elapsed · 1.50× as fast as “serial” · simulated H100
          host [...........................................                     ]
      stream 1 [^^^^^^^^^^^##########vvvvvvvvvvvv                               ]  75%
      stream 2 [          ^^^^^^^^^^^###########vvvvvvvvvvv                     ]  75%
                0                                                          12 ms
`,
		view.ByEngine().Zoom(3*time.Millisecond, 5*time.Millisecond).String(): `
        upload [^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^                               ]  50%
       compute [################################################################]  50%
      download [                                vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv]  50%
                3 ms                                                        5 ms
`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestTimelinePictureHasSpansAtTheirTimes(t *testing.T) {
	img, err := png.Decode(bytes.NewReader(New(drawnPipeline(1, 1, time.Millisecond)).PNG()))
	if err != nil {
		t.Fatal(err)
	}
	const left, third, y = 108, 240, 66 // of the stream's lane
	for i, want := range []color.NRGBA{{0x2b, 0x6f, 0xdb, 255}, {0xf9, 0xb2, 0x33, 255}, {0x1f, 0xb5, 0x96, 255}} {
		for _, x := range []int{left + i*third + 3, left + (i+1)*third - 3} {
			if got := color.NRGBAModel.Convert(img.At(x, y)); got != want {
				t.Errorf("at %d: got %v, want %v", x, got, want)
			}
		}
	}
}

func TestTimelineSaysWhatItIsMadeOf(t *testing.T) {
	for _, simulated := range []bool{false, true} {
		l := drawnPipeline(2, 2, time.Millisecond)
		l.Device.Simulated, l.Dropped, l.Ops[1].Untimed = simulated, 1234, true
		tr := New(l)
		html, _, _ := strings.Cut(tr.HTML(), "<script>")
		for name, form := range map[string]string{"HTML": html, "SVG": tr.SVG(), "text": tr.String()} {
			if strings.Contains(form, "simulated") != simulated || !strings.Contains(form, "dropped records: 1,234") {
				t.Errorf("simulated %t: the %s is %.600s", simulated, name, form)
			}
		}
	}
}

func TestTimelineEscapesLabels(t *testing.T) {
	const label = `</script><u x="'&` + "\x1b\xff"
	l := drawnPipeline(1, 1, time.Millisecond)
	l.Device.Name, l.Ops[1].Name, l.Calls[3].Name, l.Ops[0].Pageable = label, label, label, true
	l.Calls[0].Site = callsite.Site{File: "<u>.go", Line: 1}
	l.Ranges = []record.Range{{Name: label, Goroutine: 1, End: l.Elapsed}}
	view := Compare(label, New(l))
	if err := xml.Unmarshal([]byte(view.SVG()), new(struct{})); err != nil {
		t.Error(err)
	}
	if html := view.HTML(); strings.Contains(html, "<u") || strings.Count(html, "</script") != 1 || strings.Contains(html, "<!--") {
		t.Error("a label became markup in the HTML")
	}
	if strings.Contains(view.String(), "\x1b") {
		t.Error("a control character reached the text")
	}
}

func TestTimelineSize(t *testing.T) {
	for _, c := range []struct{ chunks, streams, most int }{
		{4, 4, 80_000}, {64, 64, 200_000}, {300, 8, 200_000}, {100_000 / 6, 16, 2_000_000},
	} {
		tr := New(drawnPipeline(c.chunks, c.streams, 30*time.Microsecond))
		size := bundleSize(tr)
		if t.Log(c, size); size > c.most {
			t.Errorf("%d chunks on %d streams take %d bytes, over %d", c.chunks, c.streams, size, c.most)
		}
	}
}

func TestEmptyTraceDraws(t *testing.T) {
	if tr := New(&record.Log{}); bundleSize(tr) == 0 || !strings.HasPrefix(tr.String(), "0 s elapsed") {
		t.Error(tr)
	}
}

func TestCompareRefuses(t *testing.T) {
	tr := New(&record.Log{})
	for want, args := range map[string][]any{
		"no trace;": {}, `"b" has no trace`: {tr, "b"}, `"a" has no trace`: {"a", "b", tr},
		"argument 2 is int": {"a", 1}, "argument 1 is a nil": {(*Trace)(nil)},
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s, want %s", got, want)
				}
			}()
			Compare(args...)
		}()
	}
}

func TestTimelineSave(t *testing.T) {
	view, dir := New(drawnPipeline(1, 1, time.Millisecond)).Timeline(), t.TempDir()
	for name, start := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<svg", "a.pdf": "%PDF-", "a.html": "<!doctype", "a.txt": "3.01 ms"} {
		err := view.Save(filepath.Join(dir, name))
		if data, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s: %v, %.20q", name, err, data)
		}
	}
	if err := view.Save(filepath.Join(dir, "a.gif")); err == nil {
		t.Error("saved as GIF")
	}
}

// BenchmarkTimeline makes all four forms of a new trace, analysis included.
func BenchmarkTimeline(b *testing.B) {
	for _, spans := range []int{24, 10_000, 100_000} {
		b.Run(fmt.Sprint(spans), func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = bundleSize(New(drawnPipeline((spans+5)/6, min(spans/6, 16), 30*time.Microsecond)))
			}
			b.ReportMetric(float64(size), "bytes")
		})
	}
}

package trace_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/gpu/trace"
)

func rulesOf(tr *trace.Trace) string {
	var rules []string
	for _, f := range tr.Findings() {
		rules = append(rules, f.Rule)
	}
	return strings.Join(rules, " ")
}

// TestPyTorchFiles reads profiles from an H200. The mended times were measured there, without the profiler.
func TestPyTorchFiles(t *testing.T) {
	for _, c := range []struct {
		name, rule, fix, operator string
		line                      int // of the Python function, in the file with stacks
		mended                    time.Duration
	}{
		{name: "good"},
		{name: "tiny-kernels-graph"},
		{"pageable", "pageable-copy", "pin_memory", "aten::copy_", 9, 3600 * time.Microsecond},
		{"stream-sync", "sync-in-loop", "this holds only if", "", 34, 3600 * time.Microsecond},
		{"host-gap", "host-gap", "out of the loop", "aten::copy_", 35, 3600 * time.Microsecond},
		{"no-prefetch", "single-stream", "torch.cuda.Stream()", "aten::copy_", 27, 3200 * time.Microsecond},
	} {
		for _, kind := range []string{"", ".full"} {
			t.Run(c.name+kind, func(t *testing.T) {
				tr := loaded(t, filepath.Join("testdata", "pytorch", c.name+kind+".json.gz"))
				if rulesOf(tr) != c.rule || tr.Simulated() || tr.Dropped() > 0 || !strings.Contains(tr.String(), "races cannot be judged") {
					t.Fatalf("want %q in\n%s", c.rule, tr)
				}
				for _, f := range tr.Findings() {
					off := float64(f.Predicted)/float64(c.mended) - 1
					t.Logf("took %v; predicted %v, which is %+.0f%% off", tr.Elapsed(), f.Predicted, 100*off)
					named := kind == "" && f.Line == 0 && f.Operator == c.operator || f.File == "torch_traces.py" && f.Line == c.line
					if math.Abs(off) > 0.25 || !named || !strings.Contains(f.Fix, c.fix) {
						t.Error(f)
					}
				}
				saved := filepath.Join(t.TempDir(), "saved.trace")
				if err := tr.Save(saved); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(tr.String(), loaded(t, saved).String()); diff != "" {
					t.Errorf("saving and loading changed it:\n%s", diff)
				}
			})
		}
	}
}

// loops holds the step of a training loop, the rules that must fire on ten of them, and a part of what is said.
// A step with a fault is also written as its Fix says, and the prediction must then come true.
var loops = []struct {
	name, rules, says string
	step              func(p *profile, mended bool)
}{
	{"item", "sync-in-loop", "Take `.item()` at train.py:12 out of the loop", func(p *profile, mended bool) {
		p.in("python_function", "train.py(12): step", 400, func() {
			p.in("python_function", "torch/nn/modules/module.py(1500): _call_impl", 5, func() { p.kernel("aten::linear", 600) })
			if !mended {
				p.copy("aten::item", "DtoH (Device -> Pageable)", compute, 4, true)
			}
		})
	}},
	{"a test of a tensor", "", "it waits in aten::is_nonzero to decide", func(p *profile, _ bool) {
		p.now += 400
		p.kernel("aten::linear", 600)
		p.copy("aten::is_nonzero", down, compute, 1, true)
	}},
	{"a blocking upload", "sync-in-loop", "Pass `non_blocking=True` to the `.to()`", func(p *profile, mended bool) {
		p.copy("aten::to", up, compute, 1<<20, !mended)
		p.now += 400
		p.kernel("aten::linear", 600)
	}},
	{"eager code", "launch-bound", "with torch.cuda.graph(g):", func(p *profile, mended bool) {
		if mended {
			p.call("cudaGraphLaunch", p.now+100)
		}
		for i := range 60 {
			if mended {
				p.work("kernel", "k", compute, 4, 0)
			} else {
				p.call("cudaPeekAtLastError", 0)
				p.kernel(fmt.Sprint("aten::op", i%3), 4)
			}
		}
	}},
	{"a slow loader", "host-gap", "give the `DataLoader` more `num_workers`", func(p *profile, mended bool) {
		if !mended {
			p.in("user_annotation", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 10, func() {
				p.in("cpu_op", "aten::stack", 5000, func() {})
			})
		}
		p.copy("aten::to", up, compute, 1<<20, false)
		p.kernel("aten::linear", 2000)
	}},
	{"uploads among kernels", "single-stream", "wait_stream(up)", func(p *profile, mended bool) {
		if mended {
			p.copy("aten::to", up, side, 32<<20, false)
			p.waitStream(compute, side)
		} else {
			p.copy("aten::to", up, compute, 32<<20, false)
		}
		p.kernel("aten::linear", 500)
		p.kernel("aten::relu", 500)
	}},
	{"kernels that may need each other", "", "limit of the compute engine", func(p *profile, _ bool) {
		p.call("cudaMemsetAsync", 0)
		p.work("gpu_memset", "Memset (Device)", compute, 2, 512)
		p.kernel("aten::linear", 500)
	}},
	{"a wait for an upload on another stream", "sync-in-loop", "s.wait_event(", func(p *profile, mended bool) {
		p.now += 300
		if p.copy("aten::to", up, side, 16<<20, !mended); mended {
			p.waitStream(compute, side)
		}
		p.kernel("aten::linear", 300)
	}},
	{"an emptied cache", "implicit-sync", "torch.cuda.empty_cache()", func(p *profile, mended bool) {
		if !mended {
			p.in("cpu_op", "aten::empty", 5, func() { p.call("cudaMalloc", p.now+300) })
		}
		if p.kernel("aten::linear", 600); !mended {
			p.call("cudaFree", p.idle[[2]int{0, compute}]+200)
		}
	}},
	{"backward on a thread of its own", "", "thread 1", func(p *profile, _ bool) {
		for p.thread = 101; p.thread >= 100; p.thread-- {
			for range 3 {
				p.now += 400
				p.kernel("aten::mm", 100)
			}
		}
		p.thread = 102 // NCCL's watchdog
		p.call("cudaEventQuery", 0)
		p.thread = 100
	}},
	{"an all-reduce", "", "waits for other cards", func(p *profile, _ bool) {
		p.kernel("aten::mm", 500)
		p.waitStream(side, compute)
		p.call("cudaLaunchKernelExC", 0)
		p.work("kernel", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", side, 2000, 0)
		p.waitStream(compute, side)
	}},
	{"the profiler's pauses", "", "The profiler's own pauses kept the card idle for 22", func(p *profile, _ bool) {
		p.add("overhead", "Activity Buffer Request", -1, 0, p.now, 3000, nil)
		p.now += 3000
		p.kernel("aten::mm", 500)
	}},
	{"a library that loads at its first use", "", "the device waited for one-off set-up", func(p *profile, _ bool) {
		p.kernel("aten::mm", 500)
		p.in("cpu_op", "aten::conv2d", map[bool]float64{true: 90_000}[p.correlation == 1], func() { p.kernel("aten::cudnn_convolution", 500) })
	}},
	{"launches that the profiler missed", "", "limit of the compute engine", func(p *profile, _ bool) {
		p.kernel("aten::mm", 500)
		p.correlation++
		p.work("kernel", "triton_poi_fused_0", compute, 500, 0)
	}},
}

func loop(step func(*profile, bool), mended, namesWaits bool) *profile {
	p := newProfile()
	p.namesWaits = namesWaits
	for i := range 10 {
		p.in("user_annotation", fmt.Sprint("ProfilerStep#", i), 5, func() { step(p, mended) })
	}
	p.call("cudaDeviceSynchronize", max(p.idle[[2]int{0, compute}], p.idle[[2]int{0, side}])+3)
	return p
}

func TestTrainingLoops(t *testing.T) {
	for _, c := range loops {
		t.Run(c.name, func(t *testing.T) {
			tr := loaded(t, loop(c.step, false, false).file(t))
			if text := tr.String(); rulesOf(tr) != c.rules || !strings.Contains(text, c.says) || !strings.Contains(text, "named range") {
				t.Fatalf("want %q and %q in\n%s", c.rules, c.says, text)
			}
			mended, told := loaded(t, loop(c.step, true, false).file(t)), loaded(t, loop(c.step, true, true).file(t))
			if diff := cmp.Diff(told.Spans(), mended.Spans()); diff != "" || strings.Contains(told.String(), "inferred") {
				t.Errorf("the links that are inferred differ from those that are told:\n%s\n%s", diff, told)
			}
			for _, f := range tr.Findings() {
				if off := float64(f.Predicted)/float64(mended.Elapsed()) - 1; math.Abs(off) > 0.25 || strings.Contains(rulesOf(mended), f.Rule) {
					t.Errorf("predicted %v, and got\n%s", f.Predicted, mended)
				}
			}
		})
	}
}

func TestAdviceSaysThatLinksAreInferred(t *testing.T) {
	step := func(p *profile, _ bool) {
		p.now += 2000
		p.copy("aten::to", up, side, 1<<20, false)
		p.waitStream(compute, side)
		p.kernel("aten::mm", 500)
	}
	for _, told := range []bool{false, true} {
		found := loaded(t, loop(step, false, told).file(t)).Findings()
		if len(found) != 1 || strings.Contains(found[0].Fix, "inferred links") == told {
			t.Errorf("with events named (%v): %v", told, found)
		}
	}
}

func TestSeveralCards(t *testing.T) {
	p := newProfile()
	for range 3 {
		for p.card = range 3 {
			p.kernel("aten::mm", []float64{100, 900, 300}[p.card])
		}
	}
	path := p.file(t)
	if tr := loaded(t, path); len(tr.Spans()) != 3 || tr.Elapsed() < 2700*time.Microsecond || !strings.Contains(tr.String(), "This is card 1, the busiest") {
		t.Error(tr)
	}
	tr, err := trace.LoadCard(path, 2)
	if err != nil || tr.Spans()[0].End-tr.Spans()[0].Start != 300*time.Microsecond || tr.Dropped() > 0 {
		t.Error(tr, err)
	}
	for _, c := range []struct {
		path string
		card int
		want string
	}{{path, 3, "those that did are 0 (300 µs), 1 (2.7 ms), 2"}, {path, -1, "count from 0"}, {"testdata/version1.trace", 0, "one card"}} {
		if _, err := trace.LoadCard(c.path, c.card); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v; want one with %q", err, c.want)
		}
	}
}

func TestLostKernelsAreCounted(t *testing.T) {
	p := newProfile()
	for range 3 {
		p.kernel("aten::mm", 100)
		p.call("cudaLaunchKernel", 0)
	}
	if tr := loaded(t, p.file(t)); tr.Dropped() != 2 { // the last may have run after the profile
		t.Errorf("%d dropped", tr.Dropped())
	}
}

func TestHugeProfileIsJudgedOnExcerpts(t *testing.T) {
	const nodes, replays = 2000, 101
	var text bytes.Buffer
	for i := range replays {
		start := 10_000 * i // half of each period is the host's
		fmt.Fprintf(&text, `,{"ph":"X","cat":"cuda_runtime","name":"cudaGraphLaunch","ts":%d,"dur":5,"args":{"correlation":%d}}`, start, i)
		for n := range nodes {
			fmt.Fprintf(&text, `,{"ph":"X","cat":"kernel","ts":%.1f,"dur":2.3,"args":{"correlation":%d}}`, float64(start+10)+2.5*float64(n), i)
		}
	}
	tr := loaded(t, written(t, []byte("["+text.String()[1:]+"]")))
	if found := tr.Findings(); rulesOf(tr) != "host-gap" || math.Abs(float64(found[0].Predicted)/float64(tr.Elapsed())-0.5) > 0.1 {
		t.Errorf("%v of %v", found, tr.Elapsed())
	}
}

func profileText(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "pytorch", name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	z, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(z)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestProfileVariantsReadAlike(t *testing.T) {
	text := profileText(t, "stream-sync.full")
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var whole map[string]any
	if err := decoder.Decode(&whole); err != nil {
		t.Fatal(err)
	}
	slices.Reverse(whole["traceEvents"].([]any))
	sorted, _ := json.Marshal(whole)
	bare, _ := json.Marshal(whole["traceEvents"])
	// Kineto itself starts each event with one line, and doesn't escape names.
	raw := regexp.MustCompile(`("ph": "X",)\s+("cat": .*,)\s+("name": .*,)\s+`).ReplaceAllString(text, "$1 $2 $3 ")
	want := loaded(t, written(t, []byte(text)))
	for name, variant := range map[string]string{
		"BOM and CRLF":                    "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n"),
		"one line, keys sorted, reversed": string(sorted),
		"a bare list":                     string(bare),
		"earlier categories": strings.NewReplacer(`"kernel"`, `"Kernel"`, `"cuda_runtime"`, `"Runtime"`, `"cuda_driver"`, `"Runtime"`,
			`"gpu_memcpy"`, `"Memcpy"`, `"cpu_op"`, `"Operator"`).Replace(text),
		"ids in quotes":           regexp.MustCompile(`"(pid|tid|correlation)": (\d+)`).ReplaceAllString(text, `"$1": "$2"`),
		"streams only by tid":     regexp.MustCompile(`"tid": (\d\d),`).ReplaceAllString(strings.ReplaceAll(text, `"stream":`, `"s":`), `"tid": "stream $1",`),
		"times since 1970":        strings.ReplaceAll(text, `"ts": 7358`, `"ts": 1797358`),
		"keys of other types":     strings.ReplaceAll(text, `"Ev Idx":`, `"grid": "grid(8,)", "Bytes": -512, "stream": [], "Ev Idx":`),
		"numbers that JSON lacks": strings.NewReplacer("0.969697", "inf", "7.757576", "-nan").Replace(text),
		"unescaped names": strings.NewReplacer("torch/cuda/", `torch\cuda\`, "<built-in function hasattr>", "say \"a\"\n\x01(0): f",
			"<built-in function getattr>", `{"a": "b", "c": 1}(0): f`).Replace(raw),
	} {
		got := loaded(t, written(t, []byte(variant)))
		if diff := cmp.Diff(want.Spans(), got.Spans()); diff != "" || rulesOf(got) != "sync-in-loop" {
			t.Errorf("%s: %s\n%s", name, rulesOf(got), diff)
		}
	}
}

func TestProfileRefusals(t *testing.T) {
	text := profileText(t, "good")
	packed, _ := os.ReadFile("testdata/pytorch/good.json.gz")
	exported := filepath.Join(t.TempDir(), "chrome.json")
	if err := loaded(t, "testdata/version1.trace").SaveChrome(exported); err != nil {
		t.Fatal(err)
	}
	ours, _ := os.ReadFile(exported)
	for _, c := range []struct{ file, want string }{
		{text[:len(text)/2], "cut short"},
		{text[:strings.LastIndex(text, "]")], "cut short"},
		{text[:strings.LastIndex(text, "}")], "cut short"},
		{string(packed[:len(packed)-3]), "cut short"},
		{strings.Replace(text, `"dur": 5.194,`, `"dur": 5.194,,`, 1), "damaged near byte"},
		{text + text, "more follows"},
		{`{"cells": [], "nbformat": 4}`, "not a gpunb trace, nor a file of PyTorch's"},
		{`{"traceEvents": 3}`, "not a gpunb trace"},
		{"SQLite format 3\x00", "not a gpunb trace"},
		{"[1, 2]", "no events of PyTorch's"},
		{string(ours), "Perfetto"},
		{strings.NewReplacer(`"kernel"`, `"x"`, `"gpu_memcpy"`, `"x"`).Replace(text), "no GPU activity"},
		{strings.ReplaceAll(text, `"cudaMemcpy`, `"hipMemcpy`), "AMD"},
		{strings.Replace(text, `"dur": 5.194,`, `"dur": 5.194, "x": "`+strings.Repeat("x", 17<<20)+`",`, 1), "longer than the limit"},
		{strings.ReplaceAll(text, `"registers per thread": 202`, `"registers per thread": 99999999`), "registers is"},
	} {
		if _, err := trace.Load(written(t, []byte(c.file))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v; want one with %q", err, c.want)
		}
	}
}

// FuzzProfile checks that whatever loads can be explained, saved and loaded again.
func FuzzProfile(f *testing.F) {
	for _, c := range loops {
		p := newProfile()
		p.namesWaits = len(c.name)%2 == 0
		c.step(p, false)
		c.step(p, true)
		data, _ := json.Marshal(p.events[:min(len(p.events), 24)])
		f.Add(data)
	}
	f.Add([]byte("[{\n \"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"a\\b\n\", \"pid\": 0, \"ts\": 1e3, \"dur\": 1, \"args\": {\"correlation\": 1}}]"))
	f.Fuzz(checkProfile)
}

func checkProfile(t *testing.T, data []byte) {
	path := written(t, data)
	tr, err := trace.Load(path)
	if err != nil {
		return
	}
	text := tr.String()
	if err := tr.Save(path); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(text, loaded(t, path).String()); diff != "" {
		t.Errorf("saving and loading changed it:\n%s", diff)
	}
}

// FuzzEvents does the same for sound JSON, in which events are missing, or have each other's values.
func FuzzEvents(f *testing.F) {
	for seed := range uint64(30) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random, p := rand.New(rand.NewPCG(seed, 0)), newProfile()
		for range 1 + random.IntN(12) {
			p.namesWaits, p.card = random.IntN(2) == 0, random.IntN(9)/8
			loops[random.IntN(len(loops))].step(p, random.IntN(2) == 0)
		}
		for n := len(p.events); n > 0; n -= 1 + random.IntN(10) {
			key := []string{"cat", "name", "tid", "ts", "dur", "args"}[random.IntN(6)]
			p.events[random.IntN(len(p.events))][key] = p.events[random.IntN(len(p.events))][key]
		}
		data, _ := json.Marshal(p.events[random.IntN(1+len(p.events)/4):])
		checkProfile(t, data)
	})
}

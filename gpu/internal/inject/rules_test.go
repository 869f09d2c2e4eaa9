package inject

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace"
)

var update = flag.Bool("update", false, "on a card, store the records in testdata/card")

const programs = "../../testdata/programs/"

// A recording is a program's file of records, with the lines of its own frames.
type recording struct {
	Records []byte
	Lines   map[uint64][]debuginfo.Line
}

func (r *recording) lines(path string, pc uint64) []debuginfo.Line {
	if filepath.Base(path) != "program" {
		return nil
	}
	return r.Lines[pc]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stored(name string) *recording {
	r := new(recording)
	return must(r, gob.NewDecoder(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/card/"+name+".gz")))))).Decode(r))
}

// quiet lets programs be built together, and run alone.
var quiet sync.RWMutex

// run records a program on the card, as one that gpunb has built.
func run(t *testing.T, name, source string, options ...string) *recording {
	cupti := OnCard(t)
	program := func() string {
		quiet.RLock()
		defer quiet.RUnlock()
		return Build(t, source, options...)
	}()
	quiet.Lock()
	defer quiet.Unlock()
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), "CUDA_MODULE_LOADING=EAGER")
	w := must(Start(cmd, Options{CUPTI: cupti, Trace: true, Errors: true}))
	defer w.End()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	data := must(os.ReadFile(must(filepath.Glob(w.folder + "/*"))[0]))
	r, debug := &recording{data[:len(bytes.TrimRight(data, "\x00"))+256], map[uint64][]debuginfo.Line{}}, debuginfo.Open(program)
	_ = new(Result).add(r.Records, func(path string, pc uint64) []debuginfo.Line { // the caller meets any error again
		if path != program {
			return nil
		}
		r.Lines[pc] = debug.Lines(pc)
		return r.Lines[pc]
	})
	if *update {
		var file bytes.Buffer
		z := gzip.NewWriter(&file)
		must(0, errors.Join(gob.NewEncoder(z).Encode(r), z.Close(), os.WriteFile("testdata/card/"+name+".gz", file.Bytes(), 0o600)))
	}
	return r
}

// seen returns what a program gives on the card under GPUNB_DEVICE=cuda, and otherwise what it once gave there.
func seen(t *testing.T, name, source string, options ...string) (result Result, l *record.Log) {
	t.Helper()
	var r *recording
	if strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
		r = run(t, name, source, options...)
	} else {
		r = stored(name)
	}
	for _, lines := range r.Lines {
		for i := range lines { // the checkout may lie elsewhere now
			if filepath.Base(lines[i].File) == filepath.Base(source) {
				lines[i].File = source
			}
		}
	}
	if err := result.add(r.Records, r.lines); err != nil || len(result.Runs) != 1 {
		t.Fatalf("%d runs, and %v", len(result.Runs), err)
	}
	l = result.Runs[0].Log
	l.Quote()
	return result, l
}

func TestEachRuleFiresAtItsLine(t *testing.T) {
	for _, source := range must(filepath.Glob(programs + "rules/*.cu")) {
		rule := strings.TrimSuffix(filepath.Base(source), ".cu")
		t.Run(rule, func(t *testing.T) {
			t.Parallel()
			_, l := seen(t, rule, source)
			findings := trace.New(l).Findings()
			if line := lineOf(t, source, "// FINDING"); len(findings) != min(line, 1) || line > 0 && (findings[0].Rule != rule || findings[0].Line != line) {
				t.Errorf("want %s at line %d alone, got %v", rule, line, findings)
			}
		})
	}
}

func TestPerThreadDefaultStreamOrdersNothing(t *testing.T) {
	source := programs + "rules/default-stream.cu"
	_, l := seen(t, "per-thread", source, "--default-stream", "per-thread", "-O2")
	if findings := trace.New(l).Findings(); len(findings) == 0 || findings[0].Rule != "race" || findings[0].Line != lineOf(t, source, "// FINDING") {
		t.Errorf("want a race at the launch, got %v", findings)
	}
}

// Each of the program's marked lines says what its call must be in the log.
func TestKindsOfCall(t *testing.T) {
	const source = "testdata/kinds.cu"
	result, l := seen(t, "kinds", source)
	kinds := map[record.CallKind]string{
		record.Other: "other", record.Replay: "replay", record.RecordEvent: "record", record.WaitEvent: "wait",
		record.SyncStream: "sync-stream", record.SyncEvent: "sync-event", record.SyncDevice: "sync", record.Free: "free", record.Poll: "poll",
	}
	got := map[int][]string{}
	for i, c := range l.Calls {
		words := []string{kinds[c.Kind], map[bool]string{true: "blocking"}[c.Blocks]}
		for _, o := range l.Ops {
			if o.Call == i {
				words = append(words, map[bool]string{true: "pageable"}[o.Pageable], o.Label(), map[bool]string{true: "non-blocking"}[l.Stream(o.Stream).NonBlocking])
				for _, a := range o.Memory {
					words = append(words, cmp.Or(map[bool]string{true: "rows"}[a.Rows > 0], map[bool]string{true: "symbol"}[a.Symbol]))
				}
			}
		}
		got[c.Site.Line] = append(got[c.Site.Line], words...)
	}
	for _, r := range l.Ranges {
		got[r.Site.Line] = append(got[r.Site.Line], "range", r.Name)
	}
	for _, u := range result.Unread {
		got[u.Site.Line] = append(got[u.Site.Line], "unread")
	}
	for i, line := range strings.Split(string(must(os.ReadFile(source))), "\n") {
		if _, want, ok := strings.Cut(line, "// = "); ok && strings.Join(strings.Fields(strings.Join(got[i+1], " ")), " ") != want {
			t.Errorf("%s\nwas %q", line, got[i+1])
		}
	}
	if findings := trace.New(l).Findings(); slices.ContainsFunc(findings, func(f trace.Finding) bool { return f.Rule == "race" }) {
		t.Errorf("it has no race, and got %v", findings)
	}
}

// Whatever a process has done to its records, a log that comes of them can be saved and loaded.
func FuzzRecords(f *testing.F) {
	for _, name := range []string{"race", "kinds"} {
		f.Add(stored(name).Records)
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		var r Result
		_ = r.add(data, new(recording).lines) // an error is a right outcome
		for _, run := range r.Runs {
			path := filepath.Join(t.TempDir(), "trace")
			if err := trace.New(run.Log).Save(path); err != nil {
				t.Fatal(err)
			}
			must(trace.Load(path)).Verdict()
		}
	})
}

package kernel

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// hotNotebook has none of an earlier run's plugins. In it, generated(stack) reports whether a stack has compiled code.
func hotNotebook(t *testing.T) notebook {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip("no Go toolchain")
	}
	n := newNotebook(t)
	n.run("%env GOCACHE=" + strings.TrimSpace(string(cache)) + "\n%env XDG_CACHE_HOME=" + t.TempDir())
	n.expect(`func generated(stack []byte) bool { return bytes.Contains(stack, []byte("plugin/unnamed")) }`, "")
	return n
}

// untilCompiled is a loop that ends once compiled code has taken it over.
const untilCompiled = "for !generated(debug.Stack()) { for i := range 2000 { sum += i %% %d } }"

func TestTimeSaysThatALoopWasCompiled(t *testing.T) {
	t.Parallel()
	n := hotNotebook(t)
	n.expect("%%time\nsum := 0\n"+fmt.Sprintf(untilCompiled, 7), "…s\nA hot loop was compiled on the way, and ran interpreted until then.\n")
	if got := n.run("%time sum = 0"); strings.Contains(got, "compiled") {
		t.Errorf("the next cell says %q", got)
	}
}

func TestNoBuildStartsInAMeasurement(t *testing.T) {
	t.Parallel()
	n := hotNotebook(t)
	// This go command leaves a file, and fails.
	bin, ran := t.TempDir(), filepath.Join(t.TempDir(), "ran")
	if err := os.WriteFile(filepath.Join(bin, "go"), []byte("#!/bin/sh\n: > '"+ran+"'; exit 1"), 0o700); err != nil {
		t.Fatal(err)
	}
	n.run("%env PATH=" + bin + ":" + os.Getenv("PATH"))
	n.expect(fmt.Sprintf("sum := 0\nfunc building() bool { _, err := os.Stat(%q); return err == nil }", ran), "")
	const work = "for i := range 1_000_000 { sum += i % 7 * (i & 3) }; if building() { panic(1) }"
	for code, want := range map[string]string{
		"%timeit -n 3 " + work:                   "A hot loop ran interpreted, since nothing is compiled during a measurement.…",
		"_ = gpu.Trace(func() { " + work + " })": "",
		`_ = bench.Sweep("", bench.Over("x", 1, 2), func(int) {}, bench.Setup(func(x, y int) { ` + work + " }), bench.Samples(3))": "…",
	} {
		if got := n.expect(code, want); strings.Contains(got, "panic") {
			t.Errorf("%s gives %s", code, got)
		}
		// The build follows, and its failure is no error.
		eventually(t, "a build", func() bool { return os.Remove(ran) == nil })
	}
}

func TestCompiledLoopsGiveTheSameSimulatedTimes(t *testing.T) {
	t.Parallel()
	n := hotNotebook(t)
	n.expect(`host, dev, s, sum, was := gpu.Pinned[float32](1<<12), gpu.Alloc[float32](1<<12), gpu.NewStream(), 0, false
func pipeline() {
	for round := range 5 {
		for i := range host { host[i] = float32(i + round) }
		s.CopyAsync(dev, host)
		s.Sync()
	}
	was = generated(debug.Stack())
}`, "")
	const measure = "fmt.Print(gpu.Time(pipeline), was)"
	n.run("%env GPUNB_HOT=off")
	n.run(measure)
	interpreted := n.expect(measure, "…false")
	n.run("%env GPUNB_HOT=")
	n.expect("for !was { for range 20 { pipeline() } }", "")
	n.expect(measure, strings.TrimSuffix(interpreted, "false")+"true")
}

var hotEdits = flag.Int("hot-edits", 8, "how many times the memory test edits a hot cell")

func TestEditsOfAHotCellLeaveLittle(t *testing.T) {
	t.Parallel()
	n := hotNotebook(t)
	worker, _ := strconv.Atoi(n.run("fmt.Print(os.Getpid())"))
	edit := func(i int) { n.expect("sum := 0\n"+fmt.Sprintf(untilCompiled, i+3), "") }
	edit(0)
	before := residentKiB(t, worker)
	for i := range *hotEdits {
		edit(i + 1)
	}
	after := residentKiB(t, worker)
	t.Logf("the worker has %d MiB after one build, and %d MiB after %d more", before>>10, after>>10, *hotEdits)
	// The heap's own swings hide a few builds, so ask the kernel about their files.
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", worker))
	if err != nil {
		t.Fatal(err)
	}
	inPlugin, resident := false, 0
	for line := range strings.Lines(string(maps)) {
		if fields := strings.Fields(line); !strings.HasSuffix(fields[0], ":") {
			inPlugin = strings.Contains(line, "/hot-v1/")
		} else if inPlugin && fields[0] == "Rss:" {
			kiB, _ := strconv.Atoi(fields[1])
			resident += kiB
		}
	}
	if each := resident / (*hotEdits + 1); each == 0 || each > 500 || after > 1<<20 {
		t.Errorf("each build keeps %d KiB, and the worker has %d MiB", each, after>>10)
	}
}

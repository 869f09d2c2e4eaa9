package inject_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/internal/inject"
)

func watched(t *testing.T, program string) string {
	cmd := exec.Command(program)
	defer host.WatchProcess(cmd)()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestCommandInATraceAndInACount(t *testing.T) {
	inject.OnCard(t)
	if _, err := gpu.Open("cuda"); err != nil {
		t.Fatal(err)
	}
	const source, want = "testdata/counted.cu", "launch 1, 11\nlaunch 2, 12\n2\nlaunch 3, 13\n"
	program := inject.Build(t, source)
	var traced, counted string
	spans := gpu.Trace(func() { traced = watched(t, program) }).Spans()
	report := gpu.Counters(func() { counted = watched(t, program) })
	t.Log(report)
	if traced != want || counted != want {
		t.Errorf("it printed %q in a trace and %q in a count, want %q", traced, counted, want)
	}
	if len(spans) != 8 {
		t.Errorf("a memset, four copies and three kernels were traced as %v", spans)
	}
	kernels, findings := report.Kernels(), report.Findings()
	if len(kernels) != 2 || kernels[1].Name != "gather" || kernels[1].LoadSectors < 1<<20 {
		t.Errorf("the kernels are %+v", kernels)
	}
	if line := inject.LineOf(t, source, "FINDING"); len(findings) == 0 || findings[0].Rule != "uncoalesced" || !strings.HasSuffix(fmt.Sprint(findings[0].Line), fmt.Sprint(line)) {
		t.Errorf("the findings are %+v, want uncoalesced at line %d", findings, line)
	}
}

// BenchmarkLaunch reports what tracing adds to a launch, and how that compares with Nsight Systems.
func BenchmarkLaunch(b *testing.B) {
	cupti := inject.OnCard(b)
	nsys, err := exec.LookPath("nsys")
	if bundled, _ := filepath.Glob("/opt/nvidia/nsight-*/*/host/target-linux-*/nsys"); err != nil && bundled == nil {
		b.Skip("needs nsys")
	} else if err != nil {
		nsys = bundled[0]
	}
	program, report := inject.Build(b, "testdata/launches.cu", "-O2"), filepath.Join(b.TempDir(), "report")
	times := map[string]*[2][]float64{"plain": {}, "errors": {}, "gpunb": {}, "nsys": {}}
	measure := func(name string, cmd *exec.Cmd) {
		out, _ := cmd.CombinedOutput() // nsys may fail to make its report
		var burst, long float64
		_, line, _ := strings.Cut(string(out), "launch:")
		if _, err := fmt.Sscan(line, &burst, &long); err != nil {
			b.Fatalf("%s: %s", name, out)
		}
		times[name][0], times[name][1] = append(times[name][0], burst), append(times[name][1], long)
	}
	for b.Loop() {
		measure("plain", exec.Command(program))
		measure("nsys", exec.Command(nsys, "profile", "--trace=cuda", "--sample=none", "--cpuctxsw=none", "--force-overwrite=true", "-o", report, program))
		for _, name := range []string{"errors", "gpunb"} {
			cmd := exec.Command(program)
			w, err := inject.Start(cmd, inject.Options{CUPTI: cupti, Trace: name == "gpunb", Errors: name == "errors"})
			if err != nil {
				b.Fatal(err)
			}
			measure(name, cmd)
			if runs := w.End().Runs; name == "gpunb" && (len(runs) != 1 || len(runs[0].Log.Timed()) != 70200) {
				b.Fatal("not every launch was recorded")
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, kind := range []string{"burst", "long"} {
		median := func(name string) float64 { return slices.Sorted(slices.Values(times[name][i]))[len(times[name][i])/2] }
		for name := range times {
			b.Log(kind, name, times[name][i])
			b.ReportMetric(median(name), kind+"-"+name+"-ns")
		}
		b.ReportMetric((median("gpunb")-median("plain"))/(median("nsys")-median("plain")), kind+"-added/nsys")
	}
}

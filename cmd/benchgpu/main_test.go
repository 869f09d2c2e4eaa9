package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel"
)

func TestMain(m *testing.M) {
	kernel.RunIfWorker()
	os.Exit(m.Run())
}

func TestTableJudgesMedians(t *testing.T) {
	all := figures{}
	for _, us := range []string{"5", "9", "6"} {
		all.add("cell", "some other line\nlaunch_us "+us+"\ngraph_node_us 1\n")
	}
	all.add("c++", "launch_issue_us 4\ngraph_node_drained_us 1\n")
	got := table(all, rows())
	for _, want := range []string{
		"| Launch from a cell | 6 µs ±50% | C++ 4 µs | 1.500× | ≤ 1.3× | no |",
		"| Launch from a cell | 6 µs ±50% | CuPy |  | > 1× | not run |",
		"| 1.000× | ≤ 1.05× | yes |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// The cells are run at a small size on the simulator, so that they cannot rot unseen.
func TestCellsPrintEveryFigure(t *testing.T) {
	small := strings.NewReplacer("64 << 20, 2000, 500", "1 << 10, 2, 2", "range 21", "range 1", "range runs", "range 1").Replace(cellSource)
	all := figures{"cell/edit_ms": {0}}
	out, err := runCells("sim", cudaCells(small), 0)
	if err != nil {
		t.Fatal(err)
	}
	all.add("cell", out)
	if out, err = runCells("sim", []string{strings.Replace(productSource, "4096, 15, 10", "8, 1, 1", 1)}, 0); err != nil {
		t.Fatal(err)
	}
	all.add("blas", out)
	for _, r := range append(rows(), productRows()...) {
		for _, name := range []string{r.ours, r.theirs} {
			if (strings.HasPrefix(name, "cell/") || strings.HasPrefix(name, "blas/")) && len(all[name]) != 1 {
				t.Errorf("%s: %v", name, all[name])
			}
		}
	}
}

func TestWrongKernelsMeetNoTarget(t *testing.T) {
	for _, c := range []struct{ numbaSum, want string }{
		{"-7.0001", "| Unchecked against numba, worst | 0.5 |  | 0.5× | ≤ 1.05× | yes |"},
		{"-7.1", "| Unchecked against numba, worst | +Inf |  | +Inf× | ≤ 1.05× | no |"},
		{"nan", "| nbody | 1 ms | 1 ms | 1.5 ms | 2 ms, WRONG RESULT | 1.000× | 1.500× | +Inf× |"},
		{"-7", "| Checked against C, geometric mean | 1.5 |  | 1.5× | ≤ 1.2× | no |"},
	} {
		all := figures{}
		for _, kernel := range simtKernels {
			for version, ms := range map[string]float64{"c": 1, "unchecked": 1, "checked": 1.5} {
				all.add("simt", fmt.Sprintf("%s_%s_ms %v\n%[1]s_%[2]s_sum -7\n", kernel, version, ms))
			}
			all.add("simt", fmt.Sprintf("%s_numba_ms 2\n%[1]s_numba_sum %s\n", kernel, c.numbaSum))
		}
		if got := simtTable(all); !strings.Contains(got, c.want) {
			t.Errorf("no %q in:\n%s", c.want, got)
		}
	}
}

func TestGoKernelsAgreeWithC(t *testing.T) {
	small := strings.NewReplacer("12288, 1536, 65536, 1024", "64, 32, 512, 2", "7, 10, 500", "1, 1, 1").Replace(simtSource)
	out, err := runCells("sim", simtCells(small), 1, simtEdits()...)
	if err != nil {
		t.Fatal(err)
	}
	all := figures{}
	all.add("simt", out)
	// Numba's column and its row alone are missing.
	if got := simtTable(all); strings.Contains(got, "WRONG") || strings.Count(got, "not run") != len(simtKernels)+1 {
		t.Errorf("the cells printed:\n%s\n%s", out, got)
	}
}

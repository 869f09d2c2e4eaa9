package main

import (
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
	got := table(all)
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
	s, err := kernel.Start(kernel.Options{Device: "sim"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	small := strings.NewReplacer("64 << 20, 2000, 500", "1 << 10, 2, 2", "range 21", "range 1", "range runs", "range 1").Replace(cellSource)
	all := figures{"cell/edit_ms": {0}}
	for _, code := range append([]string{"%%cuda\n" + kernelSource}, strings.Split(small, "----\n")...) {
		out, err := execute(s, code)
		if err != nil {
			t.Fatal(err)
		}
		all.add("cell", out)
	}
	for _, r := range rows() {
		for _, name := range []string{r.ours, r.theirs} {
			if strings.HasPrefix(name, "cell/") && len(all[name]) != 1 {
				t.Errorf("%s: %v", name, all[name])
			}
		}
	}
}

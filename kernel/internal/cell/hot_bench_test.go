package cell_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/kernel/internal/cell"
)

const (
	goPeer = `package main
import ("cmp"; "fmt"; "math"; "math/bits"; "math/rand"; "os"; "slices"; "sort"; "time")
var _, _, _, _, _, _ = cmp.Less[int], math.Abs, bits.Len, rand.Int, slices.Sort[[]int], sort.Ints
%s
func main() { start := time.Now(); work(); fmt.Fprint(os.Stderr, time.Since(start).Seconds()) }
func work() {
%s}`
	// In a function, variables are quicker than a notebook's.
	pythonPeer = "import sys, time\ndef work():\n    %s\nstart = time.perf_counter(); work(); print(time.perf_counter() - start, file=sys.stderr)"
)

// peer returns what a program prints, and the seconds that it reports.
func peer(b *testing.B, command ...string) (output string, seconds float64) {
	var stderr strings.Builder
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, scanErr := fmt.Sscan(stderr.String(), &seconds); err != nil || scanErr != nil {
		b.Fatal(err, stderr.String())
	}
	return string(out), seconds
}

// BenchmarkHostWork runs each workload as a cell that was never built, then again by turns with
// compiled Go, and once in CPython. A process builds a text only once, so run it with -benchtime 1x.
func BenchmarkHostWork(b *testing.B) {
	archive, err := txtar.ParseFile("testdata/workloads.txtar")
	if err != nil {
		b.Fatal(err)
	}
	emptyPluginCache(b)
	for pair := range slices.Chunk(archive.Files, 2) {
		b.Run(strings.TrimSuffix(pair[0].Name, ".go"), func(b *testing.B) {
			code, dir := string(pair[0].Data), b.TempDir()
			declarations, statements, _ := strings.Cut(code, "\n\n")
			file, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "main")
			if err := os.WriteFile(file, fmt.Appendf(nil, goPeer, declarations, statements), 0o600); err != nil {
				b.Fatal(err)
			}
			if out, err := exec.Command("go", "build", "-o", program, file).CombinedOutput(); err != nil {
				b.Fatalf("%v\n%s", err, out)
			}
			want, python := peer(b, "python3", "-c", fmt.Sprintf(pythonPeer, strings.ReplaceAll(string(pair[1].Data), "\n", "\n    ")))
			s := hotSession(b)
			asCell := func() (seconds float64) {
				got, _ := cell.Capture(b, func() {
					start := time.Now()
					_, err = cell.Execute(s, 1, code)
					seconds = time.Since(start).Seconds()
				})
				if err != nil || got != want {
					b.Fatalf("the cell gives %q, %v, and Python %q", got, err, want)
				}
				return seconds
			}
			first := asCell()
			var ours, theirs []float64
			for range 7 {
				got, seconds := peer(b, program)
				if got != want {
					b.Fatalf("Go prints %q, and Python %q", got, want)
				}
				ours, theirs = append(ours, asCell()), append(theirs, seconds)
			}
			median := func(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(python, "cpython-s")
			b.ReportMetric(python/first, "new-x-faster")
			b.ReportMetric(1e3*median(theirs), "go-ms")
			b.ReportMetric(median(ours)/median(theirs), "hot-x-go")
		})
	}
}

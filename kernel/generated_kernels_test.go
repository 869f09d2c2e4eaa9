package kernel

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/progen"
)

var (
	kernelCount  = flag.Int("kernels", 12, "how many generated kernels to compare with compiled Go; 1 shows the details")
	firstSeed    = flag.Int("seed", 0, "the seed of the first generated kernel")
	kernelBatch  = flag.Int("batch", 6, "how many generated kernels share a cell")
	writeAnswers = flag.String("write-answers", "", "only write compiled Go's answers for the generated kernels, to this file")
	readAnswers  = flag.String("answers", "", "read compiled Go's answers from this file, and so need no toolchain")
)

//go:embed testdata/reference/report.go
var reportSource string

// The batches run side by side, as far as -parallel allows. Every other one hoists checks on the simulator.
func TestGeneratedKernelsAgreeWithGo(t *testing.T) {
	kernels := make([]progen.Kernel, *kernelCount)
	for i := range kernels {
		kernels[i] = progen.GenerateKernel(*firstSeed + i)
	}
	answers := answersFor(t, kernels)
	if *writeAnswers != "" {
		data, _ := json.Marshal(answers)
		must(t, os.WriteFile(*writeAnswers, data, 0o600))
		return
	}
	var agree, panics atomic.Int64
	t.Cleanup(func() { t.Logf("%d of %d kernels agree, with %d panics", agree.Load(), len(kernels), panics.Load()) })
	for batch := range slices.Chunk(kernels, *kernelBatch) {
		t.Run(strconv.Itoa(batch[0].Seed), func(t *testing.T) {
			t.Parallel()
			hoist := os.Getenv("GPUNB_HOIST") == "1" || batch[0].Seed / *kernelBatch % 2 == 1
			for i, got := range runKernels(t, batch, hoist) {
				k := batch[i]
				if want := answers[k.Seed]; got != want {
					got, want = firstDifference(got, want)
					t.Errorf("seed %d, hoisting %t:\n got %.1500s\nwant %s", k.Seed, hoist, got, want)
					if len(kernels) == 1 {
						t.Log("\n" + k.Plain + "%%kernel\n" + k.Source)
					}
				} else {
					agree.Add(1)
					panics.Add(int64(strings.Count(got, ": panic: ")))
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// firstDifference returns got from its first line that differs, and want's line there.
func firstDifference(got, want string) (string, string) {
	for line := range strings.Lines(want) {
		rest, ok := strings.CutPrefix(got, line)
		if !ok {
			if strings.HasPrefix(got, "victim") {
				got, _, _ = strings.Cut(got, "\n")
			}
			return got, line
		}
		got = rest
	}
	return got, ""
}

// reportCall returns the statement that reports on a kernel, given the body of its launch.
func reportCall(k progen.Kernel, launch string) string {
	victims := 0
	if k.Risky {
		victims = 24
	}
	return fmt.Sprintf("report(%d, %t, func(victim int) ([]uint64, string) {\nitems := []%s{%s}\n%s\n})\n",
		victims, *kernelCount == 1, k.Type, k.Items, launch)
}

// answersFor returns, by seed, the kernels' reports as compiled Go.
func answersFor(t *testing.T, kernels []progen.Kernel) map[int]string {
	answers := map[int]string{}
	if *readAnswers != "" {
		must(t, json.Unmarshal([]byte(readFile(t, *readAnswers)), &answers))
		return answers
	}
	if _, err := exec.LookPath("go"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("no Go toolchain to compare with; see -answers")
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("kernels convert floats as amd64 does; see -answers")
	}
	dir := t.TempDir()
	write := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	must(t, os.CopyFS(dir, os.DirFS("testdata/reference")))
	write("go.mod", "module reference\ngo 1.26\n")
	for _, name := range []string{"simt/atomic.go", "simt/rand.go"} {
		write(name, readFile(t, "../gpu/"+name))
	}
	for some := range slices.Chunk(kernels, 100) {
		var declarations, calls strings.Builder
		for _, k := range some {
			declarations.WriteString(k.Plain + k.Source)
			calls.WriteString(reportCall(k, fmt.Sprintf(
				"return launch(%#v, %#v, func(t simt.Thread, out []uint64) { %s(t, out, words, reals, victim, 0, items, items[1]) })",
				k.Grid, k.Block, k.Name)) + fmt.Sprintf("fmt.Print(%q)\n", progen.Separator))
		}
		write("kernels.go", `package main; import ("fmt"; "math"; "math/bits"; "reference/simt"); var _ = bits.Len`+
			progen.KernelPrelude+declarations.String()+"func main() {\n"+calls.String()+"}\n")
		var stderr strings.Builder
		cmd := exec.Command("go", "run", "-gcflags=-N -l", ".") // the optimiser would fold conversions in its own way
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("go run, from seed %d: %v\n%s", some[0].Seed, err, stderr.String())
		}
		for i, answer := range strings.Split(string(out), progen.Separator)[:len(some)] {
			answers[some[i].Seed] = answer
		}
	}
	return answers
}

const launchSource = `
wordsBuffer, realsBuffer := gpu.Upload(words), gpu.Upload(reals)
func launch(k *gpu.Kernel, grid, block [3]int, victim int, items, item any) (_ []uint64, fault string) {
	out := gpu.Upload(make([]uint64, 32*(2*block[0]*block[1]*block[2]+1)))
	shape := gpu.Grid3D(grid[0], grid[1], grid[2], block[0], block[1], block[2]).Shared(516)
	if err := gpu.Try(func() { gpu.Launch(k, shape, out, wordsBuffer, realsBuffer, victim, 0, items, item); gpu.Sync() }); err != nil {
		fault = strings.ReplaceAll(err.Error(), "\n", " ")
	}
	return out.Download(), fault
}`

var faultPattern = regexp.MustCompile(`(?m)gpu: \w+: kernel .*? at In\[(\d+)\]:(\d+), (block .*?)(\.? Launched at .*)?$`)

// runKernels returns each kernel's report, or the output of the cell that failed.
func runKernels(t *testing.T, batch []progen.Kernel, hoist bool) (reports []string) {
	options := Options{Dir: t.TempDir(), Device: testDevice()}
	if hoist {
		options.Env = []string{"GPUNB_HOIST=1"}
	}
	s, err := Start(options)
	must(t, err)
	defer func() { _ = s.Close() }()
	n := notebook{s, t}

	_, shared, _ := strings.Cut(reportSource, "\n)\n")
	cells := []string{shared + launchSource, progen.KernelPrelude, "", "%%kernel\n"}
	for _, k := range batch {
		cells[2] += k.Plain
		cells[3] += k.Source
	}
	cells[2] += "const _ = 0" // a blank cell gets no number
	for _, cell := range cells {
		if failure := s.Execute(Request{Code: cell, Output: func(Output) {}}).Error; failure != nil {
			got := strings.Join(failure.Traceback, "\n")
			if len(batch) == 1 {
				return []string{got}
			}
			t.Errorf("the batch failed, so each kernel runs alone: %.300s", got)
			for one := range slices.Chunk(batch, 1) {
				reports = append(reports, runKernels(t, one, hoist)...)
			}
			return reports
		}
	}
	for _, k := range batch {
		if k.Generic && k.Seed%2 == 0 {
			k.Name += fmt.Sprintf(".Of(%q)", k.Type)
		}
		got := n.run(reportCall(k, fmt.Sprintf("return launch(%s, %#v, %#v, victim, gpu.Upload(items), items[1])", k.Name, k.Grid, k.Block)))
		// A line is known by its text, since its number depends on the batch.
		reports = append(reports, faultPattern.ReplaceAllStringFunc(got, func(fault string) string {
			m := faultPattern.FindStringSubmatch(fault)
			cell, _ := strconv.Atoi(m[1])
			line, _ := strconv.Atoi(m[2])
			if cell > len(cells) || line > strings.Count(cells[cell-1], "\n") {
				return fault
			}
			return m[3] + ", at " + strings.Split(cells[cell-1], "\n")[line-1]
		}))
	}
	return reports
}

// Benchgpu compares gpunb with CUDA C++ and CuPy on the card at hand, blas.MatMul with CuPy, and kernels in Go with
// CUDA C and numba. It needs nvcc, and python3 with CuPy and numba, but no Go: build it anywhere and copy it.
//
// Each round runs every contestant in turn, each in a process of its own, and each
// figure is the median of the rounds.
package main

import (
	"embed"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel"
)

//go:embed peers/*.cu peers/*.py
var peers embed.FS

func main() {
	kernel.RunIfWorker()
	rounds := flag.Int("rounds", 5, "how often to run each contestant")
	raw := flag.Bool("raw", false, "also print every figure of every round")
	compiledOnly := flag.Bool("compiled", false, "only print the figures for compiled Go")
	kernelsOnly := flag.Bool("kernels", false, "only compare kernels in Go with CUDA C and numba")
	productsOnly := flag.Bool("products", false, "only compare blas.MatMul with CuPy")
	flag.Parse()
	all := !*kernelsOnly && !*productsOnly
	var err error
	if *compiledOnly {
		err = runCompiled()
	} else {
		err = run(max(*rounds, 1), *raw, parts{all, all || *kernelsOnly, all || *productsOnly})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchgpu:", err)
		os.Exit(1)
	}
}

// parts says which of the tables are wanted.
type parts struct{ calls, kernels, products bool }

// figures holds each round's value, by "contestant/name".
type figures map[string][]float64

// add reads "name value" lines, and ignores others.
func (f figures) add(contestant, output string) {
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) == 2 {
			if value, err := strconv.ParseFloat(words[1], 64); err == nil {
				f[contestant+"/"+words[0]] = append(f[contestant+"/"+words[0]], value)
			}
		}
	}
}

func command(dir, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("running %s: %w", name, err)
	}
	return string(out), nil
}

func run(rounds int, raw bool, wanted parts) error {
	cards, err := host.Cards()
	if err != nil {
		return err
	}
	if len(cards) == 0 {
		return fmt.Errorf("there is no card here; build this command with `go build`, and run it where there is one")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "benchgpu")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.CopyFS(dir, peers); err != nil {
		return err
	}
	work := filepath.Join(dir, "peers")
	type contestant struct {
		name     string
		optional bool
		run      func() (string, error)
	}
	var contestants []contestant
	if wanted.kernels {
		contestants = []contestant{
			{"simt", false, func() (string, error) { return runCells("cuda", simtCells(simtSource), 7, simtEdits()...) }},
			{"simt", true, func() (string, error) { return command(work, "python3", "numba_peer.py") }},
		}
	}
	if wanted.products {
		contestants = append(contestants, []contestant{
			{"blas", false, func() (string, error) { return runCells("cuda", []string{productSource}, 0) }},
			{"cupy", true, func() (string, error) { return command(work, "python3", "cupy_products.py") }},
		}...)
	}
	if wanted.calls {
		if _, err := command(work, "nvcc", "-O2", "-std=c++17", "-arch=native", "native.cu", "-o", "native"); err != nil {
			return err
		}
		contestants = append(contestants, []contestant{
			{"c++", false, func() (string, error) { return command(work, "./native") }},
			{"cell", false, func() (string, error) { return runCells("cuda", cudaCells(cellSource), 7, cudaEdit) }},
			{"go", false, func() (string, error) { return command(work, self, "-compiled") }},
			{"cupy", true, func() (string, error) { return command(work, "python3", "cupy_peer.py") }},
			{"c++", false, func() (string, error) { return editWithNVCC(work) }},
		}...)
	}
	all := figures{}
	for round := range rounds {
		fmt.Fprintf(os.Stderr, "round %d of %d\n", round+1, rounds)
		for _, c := range contestants {
			out, err := c.run()
			if err != nil && !c.optional {
				return err
			}
			all.add(c.name, out)
		}
	}
	if raw {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			fmt.Printf("%s %.4g\n", name, all[name])
		}
	}
	fmt.Printf("%s, %s; medians of %d rounds\n\n", cards[0], host.Libraries()[0].Version, rounds)
	if wanted.calls {
		fmt.Println(table(all, rows()))
	}
	if wanted.products {
		fmt.Println(table(all, productRows()))
	}
	if wanted.kernels {
		fmt.Print(simtTable(all))
	}
	return nil
}

func editWithNVCC(dir string) (string, error) {
	start := time.Now()
	if _, err := command(dir, "nvcc", "-arch=native", "-DVALUE=7", "edit.cu", "-o", "edit"); err != nil {
		return "", err
	}
	if out, err := command(dir, "./edit"); err != nil || out != "7\n" {
		return "", fmt.Errorf("edit.cu printed %q: %w", out, err)
	}
	return fmt.Sprintln("edit_ms", time.Since(start).Seconds()*1e3), nil
}

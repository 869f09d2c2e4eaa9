package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"text/tabwriter"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
)

// part is something that gpunb can use: what was found, or else what to do.
type part struct{ name, found, advice string }

func runDoctor(args []string) error {
	cl := newCommandLine("doctor [--device DEVICE]",
		"Lists what gpunb found on this machine and how to get the rest, then runs a small kernel.\nThe exit status is 1 if that fails.")
	device := deviceFlag(cl)
	if _, err := cl.parse(args, 0, 0); err != nil {
		return err
	}
	cards, err := host.Cards()
	parts := []part{{name: "gpunb", found: provenance.Version()}, cardPart(cards, err)}
	for _, library := range append(host.Libraries(), host.Compiler()) {
		p := part{name: library.Name, advice: library.Problem}
		if p.advice == "" {
			p.found = strings.TrimSpace(library.Version + "  " + library.Path)
		}
		parts = append(parts, p)
	}
	parts = append(parts, toolchainPart())
	parts = append(parts, jupyterParts()...)

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, p := range parts {
		if p.found != "" {
			fmt.Fprintf(table, "ok\t%s\t%s\n", p.name, p.found)
		} else {
			fmt.Fprintf(table, "missing\t%s\t%s\n", p.name, strings.ReplaceAll(p.advice, "\n", "\n\t\t"))
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	opened, err := tryKernel(string(*device))
	if err != nil {
		return fmt.Errorf("a test kernel didn't run: %w", err)
	}
	fmt.Printf("\nA test kernel ran on %v.\n", opened)
	return nil
}

func cardPart(cards []string, err error) part {
	p := part{name: "GPU", advice: "notebooks will use the simulator, which needs only the C++ compiler"}
	if err != nil {
		p.advice = err.Error()
	}
	for i, name := range cards {
		cards[i] = fmt.Sprintf("cuda:%d %s", i, name)
	}
	p.found = strings.Join(cards, ", ")
	return p
}

func toolchainPart() part {
	if err := kernel.NativeAvailable(); err != nil {
		return part{name: "Go toolchain", advice: "only %%native and third-party imports need it: " + err.Error()}
	}
	path, _ := exec.LookPath("go")
	return part{name: "Go toolchain", found: strings.TrimSpace("ready for %%native  " + path)}
}

func jupyterParts() []part {
	path, err := exec.LookPath("jupyter")
	if err != nil {
		return []part{{name: "Jupyter", advice: "`make lab` gets it, as does `pip install jupyterlab`; `gpunb run` works without it"}}
	}
	spec := part{name: "kernelspec", advice: "run `gpunb install`"}
	var listing struct {
		Kernelspecs map[string]struct {
			Dir  string `json:"resource_dir"`
			Spec kernelSpec
		}
	}
	out, err := exec.Command(path, "kernelspec", "list", "--json").Output()
	if err := errors.Join(err, json.Unmarshal(out, &listing)); err != nil {
		spec.advice = "`jupyter kernelspec list` failed: " + err.Error()
	}
	if installed := listing.Kernelspecs["gpunb"]; len(installed.Spec.Argv) > 0 {
		if program, err := exec.LookPath(installed.Spec.Argv[0]); err == nil {
			spec.found = installed.Dir + " starts " + program
		} else {
			spec.advice = installed.Dir + " starts a program that is gone; run `gpunb install` again"
		}
	}
	return []part{{name: "Jupyter", found: path}, spec}
}

func tryKernel(name string) (*gpu.Device, error) {
	device, err := gpu.Open(name)
	if err != nil {
		return nil, err
	}
	var got []int32
	err = gpu.Try(func() {
		x := gpu.Upload([]int32{21})
		gpu.Launch(gpu.Compile("__global__ void twice(int *x) { *x *= 2; }").Kernel("twice"), gpu.Grid(1, 1), x)
		got = x.Download()
	})
	if err == nil && got[0] != 42 {
		err = fmt.Errorf("%v doubled 21 to %d", device, got[0])
	}
	return device, err
}

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/text/table"
	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
)

// part is something that gpunb can use: what was found, or else what to do.
type part struct{ name, found, advice string }

func runDoctor(args []string) error {
	cl := newCommandLine("doctor [--device DEVICE]",
		"Lists what gpunb found on this machine and how to get the rest, then runs a Go cell, a kernel\nand a trace. The exit status is 1 if one of those fails.")
	device := deviceFlag(cl)
	if _, err := cl.parse(args, 0, 0); err != nil {
		return err
	}
	cards, err := host.Cards()
	parts := []part{{name: "gpunb", found: provenance.Version() + ", built with " + runtime.Version()}, cardPart(cards, err)}
	var printed transcript
	failure := kernel.CellsAvailable()
	if failure == nil {
		failure = runTrials(string(*device), &printed)
	} else {
		parts[0] = part{name: "gpunb", advice: failure.Error()}
	}
	for _, library := range append(host.Libraries(), host.CuBLAS(), host.NVCC(), host.Compiler()) {
		p := part{name: library.Name, advice: library.Problem}
		if problem, failed := printed.after(noCUPTILine); failed && p.name == "CUPTI" {
			p.advice = problem
		}
		if p.advice == "" {
			p.found = strings.TrimSpace(library.Version + "  " + library.Path)
		}
		parts = append(parts, p)
	}
	parts = append(parts, toolchainPart())
	parts = append(parts, jupyterParts()...)

	rows := table.Table{Left: true}
	for _, p := range parts {
		state, name, text := "ok", p.name, p.found
		if text == "" {
			state, text = "missing", p.advice
		}
		for line := range strings.SplitSeq(text, "\n") {
			rows.Add(state, name, line)
			state, name = "", ""
		}
	}
	fmt.Println(rows)
	if failure != nil {
		return failure
	}
	opened, _ := printed.after(deviceLine)
	fmt.Printf("\nA test kernel ran on %s, as did a Go cell and a trace.\n", opened)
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
		return part{name: "Go toolchain", advice: "%%native and third-party imports need it, and hot loops are slow without it: " + err.Error()}
	}
	path, _ := exec.LookPath("go")
	return part{name: "Go toolchain", found: strings.TrimSpace("ready for %%native and hot loops  " + path)}
}

func jupyterParts() []part {
	path, err := exec.LookPath("jupyter")
	if err != nil {
		return []part{{name: "Jupyter", advice: "run `conda install -c conda-forge jupyterlab jupyterlab_widgets`,\n" +
			"or `pip install jupyterlab jupyterlab_widgets` in a virtual environment.\n" +
			"`make lab` starts one of its own, and `gpunb run` needs none"}}
	}
	spec := part{name: "kernelspec", advice: "run " + installCommand("")}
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
			spec.advice = installed.Dir + " starts a program that is gone; run " + installCommand(installed.Dir)
		}
	}
	return []part{{name: "Jupyter", found: path}, spec, slidersPart(path)}
}

// slidersPart looks for the extension that draws the controls of display.Interact.
func slidersPart(jupyter string) part {
	var paths struct{ Data []string }
	out, err := exec.Command(jupyter, "--paths", "--json").Output()
	if err := errors.Join(err, json.Unmarshal(out, &paths)); err != nil {
		return part{name: "sliders", advice: "`jupyter --paths` failed: " + err.Error()}
	}
	for _, dir := range paths.Data {
		extension := filepath.Join(dir, "labextensions", "@jupyter-widgets", "jupyterlab-manager")
		if _, err := os.Stat(extension); err == nil {
			return part{name: "sliders", found: extension}
		}
	}
	return part{name: "sliders", advice: "display.Interact shows only its first result. Run `conda install -c conda-forge jupyterlab_widgets`\n" +
		"or `pip install jupyterlab_widgets`, and reload JupyterLab's page. `make lab` fetches it for itself"}
}

// installCommand returns the command that writes the kernelspec in dir, or else the user's.
// A stale one in an environment would hide a new one of the user's.
func installCommand(dir string) string {
	command := shellWord(os.Args[0]) + " install"
	if prefix, ok := strings.CutSuffix(dir, "/share/jupyter/kernels/gpunb"); ok {
		command += " --prefix " + shellWord(prefix)
	}
	return "`" + command + "`"
}

var plainWord = regexp.MustCompile(`^[\w./+-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

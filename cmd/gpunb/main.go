// Gpunb is a Jupyter kernel for GPU experiments, and the commands that install
// it and run its notebooks. `gpunb --help` lists them.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
)

type command struct {
	name, summary string
	run           func(args []string) error
}

func commands() []command {
	return []command{
		{"install", "add the kernel to Jupyter", runInstall},
		{"examples", "write out the bundled notebooks", runExamples},
		{"run", "execute a notebook, with no Python, or a CUDA C++ program", runRun},
		{"trace", "record what any command does on a card", runTrace},
		{"compare", "show how runs differ in environment and results", runCompare},
		{"explain", "say why a traced run was slow, be it gpunb's or PyTorch's", runExplain},
		{"export", "write a notebook as a Go module", runExport},
		{"doctor", "show what was found, and how to get the rest", runDoctor},
		{"kernel", "serve a Jupyter front end, which starts this itself", runKernel},
	}
}

func main() {
	kernel.RunIfWorker()
	err := dispatch(os.Args[1:])
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return
	}
	if text := err.Error(); text != "" {
		fmt.Fprintln(os.Stderr, "gpunb:", text)
	}
	var coded interface{ ExitCode() int }
	if errors.As(err, &coded) && coded.ExitCode() > 0 {
		os.Exit(coded.ExitCode())
	}
	os.Exit(1)
}

func dispatch(args []string) error {
	if len(args) == 0 {
		printHelp(os.Stderr)
		return usageError("no command given")
	}
	switch args[0] {
	case "help", "-h", "--help", "-help":
		if len(args) > 1 {
			return dispatch([]string{args[1], "--help"})
		}
		printHelp(os.Stdout)
		return nil
	case "version", "-V", "--version", "-version":
		fmt.Printf("gpunb %s (%s, %s/%s)\n", provenance.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return nil
	}
	for _, c := range commands() {
		if strings.EqualFold(c.name, args[0]) {
			return c.run(args[1:])
		}
	}
	if strings.HasSuffix(strings.ToLower(args[0]), ".ipynb") {
		return usageError(fmt.Sprintf("to execute a notebook, use `gpunb run %s`", args[0]))
	}
	if host.IsSource(args[0]) {
		return usageError(fmt.Sprintf("to build and run a program, use `gpunb run %s`", args[0]))
	}
	return usageError(fmt.Sprintf("unknown command %q; `gpunb --help` lists the commands", args[0]))
}

func printHelp(w io.Writer) {
	fmt.Fprint(w, "gpunb is a Jupyter kernel for GPU experiments in Go and CUDA C.\n\nUsage: gpunb COMMAND [ARGUMENTS]\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(w, "  %-9s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\n`gpunb COMMAND --help` describes one. `gpunb --version` prints the version.\n")
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/text/userfile"
)

const (
	programUsage  = "run FILE.cu... [OPTION...] [--device DEVICE] [--trace OUT] [--counters] [-- ARGUMENTS]"
	aboutPrograms = "Builds a CUDA C++ program from .cu, .cpp and .c files and runs it, with nvcc on a card or else on the\n" +
		"simulator. Options are nvcc's, such as -I DIR and -DN=4. Input, output and exit status are the program's."
)

// isProgram reports whether `gpunb run` is given source files, and no notebook.
func isProgram(args []string) bool {
	isNotebook := func(arg string) bool { return strings.HasSuffix(strings.ToLower(arg), ".ipynb") }
	own := args[:slices.Index(append(slices.Clip(args), "--"), "--")]
	return !slices.ContainsFunc(own, isNotebook) && slices.ContainsFunc(host.Sources(own), func(arg string) bool { return !strings.Contains(arg, "=") })
}

func runProgram(args []string) error {
	cl := newCommandLine(programUsage, aboutPrograms)
	device := deviceFlag(cl)
	output := cl.String("trace", "", "save a trace as `OUT`, for gpunb explain, and print its verdict")
	counters := cl.Bool("counters", false, "print what the kernels did inside, and what to change")
	var limit timeout
	cl.Var(&limit, "timeout", "stop the program after this long, such as 90s or 5m")
	own, args := cl.pick(args)
	if _, err := cl.parse(own, 0, 0); err != nil {
		return err
	}
	if *output != "" && *counters {
		return cl.misuse("counting spoils a trace's times; give --trace and --counters a run each")
	} else if host.IsSource(*output) {
		return cl.misuse("--trace needs a name for the trace, and would overwrite " + *output)
	} else if *output != "" {
		if err := userfile.Check(*output); err != nil {
			return fmt.Errorf("cannot write %s: %w", *output, err)
		}
	}
	d, err := gpu.Open(string(*device))
	if err != nil {
		return err
	}
	if d.Simulated() && *device == "" && os.Getenv("GPUNB_DEVICE") == "" {
		fmt.Fprintf(os.Stderr, "gpunb: there is no card, so this runs on %v: results are real, and GPU times are modelled\n", d)
	}
	hook.Observe(progressLines{hook.Notify()})

	return interruptibly(limit, func() (failure error) {
		run := func() { failure = host.RunFiles(args...) }
		ran := func() bool { _, exited := errors.AsType[programExit](failure); return failure == nil || exited }
		switch {
		case *output != "":
			if t := gpu.Trace(run); ran() {
				return errors.Join(failure, saveTrace(t, *output))
			}
		case *counters:
			if report := gpu.Counters(run); ran() {
				fmt.Fprintln(os.Stderr, report)
			}
		default:
			run()
		}
		if exit, ok := errors.AsType[programExit](failure); ok && !exit.Crashed() {
			return commandError{errors.New(""), exit.ExitCode()} // the program has had its say
		}
		return failure
	})
}

type programExit interface {
	error
	ExitCode() int
	Crashed() bool
}

// pick parts the command line's own flags from the rest, which are nvcc's and the program's.
func (c *commandLine) pick(args []string) (own, rest []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		switch flag := c.Lookup(strings.TrimPrefix(name, "--")); {
		case args[i] == "--":
			return own, append(rest, args[i:]...)
		case name == "--help" || name == "-h":
			own = append(own, name)
		case flag == nil || !strings.HasPrefix(name, "--"):
			rest = append(rest, args[i])
		case hasValue || flag.NoOptDefVal != "" || i+1 == len(args):
			own = append(own, args[i])
		default:
			own, i = append(own, args[i], args[i+1]), i+1
		}
	}
	return own, rest
}

// interruptibly calls f, and stops its GPU calls at a signal or after a time.
func interruptibly(limit timeout, f func() error) (err error) {
	ctx, stop := untilSignal()
	defer stop()
	if limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(limit), fmt.Errorf("the program was stopped after %v", time.Duration(limit)))
		defer cancel()
	}
	defer interrupt.Begin()()
	defer context.AfterFunc(ctx, interrupt.Raise)()
	defer func() {
		if p := recover(); p == interrupt.Err { //nolint:errorlint // it is never wrapped
			err = context.Cause(ctx)
		} else if p != nil {
			panic(p)
		}
	}()
	if failure := gpu.Try(func() { err = f() }); failure != nil {
		return failure
	}
	return err
}

// progressLines says what is taking long.
type progressLines struct{ hook.Observer }

func (progressLines) Progress(label string, _ int) func(int) {
	fmt.Fprintln(os.Stderr, "gpunb:", label)
	return func(int) {}
}

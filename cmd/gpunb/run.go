package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gpunb/gpunb/cmd/internal/parameter"
	"github.com/gpunb/gpunb/cmd/internal/runner"
	"github.com/gpunb/gpunb/gpu/text/userfile"
	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
	"github.com/gpunb/gpunb/protocol"
)

func runRun(args []string) error {
	if isProgram(args) {
		return runProgram(args)
	}
	cl := newCommandLine("run NB.ipynb [-o OUT.ipynb] [-p NAME=VALUE]... [--device DEVICE]",
		"Executes a notebook in its own directory and prints the text of its outputs. It stops at a\n"+
			"failing cell with exit status 1. OUT.ipynb gets the outputs so far and the run's provenance,\n"+
			"however the run ends. NB.ipynb changes only if it is also OUT.ipynb.\n\n"+
			"Or: gpunb "+programUsage+"\n\n"+aboutPrograms)
	output := cl.StringP("output", "o", "", "save the executed notebook as `FILE`")
	pairs := cl.StringArrayP("parameter", "p", nil, "override a name in the cell tagged \"parameters\", as `NAME=VALUE`")
	device := deviceFlag(cl)
	var runLimit, cellLimit timeout
	cl.Var(&runLimit, "timeout", "stop the run after this long, such as 90s or 5m")
	cl.Var(&cellLimit, "cell-timeout", "stop the run if one cell takes this long")
	quiet := cl.BoolP("quiet", "q", false, "print only errors and warnings")
	args, err := cl.parse(args, 1, 1)
	if err != nil {
		return err
	}
	overrides, err := parameter.ParseOverrides(*pairs)
	if err != nil {
		return cl.misuse(err.Error())
	}
	nb, err := protocol.ReadNotebook(args[0])
	if err != nil {
		return err
	}

	opts := runner.Options{
		Kernel:      kernel.Options{Device: string(*device), Dir: filepath.Dir(args[0]), Version: provenance.Version()},
		Overrides:   overrides,
		Timeout:     time.Duration(runLimit),
		CellTimeout: time.Duration(cellLimit),
		Stdout:      os.Stdout,
		Stderr:      os.Stderr,
		Save:        func() error { return nil },
	}
	if *quiet {
		opts.Stdout, opts.Stderr = io.Discard, io.Discard
	}
	if *output != "" {
		if err := checkOutput(*output); err != nil {
			return err
		}
		opts.Save = func() error { return nb.WriteFile(*output) }
	}
	for _, warning := range runner.Warnings(nb, overrides) {
		fmt.Fprintln(os.Stderr, "Warning:", warning)
	}
	ctx, stop := untilSignal()
	defer stop()
	if err := runner.Run(ctx, nb, opts); err != nil {
		return err
	}
	if *output == "" {
		fmt.Fprintln(opts.Stderr, "Done. To keep the outputs, add -o FILE.ipynb")
	} else {
		fmt.Fprintln(opts.Stderr, "Done. Saved", *output)
	}
	return nil
}

// checkOutput finds out before a long run, not after, that its result can't be saved.
func checkOutput(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".md" || ext == ".go" {
		return usageError(fmt.Sprintf("-o %s: outputs are saved as JSON, so name an .ipynb file", path))
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return usageError(fmt.Sprintf("-o %s: that isn't a regular file; name an .ipynb file", path))
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), userfile.Check(path)); err != nil {
		return fmt.Errorf("can't save the notebook as %s: %w", path, err)
	}
	return nil
}

// signalError is the cause of a run that a signal ended.
type signalError syscall.Signal

func (e signalError) Error() string { return "stopped by a signal: " + syscall.Signal(e).String() }
func (e signalError) ExitCode() int { return 128 + int(e) }

// untilSignal returns a context that ends at Ctrl-C, at a scheduler's SIGTERM, or
// when the terminal goes away.
func untilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Without a handler, `gpunb run | head` would die before it saved.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		select {
		case s := <-signals:
			cancel(signalError(s.(syscall.Signal)))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(signals); cancel(nil) }
}

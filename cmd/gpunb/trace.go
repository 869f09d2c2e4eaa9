package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/text/userfile"
	"github.com/gpunb/gpunb/gpu/trace"
)

func runTrace(args []string) error {
	cl := newCommandLine("trace [-o OUT] -- COMMAND [ARGUMENTS]",
		"Runs a command, records what it and its children do on a card, and prints the verdict. `gpunb explain OUT`\n"+
			"has the findings, with lines if the program was built with -g. The exit status is the command's.")
	output := cl.StringP("output", "o", "gpunb.trace", "the trace's `file`; compressed if its name ends in .gz")
	cl.SetInterspersed(false)
	words, err := cl.parse(args, 1, math.MaxInt)
	if err != nil {
		return err
	}
	if err := userfile.Check(*output); err != nil {
		return fmt.Errorf("cannot write %s: %w", *output, err)
	}
	cmd := exec.Command(words[0], words[1:]...)
	if cmd.Err != nil {
		return commandError{cmd.Err, 127}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	done, err := host.TraceProcess(cmd)
	if err != nil {
		return err
	}
	failure := runToEnd(cmd)
	t, err := done()
	if cmd.Process == nil {
		return failure
	}
	if err == nil {
		err = saveTrace(t, *output)
	}
	return errors.Join(failure, err)
}

func saveTrace(t *trace.Trace, path string) error {
	err := t.Save(path)
	if err == nil {
		fmt.Fprintf(os.Stderr, "gpunb: %s\ngpunb: for the timeline and the findings, run: gpunb explain %s\n", t.Verdict(), shellWord(path))
	}
	return err
}

// commandError is the failure of a user's command, with the exit status that a shell would give.
type commandError struct {
	error
	status int
}

func (e commandError) ExitCode() int { return e.status }

// runToEnd runs a command, and leaves it to the command what a signal means.
func runToEnd(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, and so it stays for the command
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); errors.Is(err, os.ErrNotExist) {
		return commandError{err, 127}
	} else if err != nil {
		return commandError{err, 126}
	}
	go func() {
		for s := range signals {
			if s != syscall.SIGINT || !inForeground() { // a terminal sends Ctrl-C to the command too
				_ = cmd.Process.Signal(s) // it may have ended
			}
		}
	}()
	if cmd.Wait() == nil {
		return nil
	}
	status := cmd.ProcessState.ExitCode()
	if end := cmd.ProcessState.Sys().(syscall.WaitStatus); end.Signaled() {
		status = 128 + int(end.Signal())
	}
	return commandError{fmt.Errorf("the command ended with %v", cmd.ProcessState), status}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // it was not written
	group, err := unix.IoctlGetUint32(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int(group) == unix.Getpgrp()
}

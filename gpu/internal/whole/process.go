package whole

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Call is one run of a program.
type Call struct {
	Args           []string
	Stdin          io.Reader // nil for none
	Stdout, Stderr io.Writer
	// Ask says that reading Stdin asks the user, and so must wait until the program wants a line.
	Ask bool
}

// lingering is how long a program's children may keep its output open after it has ended.
const lingering = 200 * time.Millisecond

// Command returns the command for an executable that was built from s.
func (s *Source) Command(path string, c Call) *exec.Cmd {
	cmd := &exec.Cmd{
		Path: path, Args: append([]string{s.Name()}, c.Args...), Env: os.Environ(), Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr,
		WaitDelay: lingering, SysProcAttr: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	}
	// Only the terminal's own group may read from it.
	if f, ok := c.Stdin.(*os.File); ok {
		if _, err := unix.IoctlGetTermios(int(f.Fd()), unix.TCGETS); err == nil {
			cmd.SysProcAttr.Setpgid = false
		}
	}
	return cmd
}

// Kill ends a started command, with all that it has started in turn.
func Kill(cmd *exec.Cmd) {
	if cmd.SysProcAttr.Setpgid {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if they have ended
	}
	_ = cmd.Process.Kill()
}

// Wait waits for a started command, and kills what it leaves running. The error is that of Outcome, or driver.ErrCancelled.
func Wait(cmd *exec.Cmd, cancel <-chan struct{}) error {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // ProcessState has the outcome
	}()
	defer func() { Kill(cmd); <-ended }()
	select {
	case <-ended:
		return Outcome(cmd.ProcessState)
	case <-cancel:
		return driver.ErrCancelled
	}
}

// ExitError is the end of a program that failed.
type ExitError struct {
	Status int    // as a shell gives it: 128 plus the number of a signal
	Story  string // what is known of a crash; empty if the program chose its status
}

func (e *ExitError) Error() string {
	if e.Story != "" {
		return e.Story
	}
	return fmt.Sprintf("the program ended with exit status %d", e.Status)
}

// Crashed reports whether a signal or the simulator ended the program.
func (e *ExitError) Crashed() bool { return e.Story != "" }

// ExitCode returns the status.
func (e *ExitError) ExitCode() int { return e.Status }

// Outcome returns nil for a process that succeeded, and an *ExitError for any other.
func Outcome(state *os.ProcessState) error {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return &ExitError{128 + int(status.Signal()), "the program was ended by a signal: " + status.Signal().String()}
	} else if status.ExitStatus() != 0 {
		return &ExitError{Status: status.ExitStatus()}
	}
	return nil
}

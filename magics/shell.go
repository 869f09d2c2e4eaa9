package magics

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/host"
)

// shellGrace is how long an interrupted command has before it is killed.
const shellGrace = 300 * time.Millisecond

func shellMagic() Magic {
	return Magic{
		Name:    "!",
		Usage:   "!command",
		Summary: "run a shell command",
		Doc: `The command runs in bash, or sh where there is none, with no standard input.
A backslash at the end of a line carries it on. As in IPython, a command that
fails doesn't fail the cell; its exit status is printed. Under %%timeline or
%%counters on a card, what the command does on the GPU is measured.`,
	}.asLine(parseShell)
}

func parseShell(c Call) (command, error) {
	if c.Args == "" {
		return command{}, usagef("! needs a command, such as !nvidia-smi")
	}
	run := func(Host) error {
		state, err := runShell(c.Args)
		if err == nil && !state.Success() {
			fmt.Fprintf(os.Stderr, "[%v]\n", state)
		}
		return err
	}
	return command{run: run, export: calling("‹shell›", c.Args)}, nil
}

func runShell(line string) (*os.ProcessState, error) {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	cmd := exec.Command(shell, "-c", line)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that a whole pipeline can be stopped
	defer host.WatchProcess(cmd)()
	if err := cmd.Start(); err != nil {
		return nil, usagef("the shell didn't start: %v", err)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait() // ProcessState has the outcome
	}()
	select {
	case <-ended:
		return cmd.ProcessState, nil
	case <-interrupt.Done():
	}
	group := -cmd.Process.Pid
	_ = syscall.Kill(group, syscall.SIGINT) // the group may have ended by itself
	select {
	case <-ended:
	case <-time.After(shellGrace):
	}
	_ = syscall.Kill(group, syscall.SIGKILL)
	<-ended
	return nil, interrupt.Err
}

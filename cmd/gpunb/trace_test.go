package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// What a traced process records is tested in gpu/internal/inject. Here the command uses no card.
func TestTrace(t *testing.T) {
	driver, out := standInDriver(t), filepath.Join(t.TempDir(), "out.trace")
	trace := func(setting string, args ...string) *exec.Cmd {
		cmd := exec.Command("gpunb", append([]string{"trace", "-o", out}, args...)...)
		cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+driver, "GPUNB_CUPTI="+driver+"/cupti", setting)
		return cmd
	}
	const card = "STANDIN_CARDS=1"
	outcomeOf(t, trace(card)).expect(t, 2, "an argument is missing")
	outcomeOf(t, trace(card, "--", "no-such-command")).expect(t, 127, "no-such-command")
	outcomeOf(t, trace(card, "-o", out+"/below", "--", "true")).expect(t, 1, "cannot write")
	outcomeOf(t, trace("STANDIN_CARDS=0", "--", "true")).expect(t, 1, "needs an NVIDIA card", "gpunb run FILE.cu --trace")
	outcomeOf(t, trace("GPUNB_CUPTI=off", "--", "true")).expect(t, 1, "CUPTI, which records other processes, is turned off")
	outcomeOf(t, trace(card, "echo", "-o", "$(words)")).expect(t, 1, "-o $(words)", "gave no card any work")
	outcomeOf(t, trace(card, "--", "sh", "-c", "exit 7")).expect(t, 7, "exit status 7", "gave no card any work")

	cmd := trace(card, "--", "sh", "-c", "echo ready; exec sleep 600")
	output, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil || !bufio.NewScanner(output).Scan() || cmd.Process.Signal(syscall.SIGTERM) != nil {
		t.Fatal("the command did not start", err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(syscall.SIGTERM) {
		t.Errorf("after a signal that the command should have got: %v", cmd.ProcessState)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a trace of nothing was written")
	}
}

func TestCommandUnderTimelineOnTheSimulator(t *testing.T) {
	notebook := writeNotebook(t, "%%timeline\n!echo it$((1+1))ran")
	gpunb(t, "run", notebook, "--device", "sim").expect(t, 0, "it2ran", "can be measured only on a card")
}

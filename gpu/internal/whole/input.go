package whole

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// glance is how often a program is looked at, to see whether it wants input.
const glance = 20 * time.Millisecond

// Start starts the command that Command gave for c.
func Start(cmd *exec.Cmd, c Call) error {
	if !c.Ask {
		return cmd.Start()
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close() //nolint:errcheck // the program has its own copy
	cmd.Stdin = theirs
	if err := cmd.Start(); err != nil {
		return errors.Join(err, ours.Close())
	}
	go feed(cmd.Process.Pid, c.Stdin, ours)
	return nil
}

// feed passes on a line each time that a process waits for one. If that cannot be seen, its input is empty.
func feed(pid int, from io.Reader, to *os.File) {
	defer to.Close() //nolint:errcheck // it is a pipe
	reading, lines := fmt.Appendf(nil, "%d 0x0 ", unix.SYS_READ), bufio.NewReader(from)
	for visible := true; visible; time.Sleep(glance) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/syscall", pid))
		visible = false
		if slices.ContainsFunc(threads, func(path string) bool {
			call, err := os.ReadFile(path)
			visible = visible || err == nil
			return bytes.HasPrefix(call, reading)
		}) {
			line, ended := lines.ReadBytes('\n')
			if _, err := to.Write(line); ended != nil || err != nil {
				return
			}
		}
	}
}

// Package children interrupts and kills the processes that a worker has started.
package children

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Kill kills every process, but the caller, in the session that leader began.
// A session, unlike a process group, holds shell commands and their jobs too.
func Kill(leader int) {
	killed := map[int]bool{os.Getpid(): true}
	// A process can fork between being listed and being killed.
	for again := true; again; {
		again = false
		for _, pid := range Members(leader) {
			if !killed[pid] {
				killed[pid], again = true, true
				_ = unix.Kill(pid, unix.SIGKILL) // it may have ended by itself
			}
		}
	}
}

// Interrupt sends SIGINT to the other members of the caller's process group, as a terminal would.
func Interrupt() {
	self := os.Getpid()
	for _, pid := range Members(self) {
		if group, err := unix.Getpgid(pid); err == nil && group == self && pid != self {
			_ = unix.Kill(pid, unix.SIGINT) // it may have ended by itself
		}
	}
}

// Members lists the processes of the session that leader began.
func Members(leader int) []int {
	entries, _ := os.ReadDir("/proc") // a partial list is still of use
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if session, err := unix.Getsid(pid); err == nil && session == leader {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// Package background keeps the kernel's compiling of hot loops out of measurements. A
// measurement calls [Hold], and the compiler does its work through [Do] and [Run].
//
// Like its parent, this package serves gpunb's own kernel.
package background

import (
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
)

var (
	mu       sync.Mutex
	released = sync.NewCond(&mu)
	holds    int
	groups   = map[int]bool{} // the process groups of the commands that are running
)

// Requests counts the times that hot code was found to need compiling.
var Requests atomic.Int64

// Switches counts the times that compiled code took the place of some that the running cell had interpreted.
var Switches atomic.Int64

// Hold stops background work until release is called. It first lets a call of [Do] end.
func Hold() (release func()) {
	mu.Lock()
	defer mu.Unlock()
	if holds++; holds == 1 {
		signal(syscall.SIGSTOP)
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if holds--; holds == 0 {
			signal(syscall.SIGCONT)
			released.Broadcast()
		}
	}
}

func signal(s syscall.Signal) {
	for group := range groups {
		_ = syscall.Kill(-group, s) // it may have ended
	}
}

// Do calls f, which must be brief, at a time when nothing is held.
func Do(f func()) {
	mu.Lock()
	defer mu.Unlock()
	for holds > 0 {
		released.Wait()
	}
	f()
}

// Run runs a command, which stands still with all its children during every hold.
func Run(cmd *exec.Cmd) (err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	Do(func() {
		if err = cmd.Start(); err == nil {
			groups[cmd.Process.Pid] = true
		}
	})
	if err != nil {
		return err
	}
	err = cmd.Wait()
	Do(func() { delete(groups, cmd.Process.Pid) })
	return err
}

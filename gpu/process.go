package gpu

import "os/exec"

// watchProcess has a command, and what it starts, recorded into the trace that is running on a card, if
// one is. Call it before cmd.Start, with cmd.Env as it is to be, and call done once the command has ended.
func (d *Device) watchProcess(cmd *exec.Cmd) (done func()) {
	return func() {}
}

func (internals) WatchProcess(cmd *exec.Cmd) (done func()) {
	if d := Opened(); d != nil {
		return d.watchProcess(cmd)
	}
	return func() {}
}

package host

import "os/exec"

// WatchProcess has a command, and what it starts, recorded into the trace that is running on a card, if one is.
// Call it before cmd.Start, with cmd.Env as it is to be, and call done once the command has ended.
func WatchProcess(cmd *exec.Cmd) (done func()) { return internals.WatchProcess(cmd) }

// Package machine is the run-time support of interpreted code. It is to a script what
// the Go runtime is to compiled code: calls, panics, memory, maps, channels and
// interfaces, each as a [Step] that the script runs between its own statements.
//
// # An example
//
// A cell calls a compiled function with a function of its own:
//
//	s = strings.Map(func(r rune) rune { return table[r] }, s)
//
// Package lower has made a [Code] for the cell's statements and one for the literal. A
// Code lists registers, which hold its variables and temporaries, and steps. A step is a
// closure over register numbers, built once: [Call] (fn, sig, args, results) returns one
// that makes this very call, whatever the registers hold by then.
//
// [Run] takes a [Frame] for the cell's Code. The frame is a table of pointers, one to each
// register's storage; those that the script computes with point into yaegi's own variables,
// so a step and a script statement see the same bytes. The script starts, and calls its steps:
//
//  1. [MakeClosure] makes the literal's value. That is a real Go func value, which
//     any compiled code can call, with the Code and its free variables behind it (closure.go).
//  2. The Call step looks at its callee, and finds no Code behind it. So it marks the cell's
//     line for GPU errors and traces, and passes the registers to strings.Map as they are:
//     directly if the signature is a common one, or else through package reflect (call.go).
//  3. strings.Map calls the literal, and lands in closure.fromCompiled. That finds the
//     goroutine's thread, copies r into a new frame and runs the literal's script. A call from
//     interpreted code would have copied registers to registers, with no reflection.
//
// Now let r be out of table's range. The indexing step panics as Go would, and the frame
// turns the panic into a [Failure] with the cell's lines (failure.go). Between interpreted
// frames a failure travels by return value: each runs its deferred calls, and sets its
// caller's Failed register. Here the caller is compiled, so the failure crosses strings.Map
// as a Go panic, and the Call step of 2 picks it up again. Run returns it, and the process
// lives on. An interrupt, os.Exit and a stack overflow unwind in the same way.
//
// # Compiled code
//
// Polls and calls count heat, and tell a Code's [Tier] where the time goes (heat.go). Package hot
// may then give the Code a [Compiled] form, which later calls use and which takes over a running
// loop (compiled.go). It calls back for what it cannot do itself (support.go), and runs for as long
// as the gate admits it (gate.go).
//
// # Invariants
//
// Values are stored exactly as compiled Go stores them ([Layout]), so nothing is converted
// on its way to or from a compiled package. Steps trust their operands' types: the type
// checker has vouched for them.
//
// Every go statement and every wait for a channel, lock or timer passes through here
// (channel.go, wait.go, standin.go). That lets an interrupt end the wait, and tells the
// simulator's clock, through package participant, which goroutines may still call the GPU.
package machine

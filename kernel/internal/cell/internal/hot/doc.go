// Package hot compiles the interpreted code that turns out to take time, and hands it
// to the interpreter while it runs.
//
// # An example
//
// Take a cell with the loop
//
//	for i := range xs { sum += xs[i] }
//
// Beside the script, package lower has made a [Listing]. It has the same blocks over the
// same registers, with each operation as a piece of Go [Text]. An operation that has no
// text, such as a call of fmt.Println, is listed as the interpreter's own [Step].
//
//  1. The interpreter samples where its time goes, and tells the listing (Tick). After about
//     a millisecond, this package looks for code of the same text that is already loaded.
//     After about 15 it queues a build (queue.go). Meanwhile the loop goes on.
//
//  2. The loop's function, its callers and what they call become one unit of Go source
//     (unit.go). Registers become local variables, and types are only layouts. The source
//     names no address, cell or line, so it is the same for a cell that is run again:
//
//     L1:
//     v2 = int(v2 + 1)
//     if v2 >= v5 { exit = 0; goto done }
//     if d >= gate(e) { goto L3 }
//     v6 = (*(*S)(e[4]))
//     if uint(v2) >= uint(v6.n) { panic(outside(v2, v6.n)) }; v7 = unsafe.Add(v6.p, v2*8)
//     ...
//
//     Here e is the function's environment, which has the address of xs, and d is the
//     pass that is compared with package machine's gate. L3 polls for an interrupt (block.go).
//
//  3. The Go toolchain builds a plugin, and each Code gets its machine.Compiled.
//
//  4. At its next sample the script stops, at the end of a turn. The compiled loop loads the
//     frame's registers, goes on from there, and stores them at its exit (loop.go). The
//     script does the rest of the cell.
//
// A function is also compiled whole, unless it defers or recovers. Later calls then never
// see the script, and small functions are written into their callers (call.go).
//
// # Invariants
//
// A text does just what its step does, panics included. Each line of source has one
// operation, so the Go stack tells a panic's place in the cell. To run a step, compiled
// code copies the operands to a frame and the results back; so no step may be given the
// address of a register, except to raise a panic.
package hot

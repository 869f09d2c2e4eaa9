// Package machine is the runtime of interpreted code. It is to a script what the
// Go runtime is to compiled code: calls, panics, memory, maps, channels and
// interfaces, each as a Step that the script runs between its own statements.
//
// Values are stored exactly as compiled Go stores them, and function values are
// real ones, so nothing is converted on its way to or from a compiled package.
// Steps trust their operands' types: the type checker has vouched for them.
package machine

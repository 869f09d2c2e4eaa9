// Package cell runs the Go cells of a notebook. A cell prints what compiled Go
// would print, or fails with a message.
//
// A cell goes through these passes, each in a file of its own:
//
//	split      parts declarations from statements, keeping every position
//	parse      makes a Go file of each part, and applies the limits
//	hoist      decides which variables outlive the cell, and how
//	redeclare  keeps the types that the cell declares again unchanged
//	check      runs go/types, with the session as the enclosing scope
//	result     captures the last expression
//	bind       ties names to the session's storage and function slots
//
// Package lower then translates it for yaegi, and only then does the session change.
package cell

// Package cell runs the Go cells of a notebook. A cell prints what compiled Go
// would print, or fails with a message.
//
// Package front checks a cell, and says which variables and functions of earlier
// cells it means. A [Session] gives each of those its storage, and has package lower
// translate the cell for the interpreter. Only then does the session change. Errors
// are of the type [front.Error].
package cell

// Package cell runs the Go cells of a notebook.
//
// A cell prints what compiled Go would print, or fails with a message.
package cell

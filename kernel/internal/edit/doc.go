// Package edit answers an editor's questions about the Go in a cell: what could come
// next, what a name means, and whether the cell is finished. It changes nothing and
// runs none of the cell's code. Offsets count bytes.
package edit

// Package nativeframe recognises the code of %%native cells in stack traces. Package
// native registers each cell, and the interpreter reports a panic's way through them.
package nativeframe

import (
	"runtime"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/internal/front"
)

// File is the file name that a native cell's code is compiled under.
const File = "native-cell"

var cells sync.Map // a plugin's package path → its cell

// Register records which cell a plugin's package was compiled from.
func Register(pkgPath string, cell int) { cells.Store(pkgPath, cell) }

// Cell returns the cell that declares the function of a frame, if that is a
// native cell. The frame's line is then a line of the cell.
func Cell(frame runtime.Frame) (cell int, ok bool) {
	pkgPath, _, _ := strings.Cut(frame.Function, ".")
	v, ok := cells.Load(pkgPath)
	if !ok || !strings.HasSuffix(frame.File, File) {
		return 0, false
	}
	return v.(int), true
}

// IsLocal reports whether a frame is in a package of the notebook's own module. Its file and line are then the user's.
func IsLocal(frame runtime.Frame) bool { return strings.HasPrefix(frame.Function, front.LocalRoot) }

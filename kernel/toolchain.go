package kernel

import (
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/native"
)

// CellsAvailable returns nil if the Go release that built this binary can run cells, or else says how to rebuild it.
func CellsAvailable() error { return cell.Available() }

// NativeAvailable returns nil if %%native cells can be built, or else says what is missing.
func NativeAvailable() error {
	if err := native.Available(); err != nil {
		return err
	}
	_, err := native.Source()
	return err
}

// Warm has Go compile the parts of its library that hot loops use, which the first of them would wait for.
func Warm() error { return native.Warm() }

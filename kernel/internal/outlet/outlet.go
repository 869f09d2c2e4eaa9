// Package outlet joins package display to the worker that carries its output,
// without adding to display's public names.
package outlet

import "sync/atomic"

// Outlet receives rich output. Its methods may be called from any goroutine.
type Outlet interface {
	// Display shows a MIME bundle. A bundle with an id can be updated later.
	Display(data, metadata map[string]any, id string, update bool) error
	// Clear removes the cell's output: at once, or when the next output arrives.
	Clear(wait bool)
	// Text returns the plain text of a value, shortened if it is long.
	Text(value any) string
}

var current atomic.Pointer[Outlet]

// Set makes o the outlet; nil means that there is none.
func Set(o Outlet) { current.Store(&o) }

// Get returns the outlet, or nil outside a kernel.
func Get() Outlet {
	if o := current.Load(); o != nil {
		return *o
	}
	return nil
}

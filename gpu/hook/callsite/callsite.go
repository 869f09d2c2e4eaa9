// Package callsite says which line of the user's code made a GPU call, so that a
// finding or an error can point to it. Compiled Go is found on the stack.
// Interpreted code is not there, and announces each call's line with [Mark].
//
// Like its parent, this package serves gpunb's own kernel.
package callsite

import (
	"fmt"
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/petermattis/goid"
)

// Site is a place in the user's code: a line of a cell, or of a Go file.
type Site struct {
	Cell int    `json:"cell,omitzero"` // execution count of the cell; 0 in compiled Go
	File string `json:"file,omitzero"` // path of the Go file; empty in a cell
	Line int    `json:"line,omitzero"` // counted from 1; 0 if unknown
}

// At returns the site for a line of a file as a compiler names it, where a cell is the file "In[3]" of any folder.
func At(file string, line int) Site {
	var cell int
	if _, err := fmt.Sscanf(path.Base(file), "In[%d]", &cell); err == nil {
		return Site{Cell: cell, Line: line}
	}
	return Site{File: file, Line: line}
}

// String returns "In[3]:7" or "main.go:7", or "" for an unknown site.
func (s Site) String() string {
	switch {
	case s.Line == 0:
		return ""
	case s.File == "":
		return "In[" + strconv.Itoa(s.Cell) + "]:" + strconv.Itoa(s.Line)
	}
	return s.File[strings.LastIndexByte(s.File, '/')+1:] + ":" + strconv.Itoa(s.Line)
}

// A mark packs a goroutine, a cell and a line into one word, so that setting it
// takes no lock and goroutines that end leave nothing to clean up. Two goroutines
// share a slot only if their numbers differ by a multiple of markSlots; the
// earlier mark is then lost, never misread.
const (
	markSlots = 1 << 14
	lineBits  = 22
	cellBits  = 24
	ownerBits = 64 - lineBits - cellBits
)

var marks [markSlots]atomic.Uint64

func markSlot() (slot *atomic.Uint64, owner uint64) {
	g := uint64(goid.Get())
	return &marks[g%markSlots], g / markSlots % (1 << ownerBits)
}

// Mark says that the calling goroutine is at a line of a cell. Interpreted code
// has no Go stack frames of its own, so it calls Mark before each GPU call.
func Mark(cell, line int) {
	slot, owner := markSlot()
	// A loop marks one line again and again, and a store costs far more than a load.
	if m := owner<<(lineBits+cellBits) | uint64(cell)%(1<<cellBits)<<lineBits | uint64(line)%(1<<lineBits); slot.Load() != m {
		slot.Store(m)
	}
}

// Keep returns a function that restores the calling goroutine's mark, for use after a call back into a cell.
func Keep() (restore func()) {
	s := Marked()
	return func() {
		if s.Line != 0 {
			Mark(s.Cell, s.Line)
		}
	}
}

// Marked returns the calling goroutine's last mark, or the zero Site. It takes a
// few nanoseconds and doesn't allocate.
func Marked() Site {
	slot, owner := markSlot()
	m := slot.Load()
	if m>>(lineBits+cellBits) != owner {
		return Site{}
	}
	return Site{Cell: int(m >> lineBits % (1 << cellBits)), Line: int(m % (1 << lineBits))}
}

// Here returns the user's line that led to the call: the goroutine's mark if it
// has one, or else the nearest caller outside gpunb's own packages. Walking the
// stack takes a good part of a microsecond, so hot paths call it only while tracing.
func Here() Site {
	if s := Marked(); s.Line != 0 {
		return s
	}
	// Most callers are a few frames away, and each frame walked costs time.
	var pcs [24]uintptr
	for _, depth := range [...]int{6, len(pcs)} {
		for _, pc := range pcs[:runtime.Callers(2, pcs[:depth])] {
			if s := siteOf(pc); s.Line != 0 {
				return s
			}
		}
	}
	return Site{}
}

// sites maps each return address seen to its Site, which is zero inside gpunb.
// Turning an address into a line costs several times as much as finding it.
var sites sync.Map

func siteOf(pc uintptr) Site {
	if s, ok := sites.Load(pc); ok {
		return s.(Site)
	}
	var s Site
	if f, _ := runtime.CallersFrames([]uintptr{pc}).Next(); !isLibrary(f) {
		s = Site{File: f.File, Line: f.Line}
	}
	sites.Store(pc, s)
	return s
}

func isLibrary(f runtime.Frame) bool {
	const module = "github.com/gpunb/gpunb/"
	for _, prefix := range []string{module + "gpu.", module + "gpu/bench.", module + "gpu/check.", module + "gpu/internal/", module + "gpu/host.", module + "gpu/hook.", module + "kernels.", "runtime."} {
		if strings.HasPrefix(f.Function, prefix) {
			return !strings.HasSuffix(f.File, "_test.go")
		}
	}
	return false
}

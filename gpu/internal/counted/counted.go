// Package counted is what package gpu hands to package counters: a back end's counts,
// with the card and the source that they are to be read against.
package counted

import (
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// MaxLaunches is the most launches that one count covers.
const MaxLaunches = 256

// Run is one call of gpu.Counters.
type Run struct {
	Card      *profile.Profile
	Simulated bool
	Launches  []Launch
	// What ran and was not counted: replays of graphs, calls of cuBLAS, and launches after MaxLaunches.
	Replays, Products, Beyond int
}

// Launch is a launch's counts and its source.
type Launch struct {
	counts.Kernel
	Files []File // the text that was compiled, and then the local files that it includes
}

// Fill takes a back end's counts, and keeps what was known at the launch.
func (l *Launch) Fill(k counts.Kernel) {
	k.Name, k.Grid, k.Block, k.Registers, k.Shared, k.Local, k.BlocksPerSM = l.Name, l.Grid, l.Block, l.Registers, l.Shared, l.Local, l.BlocksPerSM
	l.Kernel = k
}

// File is source that starts on the given line of a cell or a file.
type File struct {
	Name string // such as "In[3]", or a path
	Line int
	Text string
	Go   bool // it has the Go functions that a kernel was translated from, and not CUDA C++
}

// FilesOf returns a source as files: its own, and one for each cell that it has borrowed from.
func FilesOf(name string, line int, text string) (files []File) {
	for _, p := range cxx.Parts(name, line, text) {
		files = append(files, File{Name: p.Name, Line: p.Line, Text: strings.Join(p.Lines, "\n")})
	}
	return files
}

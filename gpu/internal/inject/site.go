package inject

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
)

// A lineFinder is [debuginfo.File.Lines] for the file at a path.
type lineFinder func(path string, pc uint64) []debuginfo.Line

func fromDisk() lineFinder {
	files := map[string]*debuginfo.File{}
	return func(path string, pc uint64) []debuginfo.Line {
		if files[path] == nil {
			files[path] = debuginfo.Open(path)
		}
		return files[path].Lines(pc)
	}
}

var (
	// No line of these objects is the user's, and none beyond them is either.
	outermost = regexp.MustCompile(`^((lib)?python\d|libc[.-]|libtorch|libc10)`)
	// Files of the system, of the toolkit, and of nvcc's making.
	foreign = regexp.MustCompile(`/usr/(include|lib)/|/include/(c\+\+|crt|cccl|thrust|cub|cuda|nvtx3)/|/targets/[^/]+/include/|/cuda_runtime\w*\.h$|tmpxft_|\.cudafe1\.`)
)

// sites finds the lines of a process's stacks.
type sites struct {
	p     *process
	lines lineFinder
	known map[uint64]callsite.Site
}

func newSites(p *process, lines lineFinder) *sites {
	return &sites{p, lines, map[uint64]callsite.Site{}}
}

func (s *sites) of(stack uint64) callsite.Site {
	site, ok := s.known[stack]
	if !ok {
		site = s.find(s.p.stacks[stack])
		s.known[stack] = site
	}
	return site
}

// find returns the innermost line of the user's own. nvcc turns a launch into a call of a function with the
// kernel's name, which calls a stub with its mangled name, and gives both the line of the kernel's definition.
func (s *sites) find(st stack) callsite.Site {
	stub := ""
	for _, address := range st.returns {
		o := holder(st.objects, address)
		if o == nil {
			continue
		}
		if outermost.MatchString(filepath.Base(o.path)) {
			break
		}
		for _, at := range s.lines(o.path, address-o.base-1) {
			name, _, _ := strings.Cut(at.Function, "<")
			switch {
			case strings.Contains(name, "__device_stub_"):
				stub += name + " "
			case strings.Contains(stub, strconv.Itoa(len(name))+name) || strings.Contains(stub, "stub_"+name+" "):
				stub = ""
			case at.Line > 0 && !foreign.MatchString(filepath.Clean(at.File)):
				return callsite.At(at.File, at.Line)
			}
		}
	}
	return callsite.Site{}
}

func holder(objects []object, address uint64) *object {
	for i, o := range slices.Backward(objects) {
		if address-o.base-o.start < o.size {
			return &objects[i]
		}
	}
	return nil
}

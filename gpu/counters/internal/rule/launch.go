package rule

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/counts"
	"github.com/gpunb/gpunb/gpu/internal/occupancy"
	"github.com/gpunb/gpunb/gpu/internal/profile"
)

const (
	lanes = occupancy.WarpSize
	// SectorBytes is the size of the pieces in which global memory is read and written.
	SectorBytes = 32
)

// Place is a line of a source. Its Line is 0 if that is unknown.
type Place struct {
	File string
	Line int
}

// String returns such as "In[3]:7", or "".
func (p Place) String() string {
	if p.Line == 0 {
		return ""
	}
	return filepath.Base(p.File) + ":" + strconv.Itoa(p.Line)
}

// Launch is a launch's counts, joined to its source.
type Launch struct {
	*counts.Kernel
	Card *profile.Profile
	// Source has the lines that did any work. If the back end placed none, the kernel's
	// first line stands for them all.
	Source []Line
	Head   Line // the kernel's first line, with no counts

	overhead time.Duration // the time of an empty kernel
}

// countedExtra is how much longer a card's counters time a kernel than a trace does.
const countedExtra = 700 * time.Nanosecond

// Line is a line's counts and its code. Function is never nil, but may be empty.
type Line struct {
	Place
	counts.Tally
	Worst    *counts.Access
	Code     *code.File // nil for a line of a library
	Function *code.Function
}

// Sources remembers the files that have been read, since many launches share them.
type Sources map[counted.File]*code.File

// Join finds the code of a launch's lines.
func (s Sources) Join(run *counted.Run, from *counted.Launch) *Launch {
	l := &Launch{Kernel: &from.Kernel, Card: run.Card, Head: Line{Function: new(code.Function)}, overhead: run.Card.Delays.Kernel}
	if !run.Simulated {
		l.overhead += countedExtra
	}
	name := l.Name[:strings.IndexAny(l.Name+"<", "<[")]
	name = name[strings.LastIndex(name, ":")+1:]
	var files []*code.File
	for _, text := range from.Files {
		if s[text] == nil {
			read := code.Read
			if text.Go {
				read = code.ReadGo
			}
			s[text] = read(text.Name, text.Line, text.Text)
		}
		f := s[text]
		files = append(files, f)
		for _, fn := range f.Functions {
			ran := slices.ContainsFunc(l.Lines, func(c counts.Line) bool { return fn.From <= c.Line && c.Line <= fn.To })
			if fn.Kernel && fn.Name == name && (l.Head.Code == nil || ran) {
				l.Head = Line{Place: Place{f.Name, fn.From}, Code: f, Function: fn}
			}
		}
	}
	for _, c := range l.Lines {
		line := Line{Place: l.Head.Place, Tally: c.Tally, Worst: c.Worst, Function: new(code.Function)}
		if i := slices.IndexFunc(files, func(f *code.File) bool { return filepath.Base(f.Name) == filepath.Base(c.File) }); i >= 0 {
			line.Code, line.Place = files[i], Place{files[i].Name, c.Line}
			if head := l.Head.Function; line.Code == l.Head.Code && head.From <= c.Line && c.Line <= head.To {
				line.Function = head
			} else if fn := line.Code.FunctionAt(c.Line); fn != nil {
				line.Function = fn
			}
		}
		l.Source = append(l.Source, line)
	}
	if len(l.Source) == 0 {
		l.Source = []Line{{Place: l.Head.Place, Tally: l.Tally, Function: new(code.Function)}}
	}
	return l
}

// worded chooses the words for a kernel in CUDA C++ or for one in Go. Find replaces mere names.
func (l *Launch) worded(inC, inGo string) string { return l.Head.Function.Dialect.Either(inC, inGo) }

func (l *Line) tokens() code.Expr { return l.Function.On(l.Line) }

// Blocks returns the number of blocks.
func (l *Launch) Blocks() int { return l.Grid[0] * l.Grid[1] * l.Grid[2] }

// Threads returns the number of threads in a block.
func (l *Launch) Threads() int { return l.Block[0] * l.Block[1] * l.Block[2] }

func (l *Launch) warpsPerBlock() int { return (l.Threads() + lanes - 1) / lanes }

func (l *Launch) warps() float64 { return float64(l.Blocks()) * float64(l.warpsPerBlock()) }

// A launch is all overhead below so many warps, and so many instructions, sectors, wavefronts and turns.
const leastWarps, leastWork = 256, 4096

func (l *Launch) tiny() bool {
	return l.warps() < leastWarps && l.Instructions+l.sectors()+l.SharedLoad.Cost+l.SharedStore.Cost+l.Atomic.Cost+l.SharedAtomic.Cost < leastWork
}

func (l *Launch) sectors() int64 { return l.Load.Cost + l.Store.Cost }

// Active returns the mean number of threads that took part in an instruction.
func Active(t counts.Tally) float64 { return Per(t.ThreadInstructions, t.Instructions) }

// Per returns a/b, or 0 if there is no b.
func Per[N int64 | float64](a, b N) float64 {
	if b <= 0 {
		return 0
	}
	return float64(a) / float64(b)
}

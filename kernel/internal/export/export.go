// Package export turns a notebook into a Go module that runs the same experiment.
//
// Each cell becomes a function, and what it declares stands above that function. No
// cell is run. Packages steps and front read each one just as they do for the kernel, and
// each magic writes its own part, so what they refuse there is refused here, in the same
// words. The limits of the interpreter and of plugins don't apply to a compiled program.
package export

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/library"
	"github.com/gpunb/gpunb/kernel/internal/native"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/protocol"
)

// Module is an exported notebook.
type Module struct {
	Files map[string][]byte // by path, with slashes
	// Notes say what was left out, and where the program may differ from the notebook.
	Notes []string
}

// program is the notebook so far.
type program struct {
	scope  *front.Scope
	walker steps.Walker
	cuda   host.CUDACells
	step   int // counts the runs of Go

	symbols      []*symbol
	objects      map[types.Object]*symbol  // constants, types, functions and methods
	entities     map[*front.Entity]*symbol // variables, and functions as later cells see them
	latest       map[string]*symbol        // what each key meant last
	imports      map[[2]string]*symbol
	blankImports map[string]bool
	helpers      map[string]string // references to the support functions that are used
	support      map[string]string // their templates
	words        map[string]bool   // every identifier of the notebook
	predeclared  map[string]bool   // names that the notebook's own must give way to
	registered   map[string]bool   // HTTP patterns, and command-line flags with their dash

	cells   []*section
	current *section
	files   map[string][]byte
	folder  fs.FS             // the notebook's
	written map[string]string // by %%writefile
	notes   []string

	home, dir, lastDir string // the notebook's folder, and the working directory as far as %cd tells
}

// section is one code cell in the program. Its texts are templates.
type section struct {
	number       int
	prose        string // the Markdown above it
	function     string
	variables    []*symbol
	declarations []string
	statements   string
	mayFail      bool
}

func (s *section) declare(template string) { s.declarations = append(s.declarations, template) }

// typesOnly imports packages for checking. Unlike the kernel's compiler, it runs none of their code.
type typesOnly struct {
	native.Compiler
	dir *string
}

func (t typesOnly) Import(path string) (*types.Package, error) { return native.Types(*t.dir)(path) }

// Notebook exports nb, which is the file at path. Cells are numbered as a run from
// the top would count them. An error names the cell and line that do not compile.
func Notebook(nb *protocol.Notebook, path string) (*Module, error) {
	name := filepath.Base(path)
	loader := &library.Loader{}
	scope := front.NewScope(loader.Import, library.Paths())
	p := &program{
		scope: scope, walker: steps.Walker{Scope: scope},
		objects: map[types.Object]*symbol{}, entities: map[*front.Entity]*symbol{}, latest: map[string]*symbol{},
		imports: map[[2]string]*symbol{}, blankImports: map[string]bool{}, helpers: map[string]string{}, support: map[string]string{},
		words: map[string]bool{}, predeclared: map[string]bool{}, registered: map[string]bool{},
		files: map[string][]byte{}, folder: os.DirFS(filepath.Dir(path)), written: map[string]string{},
	}
	p.home, _ = filepath.Abs(filepath.Dir(path)) // without a working directory, no module is found
	p.dir, loader.Compiler = p.home, typesOnly{dir: &p.dir}
	var prose []string
	for _, c := range nb.Cells {
		switch {
		case c.Type == "markdown":
			prose = append(prose, c.Source)
		case c.Type == "code" && strings.TrimSpace(c.Source) != "" && !c.HasTag("skip-execution"):
			p.current = &section{number: len(p.cells) + 1, prose: strings.Join(prose, "\n\n"), mayFail: c.HasTag("raises-exception")}
			if err := p.addCell(c.Source); err != nil {
				return nil, err
			}
			prose = nil
		}
	}
	main, imports, err := p.write(name, strings.Join(prose, "\n\n"))
	if err != nil {
		return nil, err
	}
	p.files["main.go"] = main
	if err := p.addModuleFiles(name, imports); err != nil {
		return nil, err
	}
	return &Module{Files: p.files, Notes: p.notes}, nil
}

func (p *program) addCell(code string) (err error) {
	s := p.current
	if _, asked := steps.Question(code); asked {
		s.statements = p.LeaveOut(strings.TrimSpace(code), "as it works only in a notebook")
	} else {
		s.statements, err = p.Go(code, 1, func(values string) string { return p.helper("show") + "(" + values + ")" })
	}
	if err != nil && !s.mayFail {
		return fmt.Errorf("cell %d: %s", s.number, describe(err))
	} else if err != nil { // as in the notebook, the steps in front of that one have their effect
		p.Note("left out, as it does not compile: %s", describe(err))
	}
	s.function = p.Local(fmt.Sprint("cell", s.number))
	p.cells = append(p.cells, s)
	return nil
}

// describe returns the first of a cell's faults, with its line.
func describe(err error) string {
	line, message := 0, err.Error()
	if e, ok := errors.AsType[*steps.Error](err); ok {
		line = e.Line
	}
	if e, ok := errors.AsType[*front.Error](err); ok {
		line, message = cmp.Or(e.Line, line), e.Message
	}
	return fmt.Sprintf("line %d: %s", line, message)
}

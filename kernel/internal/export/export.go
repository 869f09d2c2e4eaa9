// Package export turns a notebook into a Go module that runs the same experiment.
//
// Each cell becomes a function, and what it declares stands above that function. No
// cell is run: they are type-checked in order, against what the earlier ones declared.
package export

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	symbols      []*symbol
	scope        map[string]*symbol   // by key
	history      map[string][]*symbol // the variables and functions that each key has meant
	imports      map[[2]string]*symbol
	blankImports map[string]bool
	dotImports   []string
	helpers      map[string]*symbol
	reporter     *symbol         // the function that runs magics, if one is needed
	words        map[string]bool // every identifier of the notebook
	predeclared  map[string]bool // names that the notebook's own must give way to
	step, depth  int

	cells   []*section
	current *section
	files   map[string][]byte
	folder  fs.FS             // the notebook's
	written map[string]string // by %%writefile
	notes   []string
}

// section is one code cell in the program. Its texts are templates.
type section struct {
	number       int
	prose        string // the Markdown above it
	function     *symbol
	variables    []*symbol
	declarations []string
	statements   string
	mayFail      bool
}

func (s *section) declare(template string) { s.declarations = append(s.declarations, template) }

func (p *program) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf("cell %d: ", p.current.number)+fmt.Sprintf(format, args...))
}

// Notebook exports nb, which is the file at path. Cells are numbered as a run from
// the top would count them. An error names the cell and line that do not compile.
func Notebook(nb *protocol.Notebook, path string) (*Module, error) {
	name := filepath.Base(path)
	p := &program{
		folder: os.DirFS(filepath.Dir(path)), written: map[string]string{},
		scope: map[string]*symbol{}, imports: map[[2]string]*symbol{}, blankImports: map[string]bool{}, helpers: map[string]*symbol{},
		history: map[string][]*symbol{}, words: map[string]bool{}, predeclared: map[string]bool{}, files: map[string][]byte{},
	}
	var prose []string
	number := 0
	for _, c := range nb.Cells {
		switch {
		case c.Type == "markdown":
			prose = append(prose, c.Source)
		case c.Type == "code" && strings.TrimSpace(c.Source) != "" && !c.HasTag("skip-execution"):
			number++
			p.current = &section{number: number, prose: strings.Join(prose, "\n\n"), mayFail: c.HasTag("raises-exception")}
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

func (p *program) addCell(code string) error {
	s, firstStep := p.current, p.step
	var before map[string]*symbol
	if s.mayFail {
		before = maps.Clone(p.scope)
	}
	var err error
	if strings.Contains(code, mark) {
		err = errors.New("it holds a NUL character")
	} else {
		s.statements, err = p.steps(code, 1, p.showResult)
	}
	switch {
	case err != nil && !s.mayFail:
		return fmt.Errorf("cell %d: %w", s.number, err)
	case err != nil: // as in the notebook, it changes nothing
		p.note("left out, as it does not compile: %v", err)
		for key, list := range p.history {
			p.history[key] = slices.DeleteFunc(list, func(s *symbol) bool { return s.step > firstStep })
		}
		p.scope, s.variables, s.declarations, s.statements = before, nil, nil, ""
	}
	s.function = p.newSymbol(kindOwn, fmt.Sprint("cell", s.number))
	p.cells = append(p.cells, s)
	return nil
}

// Package whole describes a whole CUDA C++ program, its files and nvcc's options, and runs its
// process. It serves both back ends: nvcc builds it for a card, and package cudart for the simulator.
package whole

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Limits on a program, far above real use.
const (
	maxFiles     = 256
	maxFileBytes = 16 << 20
)

// Language is what a file is written in.
type Language int

// The languages.
const (
	CUDA Language = iota + 1
	CPlusPlus
	C
)

// LanguageOf goes by a file's extension, and returns 0 for one that is no source.
func LanguageOf(name string) Language {
	return map[string]Language{".cu": CUDA, ".cpp": CPlusPlus, ".cc": CPlusPlus, ".cxx": CPlusPlus, ".c": C}[strings.ToLower(filepath.Ext(name))]
}

// File is one translation unit.
type File struct {
	Name     string
	Line     int // that a cell's Text starts on; 0 for a file on disk, at the path Name
	Text     string
	Language Language
}

// Source is a program, and how to build it.
type Source struct {
	Files   []File   // a cell comes first
	Options []string // for nvcc
	Simulated
}

var usesOpenMP = regexp.MustCompile(`(?m)^\s*#\s*(pragma\s+omp\b|include\s*[<"]omp\.h)`)

// New takes nvcc's arguments, which are options and files, and perhaps a cell that goes before those.
func New(cell *File, args []string) (*Source, error) {
	s := &Source{}
	if cell != nil {
		s.Files = append(s.Files, *cell)
	}
	names, allCUDA, err := s.parse(args)
	if err != nil {
		return nil, err
	}
	if len(names) > maxFiles {
		return nil, fmt.Errorf("the program has %d files; the limit is %d", len(names), maxFiles)
	}
	for _, name := range names {
		f := File{Name: name, Language: LanguageOf(name)}
		if allCUDA {
			f.Language = CUDA
		}
		if f.Text, err = read(name); err != nil {
			return nil, err
		}
		s.Files = append(s.Files, f)
	}
	if len(s.Files) == 0 {
		return nil, errors.New("no source is named; give a .cu file")
	}
	if !s.OpenMP && slices.ContainsFunc(s.Files, func(f File) bool { return usesOpenMP.MatchString(f.Text) }) {
		_, _, err = s.parse([]string{"-Xcompiler", "-fopenmp"})
	}
	return s, err
}

func read(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("%s has %s; the limit is %s", name, units.Bytes(info.Size()), units.Bytes(maxFileBytes))
	case strings.ContainsAny(name, "\"\n\r"):
		return "", fmt.Errorf("a compiler cannot take the name %q; rename the file", name)
	}
	data, err := os.ReadFile(name)
	if bytes.IndexByte(data, 0) >= 0 {
		return "", fmt.Errorf("%s holds NUL bytes, as UTF-16 does; save it as UTF-8", name)
	}
	return string(data), err
}

//go:embed terminal.cc.txt
var likeTerminal string

// ForNVCC returns what nvcc is to be given. It writes the files that aren't on disk into a folder.
func (s *Source) ForNVCC(dir string) (files, options []string, err error) {
	// The simulator takes all that these allow.
	options = append([]string{"-I.", "--extended-lambda", "--expt-relaxed-constexpr"}, s.Options...)
	write := func(name, text string) {
		files = append(files, filepath.Join(dir, name))
		err = errors.Join(err, os.WriteFile(files[len(files)-1], []byte(text), 0o600))
	}
	for _, f := range s.Files {
		if f.Line == 0 {
			files = append(files, f.Name)
		} else {
			write("cell.cu", signature.LineDirective(f.Name, f.Line)+f.Text+"\n")
		}
	}
	write("gpunb-terminal.cc", likeTerminal)
	return files, options, err
}

// Name returns what the program is called, as its first argument.
func (s *Source) Name() string {
	if f := s.Files[0]; f.Line == 0 {
		return "./" + strings.TrimSuffix(filepath.Base(f.Name), filepath.Ext(f.Name))
	}
	return "./program"
}

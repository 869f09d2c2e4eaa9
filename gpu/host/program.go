package host

import (
	"errors"
	"os"
	"slices"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// RunCell builds and runs the whole CUDA C++ program in a cell, whose text starts at a line of the named
// file. Args are as for RunFiles. The program asks os.Stdin for a line only when it wants one.
func RunCell(name string, line int, text string, args ...string) error {
	return runProgram(&whole.File{Name: name, Line: line, Text: text, Language: whole.CUDA}, args)
}

// RunFiles builds a whole program for the current device, and runs it as part of any trace or count that is
// running. Args are nvcc's options and source files, and after a "--" the program's own arguments.
// If the program fails by itself, the error has a method ExitCode.
func RunFiles(args ...string) error { return runProgram(nil, args) }

func runProgram(cell *whole.File, args []string) (err error) {
	call := whole.Call{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Ask: cell != nil}
	if i := slices.Index(args, "--"); i >= 0 {
		args, call.Args = args[:i], args[i+1:]
	}
	src, err := whole.New(cell, args)
	if err != nil {
		return err
	}
	failure := gpu.Try(func() { err = internals.RunProgram(src, call) })
	return errors.Join(failure, err)
}

// IsSource reports whether a file's name ends as that of CUDA, C++ or C source does.
func IsSource(name string) bool { return whole.LanguageOf(name) != 0 }

// Sources returns the source files among a program's arguments.
func Sources(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		args = args[:i]
	}
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !IsSource(arg) })
}

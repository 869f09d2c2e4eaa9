package magics

import (
	"strconv"
	"strings"
)

// Program is the Go program that `gpunb export` makes of a notebook. Its methods return
// pieces of Go in which names are still open; a magic may join them with other Go, and no more.
type Program interface {
	// Code returns Go that the magic has written, and that holds nothing of the notebook's.
	// In it a word in ‹› is a package, such as ‹os›, or one of the functions that export
	// supplies, such as ‹must› and ‹show›.
	Code(text string) string
	// Go returns the statements for code that starts on the given line of the current
	// cell, and may hold magics. What it declares lasts. If its last expression has values
	// to show, result makes the statement that takes them, unless result is nil.
	Go(code string, line int, result func(values string) string) (string, error)
	// Native is Go for the declarations of a %%native cell, which requires some modules.
	Native(modules []string, code string, line int) (string, error)
	// Check reports whether Go would compile, and adds nothing to the program.
	Check(code string, line int) error
	// Define declares a variable of the notebook's, of the same type as like, and returns it.
	Define(name string, like any) (string, error)
	// Local returns an identifier, much like name, that means nothing else.
	Local(name string) string
	// Embed adds a file to the module, and returns a string variable that holds its text.
	Embed(name, file, text string) string
	// Writes records that the program will have written a file by this point.
	Writes(file, text string, appending bool)
	// Header returns a header that the program has written, or one beside the notebook,
	// which it copies into the module.
	Header(file string) (text string, found bool)
	// Reset forgets every declaration and variable.
	Reset()
	// Note tells the user where the program may differ from the notebook.
	Note(format string, args ...any)
	// LeaveOut notes that a line is left out, and why, and returns a comment for its place.
	LeaveOut(what, why string) string
}

// Export returns the statements that do in a program what a magic or a shell command does in a notebook.
func (s Step) Export(p Program) (statements string, err error) {
	cmd, err := s.Magic.parse(s.Call)
	if err == nil && cmd.export != nil {
		statements, err = cmd.export(p)
	}
	if err == nil && statements == "" {
		statements = p.LeaveOut(strings.TrimSpace("%"+s.Magic.Name+" "+s.Args), "as it works only in a notebook")
	}
	return statements, err
}

// calling returns the export of a magic that is one call. The function is in the form
// that Code takes, and its arguments are strings.
func calling(function string, args ...string) func(Program) (string, error) {
	return func(p Program) (string, error) { return p.Code(function) + "(" + literals(args...) + ")\n", nil }
}

// rerunning returns the export of a line magic that has no counterpart in the API. The
// program evaluates code, and runs the magic itself, whose Host gives it those values.
func rerunning(name string, c Call, code string) func(Program) (string, error) {
	return func(p Program) (string, error) {
		return p.Go(code, c.Line, func(values string) string {
			return p.Code("‹magic›(") + literals(name, c.Args) + ", " + values + ")"
		})
	}
}

// literals returns a list of Go strings, each raw if that reads better.
func literals(texts ...string) string {
	list := make([]string, len(texts))
	for i, s := range texts {
		list[i] = strconv.Quote(s)
		if strings.ContainsAny(s, "\n\"\\") && strconv.CanBackquote(strings.ReplaceAll(s, "\n", "")) {
			list[i] = "`" + s + "`"
		}
	}
	return strings.Join(list, ", ")
}

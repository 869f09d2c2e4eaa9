package magics

import (
	"os"
	"path/filepath"
	"strings"
)

// A pathArgument is a path as people type one: perhaps quoted, perhaps from ~.
type pathArgument string

// read returns the path without its quotes, and whether it is relative to the home directory.
func (arg pathArgument) read() (path string, fromHome bool) {
	if path = Unquoted(string(arg)); path == string(arg) {
		path = strings.ReplaceAll(path, `\ `, " ")
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		return strings.TrimLeft(path[1:], "/"), true
	}
	return path, false
}

func (arg pathArgument) resolve() (string, error) {
	path, fromHome := arg.read()
	if !fromHome {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path), err
}

// export returns an expression that resolves the path when the program runs.
func (arg pathArgument) export(p Program) string {
	path, fromHome := arg.read()
	if fromHome {
		return p.Code("‹fromHome›(") + literals(path) + ")"
	}
	return literals(path)
}

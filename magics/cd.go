package magics

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func cdMagic() Magic {
	return Magic{
		Name:    "cd",
		Usage:   "%cd [DIR | -]",
		Summary: "change the working directory",
		Doc:     "With no argument, goes to the home directory; - goes back to the last one.\nThe directory outlasts a crash.",
		Line:    changeDirectory,
	}
}

func changeDirectory(_ Host, c Call) error {
	dir := c.Args
	switch dir {
	case "":
		dir = "~"
	case "-":
		if dir = os.Getenv("OLDPWD"); dir == "" {
			return usagef("%%cd -: there is no earlier directory")
		}
	}
	dir, err := pathArgument(dir)
	if err != nil {
		return usagef("%%cd: %v", err)
	}
	from, _ := os.Getwd() // it may have been removed
	if err := os.Chdir(dir); err != nil {
		return usagef("%%cd %s: %v", dir, errors.Unwrap(err))
	}
	if dir, err = os.Getwd(); err != nil {
		return usagef("%%cd: %v", err)
	}
	fmt.Println(dir)
	return errors.Join(os.Setenv("OLDPWD", from), os.Setenv("PWD", dir))
}

// pathArgument reads a path as people type one: perhaps quoted, perhaps from ~.
func pathArgument(arg string) (string, error) {
	path := Unquoted(arg)
	if path == arg {
		path = strings.ReplaceAll(path, `\ `, " ")
	}
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}

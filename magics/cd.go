package magics

import (
	"cmp"
	"errors"
	"fmt"
	"os"
)

func cdMagic() Magic {
	return Magic{
		Name:    "cd",
		Usage:   "%cd [DIR | -]",
		Summary: "change the working directory",
		Doc:     "With no argument, goes to the home directory; - goes back to the last one.\nThe directory outlasts a crash.",
	}.asLine(parseCD)
}

func parseCD(c Call) (command, error) {
	to := pathArgument(cmp.Or(c.Args, "~"))
	return command{
		run: func(Host) error { return changeDirectory(to) },
		export: func(p Program) (string, error) {
			if follower, ok := p.(interface{ Chdir(string) }); ok { // it looks for the notebook's module from there
				if dir, err := to.resolve(); err == nil {
					follower.Chdir(dir)
				}
			}
			if to == "-" {
				return p.Code("‹cd›(‹os›.Getenv(`OLDPWD`))\n"), nil
			}
			return p.Code("‹cd›(") + to.export(p) + ")\n", nil
		},
	}, nil
}

func changeDirectory(to pathArgument) error {
	if to == "-" {
		if to = pathArgument(os.Getenv("OLDPWD")); to == "" {
			return usagef("%%cd -: there is no earlier directory")
		}
	}
	dir, err := to.resolve()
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

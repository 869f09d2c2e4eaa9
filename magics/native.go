package magics

import "strings"

func nativeMagic() Magic {
	return Magic{
		Name:    "native",
		Usage:   "%%native [MODULE@VERSION ...]",
		Summary: "compile the cell's functions and types with the Go toolchain",
		Doc: `The cell holds declarations, which later cells use as any others: slices and
buffers are shared, not copied, and loops run at the speed of compiled Go. It may
use what earlier cells declared, and import gpu and third-party modules. Those are
taken at their latest versions unless the arguments, or the go.mod that the
notebook lies under, name others.

It needs the Go release that built gpunb, and a C compiler, on the PATH. Builds
are cached by content.`,
		Restore: true,
		GoBody:  true,
	}.asCell(parseNative)
}

func parseNative(c Call) (command, error) {
	modules := strings.Fields(c.Args)
	for _, arg := range modules {
		if path, version, _ := strings.Cut(arg, "@"); path == "" || version == "" {
			return command{}, usagef("%q is not a module and a version, such as gonum.org/v1/gonum@v0.17.0; Go code starts on the line below %s", arg, "%%native")
		}
	}
	code, line := c.Body, c.Line+1
	if len(modules) > 0 { // The directive takes the magic's own line, so the others keep their numbers.
		code, line = "//gpunb:require "+c.Args+"\n"+strings.TrimPrefix(c.Body, "\uFEFF"), c.Line
	}
	return command{
		run:    func(h Host) error { return h.Native(code, line) },
		export: func(p Program) (string, error) { return p.Native(modules, c.Body, c.Line+1) },
	}, nil
}

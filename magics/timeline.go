package magics

import (
	"go/token"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernel/display"
)

func timelineMagic() Magic {
	return Magic{
		Name:    "timeline",
		Usage:   "%%timeline [-engines] [VARIABLE]",
		Summary: "trace the cell, draw what ran when, and say what to change",
		Doc: "The cell is compiled before the trace starts, and the trace ends when the device is idle.\n" +
			"VARIABLE keeps the *trace.Trace, as for trace.Compare(\"before\", a, \"after\", b).\n" +
			"-engines starts with a lane for each engine, not for each stream.\n\n" +
			"Point at a span for its details. Ctrl+wheel or Shift+drag zooms, a drag pans, and a double-click shows all.",
		Cell:   runTimeline,
		GoBody: true,
	}
}

func runTimeline(h Host, c Call) error {
	variable, engines := "", false
	args, _, _ := strings.Cut(c.Args, "//")
	for _, arg := range strings.Fields(args) {
		switch {
		case strings.EqualFold(arg, "-engines"), strings.EqualFold(arg, "--engines"):
			engines = true
		case variable == "" && token.IsIdentifier(arg):
			variable = arg
		default:
			return usagef("%q is not expected here; %%%%timeline takes -engines and one variable's name, and the code goes below", arg)
		}
	}
	if strings.TrimSpace(c.Body) == "" {
		return usagef("there is no code to trace; write it on the lines below %%%%timeline")
	}
	run, err := h.Prepare(c.Body, c.Line+1)
	if err != nil {
		return err
	}
	var values []any
	t := gpu.Trace(func() { values, err = run() })
	if err != nil {
		return err
	}
	if variable != "" {
		if err := h.Define(variable, t); err != nil {
			return err
		}
	}
	if len(values) > 0 {
		display.Show(values...)
	}
	view := t.Timeline()
	if engines {
		view = view.ByEngine()
	}
	h.Result([]any{view})
	return nil
}

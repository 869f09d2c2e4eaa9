package magics

import (
	"go/token"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/trace"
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
		GoBody: true,
	}.asCell(parseTimeline)
}

type timelineArguments struct {
	Call
	variable string
	engines  bool
}

func parseTimeline(c Call) (command, error) {
	a := timelineArguments{Call: c}
	args, _, _ := strings.Cut(c.Args, "//")
	for _, arg := range strings.Fields(args) {
		switch {
		case strings.EqualFold(arg, "-engines"), strings.EqualFold(arg, "--engines"):
			a.engines = true
		case a.variable == "" && token.IsIdentifier(arg):
			a.variable = arg
		default:
			return command{}, usagef("%q is not expected here; %%%%timeline takes -engines and one variable's name, and the code goes below", arg)
		}
	}
	if strings.TrimSpace(c.Body) == "" {
		return command{}, usagef("there is no code to trace; write it on the lines below %%%%timeline")
	}
	return command{run: a.run, export: a.export}, nil
}

func (a timelineArguments) export(p Program) (string, error) {
	f, show, err := measured(p, a.Body, a.Line+1, "‹display›.Show")
	if err != nil {
		return "", err
	}
	variable, assign, view := p.Local("traced"), " := ", ".Timeline()"
	if a.variable != "" {
		variable, err = p.Define(a.variable, (*trace.Trace)(nil))
		assign = " = "
	}
	if a.engines {
		view += ".ByEngine()"
	}
	return variable + assign + p.Code("‹gpu›.Trace(") + f + ")\n" + show + p.Code("‹show›(") + variable + view + ")\n", err
}

func (a timelineArguments) run(h Host) error {
	run, err := h.Prepare(a.Body, a.Line+1)
	if err != nil {
		return err
	}
	var values []any
	t := gpu.Trace(func() { values, err = run() })
	if err != nil {
		return err
	}
	if a.variable != "" {
		if err := h.Define(a.variable, t); err != nil {
			return err
		}
	}
	if len(values) > 0 {
		display.Show(values...)
	}
	view := t.Timeline()
	if a.engines {
		view = view.ByEngine()
	}
	h.Result([]any{view})
	return nil
}

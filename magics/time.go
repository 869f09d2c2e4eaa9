package magics

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/gpu/text/units"
)

func timeMagic() Magic {
	return Magic{
		Name:    "time",
		Usage:   "%time CODE, or %%time above code",
		Summary: "run code once, wait for the device, and say how long it took",
		Doc: "The code is compiled, and earlier GPU work has ended, before the clock starts. On the simulator\n" +
			"the time is the modelled one. Code that makes no GPU call is timed by the wall clock.\n" +
			"One run is noisy; %timeit gives a figure to trust.",
		GoBody: true,
	}.asLine(parseTime).asCell(parseTime)
}

// goCode returns the Go that a timing magic was given, and the line on which it
// starts. onLine is the part of it that stands on the magic's own line.
func goCode(c Call, onLine, example string) (code string, line int, err error) {
	hasBody := strings.TrimSpace(c.Body) != ""
	switch {
	case strings.HasPrefix(onLine, "//") && hasBody, onLine == "" && hasBody:
		return c.Body, c.Line + 1, nil
	case hasBody:
		return "", 0, usagef("%q is not expected here; in the %%%% form the code goes on the lines below", onLine)
	case onLine == "":
		return "", 0, usagef("there is no code to time; write it as in %s, or below the %%%% form", example)
	}
	return onLine, c.Line, nil
}

// measured returns a function literal that runs code. If the code has values to show,
// it keeps them, and show is the statement that passes them to a function afterwards.
func measured(p Program, code string, line int, function string) (literal, show string, err error) {
	body, err := p.Go(code, line, func(values string) string {
		show = p.Code(function + "(‹kept›...)\n")
		return p.Code("‹keep›(") + values + ")"
	})
	return "func() {\n" + body + "}", show, err
}

func parseTime(c Call) (command, error) {
	code, line, err := goCode(c, c.Args, "%time gpu.Copy(dev, host)")
	return command{
		run: func(h Host) error { return runTime(h, code, line) },
		export: func(p Program) (string, error) {
			f, show, err := measured(p, code, line, "‹show›")
			if err != nil {
				return "", err
			}
			return p.Code("‹timed›(") + f + ")\n" + show, nil
		},
	}, err
}

func runTime(h Host, code string, line int) error {
	run, err := h.Prepare(code, line)
	if err != nil {
		return err
	}
	var values []any
	var issued time.Duration
	var opened *gpu.Device
	var start time.Time
	var called bool // a simulated device, which need not be the current one
	timed := func() {
		since, calls := host.Stopwatch(), host.SimulatedCalls()
		start = time.Now()
		if values, err = run(); gpu.Opened() == opened {
			issued = since()
		}
		called = host.SimulatedCalls() != calls
	}
	var elapsed time.Duration
	switches := background.Switches.Load()
	if opened = gpu.Opened(); opened != nil {
		elapsed = gpu.Time(timed)
	} else {
		start = time.Now()
		values, err = run()
	}
	if err != nil {
		return err
	}
	if called && issued == 0 {
		issued = elapsed
	}
	d := gpu.Opened()
	switch {
	case d == nil, d == opened && d.Simulated() && issued == 0:
		fmt.Println(units.Duration(time.Since(start)))
	case d != opened && d.Simulated():
		issued = gpu.Now()
		d.Sync()
		fmt.Printf("%s (simulated) since the device was opened; the code returned after %s\n", units.Duration(gpu.Now()), units.Duration(issued))
	case d != opened:
		d.Sync()
		fmt.Printf("%s, with the opening of the device; run it again to leave that out\n", units.Duration(time.Since(start)))
	default:
		fmt.Println(timeReport(elapsed, issued, time.Since(start), d.Simulated()))
	}
	if background.Switches.Load() != switches {
		fmt.Println("A hot loop was compiled on the way, and ran interpreted until then.")
	}
	h.Result(values)
	return nil
}

func timeReport(elapsed, issued, wall time.Duration, simulated bool) string {
	s := units.Duration(elapsed)
	if simulated {
		s += " (simulated)"
	}
	if issued < elapsed*9/10 {
		s += " until the device was idle; the code returned after " + units.Duration(issued)
	}
	if simulated && wall > 100*time.Millisecond {
		s += "; the wall clock ran for " + units.Duration(wall)
	}
	return s
}

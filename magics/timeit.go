package magics

import (
	"cmp"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/bench"
	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/text/units"
)

func timeitMagic() Magic {
	return Magic{
		Name:    "timeit",
		Usage:   "%timeit [-n SAMPLES] [-t TIME] [-bytes SIZE] [-flops COUNT] [-baseline RESULT] [-warm] [-end-to-end] [-name NAME] [-o VARIABLE] CODE, or %%timeit above code",
		Summary: "run code many times, and give its median time with an interval",
		Doc: "Queued GPU work is timed on the device, behind a gate and with a flushed L2 cache. Code that waits\n" +
			"for the device is timed end to end, and plain Go by the wall clock. The code must be safe to repeat.\n\n" +
			"  -n 50          take exactly this many samples\n" +
			"  -t 5s          sample for at most about this long; the default is 1s\n" +
			"  -bytes 64MiB   the bytes that the code moves, for GB/s; copies are counted without it\n" +
			"  -flops 2e9     the floating-point operations that it does, for FLOP/s; blas.MatMul's are counted without it\n" +
			"  -baseline r    also give its share of the speed of an earlier result, kept with -o r\n" +
			"  -warm          don't flush the L2 cache\n" +
			"  -end-to-end    time by the host's clock, issuing included\n" +
			"  -name NAME     the name by which `gpunb compare` matches the result; the default is the code\n" +
			"  -o r           keep the *bench.Result in a variable",
		GoBody: true,
	}.asLine(parseTimeit).asCell(parseTimeit)
}

type timeitArguments struct {
	options        []bench.Option
	spelled        string // the same options as Go, each after a comma
	name, variable string
	baseline       string // a variable
	code           string // what follows the options
	line           int    // where the code starts
}

func parseTimeit(c Call) (command, error) {
	args, err := readTimeitOptions(c.Args)
	if err != nil {
		return command{}, err
	}
	args.code, args.line, err = goCode(c, args.code, "%timeit s.CopyAsync(dev, host)")
	args.name = cmp.Or(args.name, NameOfCode(args.code))
	return command{run: args.run, export: args.export}, err
}

func (a *timeitArguments) export(p Program) (string, error) {
	body, err := p.Go(a.code, a.line, nil)
	if err != nil {
		return "", err
	}
	run := p.Code("‹bench›.Run(") + literals(a.name) + ", func() {\n" + body + "}" + p.Code(a.spelled)
	if a.baseline != "" {
		baseline, err := p.Go(a.baseline, a.line, func(value string) string { return "return " + value })
		if err != nil {
			return "", err
		}
		run += p.Code(", ‹bench›.Baseline(func() *‹bench›.Result {\n") + baseline + "}())"
	}
	run += ")"
	if a.variable == "" {
		return p.Code("‹show›(") + run + ")\n", nil
	}
	variable, err := p.Define(a.variable, (*bench.Result)(nil))
	return variable + " = " + run + "\n" + p.Code("‹show›(") + variable + ")\n", err
}

func (a *timeitArguments) run(h Host) (err error) {
	run, err := h.Prepare(a.code, a.line)
	if err != nil {
		return err
	}
	options := a.options
	if a.baseline != "" {
		values, err := evaluate(h, a.baseline, a.line)
		if err != nil {
			return err
		}
		var baseline *bench.Result
		if len(values) == 1 {
			baseline, _ = values[0].(*bench.Result)
		}
		if baseline == nil {
			return usagef("-baseline takes a *bench.Result, and %s is none; make one with %%timeit -o %[1]s CODE", a.baseline)
		}
		options = append(slices.Clip(options), bench.Baseline(baseline))
	}
	type failure struct{ error }
	defer func() {
		p := recover()
		if f, ok := p.(failure); ok {
			err = f.error
		} else if p != nil {
			panic(p)
		}
	}()
	requests := background.Requests.Load()
	r := bench.Run(a.name, func() {
		if _, err := run(); err != nil {
			panic(failure{err})
		}
	}, options...)
	if background.Requests.Load() != requests {
		fmt.Println("A hot loop ran interpreted, since nothing is compiled during a measurement. Run this again in a moment for its compiled speed.")
	}
	if a.variable != "" {
		if err := h.Define(a.variable, r); err != nil {
			return err
		}
	}
	h.Result([]any{r})
	return nil
}

// NameOfCode returns the name that %timeit gives a result: the start of the code, on
// one line and without comment lines.
func NameOfCode(code string) string {
	const longest = 60
	var words []string
	for line := range strings.Lines(code) {
		if !strings.HasPrefix(strings.TrimSpace(line), "//") {
			words = append(words, strings.Fields(line)...)
		}
	}
	name := []rune(strings.Join(words, " "))
	if len(name) > longest {
		name = append(name[:longest-1], '…')
	}
	return string(name)
}

var (
	timeitOption = regexp.MustCompile(`^--?([a-zA-Z][a-zA-Z-]*)(?:=|\s+|$)`)
	optionValue  = regexp.MustCompile(`^(?:"([^"]*)"|(\S+))\s*`)
)

func readTimeitOptions(text string) (args timeitArguments, err error) {
	for args.code = strings.TrimSpace(text); ; {
		m := timeitOption.FindStringSubmatch(args.code)
		if m == nil {
			return args, nil
		}
		option := strings.ToLower(m[1])
		args.code = strings.TrimSpace(args.code[len(m[0]):])
		switch option {
		case "warm":
			args.add(bench.WarmCache(), "WarmCache()")
		case "end-to-end":
			args.add(bench.EndToEnd(), "EndToEnd()")
		case "n", "t", "bytes", "flops", "baseline", "name", "o":
			if m = optionValue.FindStringSubmatch(args.code); m == nil {
				return args, usagef("-%s needs a value; %%help timeit shows it", option)
			}
			args.code = args.code[len(m[0]):]
			if err := args.set(option, m[1]+m[2]); err != nil {
				return args, err
			}
		default:
			return args, usagef("%%timeit has no option -%s; it has -n, -t, -bytes, -flops, -baseline, -warm, -end-to-end, -name and -o", m[1])
		}
	}
}

// add takes an option, and the call of package bench that spells it.
func (a *timeitArguments) add(option bench.Option, format string, args ...any) {
	a.options = append(a.options, option)
	a.spelled += ", ‹bench›." + fmt.Sprintf(format, args...)
}

func (a *timeitArguments) set(option, value string) error {
	switch option {
	case "n":
		n, err := strconv.Atoi(value)
		if err != nil || n < 1 || n > 1_000_000 {
			return usagef("-n takes a number of samples from 1 to 1000000, not %q", value)
		}
		a.add(bench.Samples(n), "Samples(%d)", n)
	case "t":
		d, err := time.ParseDuration(strings.ToLower(value))
		if err != nil || d < time.Millisecond {
			return usagef("-t takes a time of at least 1ms, such as 5s, not %q", value)
		}
		a.add(bench.Budget(d), "Budget(%d * ‹time›.Microsecond)", d.Microseconds())
	case "bytes":
		n, ok := units.ParseBytes(value, units.Decimal)
		if !ok {
			return usagef("-bytes takes a size such as 4096, 64MiB or 1.5GB, not %q", value)
		}
		a.add(bench.Bytes(int(n)), "Bytes(%d)", n)
	case "flops":
		n, err := strconv.ParseFloat(value, 64)
		if err != nil || !(n >= 0 && n < 1<<62) {
			return usagef("-flops takes a number such as 2000000 or 2e9, not %q; for an expression, call bench.Run with bench.FLOPs", value)
		}
		a.add(bench.FLOPs(int(n)), "FLOPs(%d)", int(n))
	case "baseline":
		if a.baseline = value; !token.IsIdentifier(value) {
			return usagef("-baseline takes the name of a variable, not %q", value)
		}
	case "name":
		a.name = value
	case "o":
		if a.variable = value; !token.IsIdentifier(value) {
			return usagef("-o takes the name of a variable, not %q", value)
		}
	}
	return nil
}

package magics

import (
	"fmt"
	"go/scanner"
	"go/token"
	"reflect"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/plot"
	"github.com/gpunb/gpunb/kernel/display"
)

const occupancyUsage = "%occupancy KERNEL [THREADS [SHARED_BYTES] | SHAPE]"

func occupancyMagic() Magic {
	return Magic{
		Name:    "occupancy",
		Usage:   occupancyUsage,
		Summary: "show what limits a kernel's occupancy, and its curve against block size",
		Doc: "The arguments are Go expressions, separated by spaces or commas:\n\n" +
			"    %occupancy scale\n" +
			"    %occupancy sum.Of(\"float\") 128 16<<10\n" +
			"    %occupancy scale gpu.Cover(n, 96)\n\n" +
			"Without THREADS, blocks have 256. On the simulator the registers are an estimate.",
		GoBody: true,
	}.asLine(parseOccupancy)
}

func parseOccupancy(c Call) (command, error) {
	words := goExpressions(c.Args)
	if len(words) == 0 || len(words) > 3 {
		return command{}, usagef("usage: %s", occupancyUsage)
	}
	code := "[]any{" + strings.Join(words, ", ") + "}"
	return command{run: func(h Host) error { return showOccupancy(h, words, code, c.Line) }, export: rerunning("occupancy", c, code)}, nil
}

func showOccupancy(h Host, words []string, code string, line int) error {
	values, err := evaluate(h, code, line)
	if err != nil {
		return err
	}
	var args []any
	if len(values) == 1 {
		args, _ = values[0].([]any)
	}
	if len(args) != len(words) {
		return usagef("usage: %s", occupancyUsage)
	}
	k, _ := args[0].(*gpu.Kernel)
	if k == nil {
		return usagef("%s is not a kernel; name one from a %%%%kernel or %%%%cuda cell", words[0])
	}
	var sizes []int
	for i, arg := range args[1:] {
		shape, isShape := arg.(gpu.Shape)
		switch v := reflect.ValueOf(arg); {
		case isShape && len(args) == 2:
			sizes = []int{shape.Block[0] * shape.Block[1] * shape.Block[2], shape.SharedBytes}
		case v.CanInt():
			sizes = append(sizes, int(v.Int()))
		case v.CanUint():
			sizes = append(sizes, int(v.Uint()))
		default:
			return usagef("%s is not a whole number; usage: %s", words[i+1], occupancyUsage)
		}
	}
	return gpu.Try(func() {
		sizes = append(sizes, []int{min(256, k.Attributes().MaxThreads), 0}[len(sizes):]...)
		report, chart := describeOccupancy(k, sizes[0], sizes[1])
		fmt.Print(report)
		display.Show(chart)
	})
}

// goExpressions splits a line at commas, and at spaces between two operands, outside brackets.
func goExpressions(line string) []string {
	file := token.NewFileSet().AddFile("", -1, len(line))
	var s scanner.Scanner
	s.Init(file, []byte(line), nil, scanner.ScanComments)
	var words []string
	start, depth, afterOperand := 0, 0, false
	cut := func(end, next int) {
		if word := strings.TrimSpace(line[start:end]); word != "" {
			words = append(words, word)
		}
		start = next
	}
	for {
		pos, tok, _ := s.Scan()
		at := file.Offset(pos)
		switch {
		case tok == token.EOF || tok == token.COMMENT:
			cut(at, at)
			return words
		case tok == token.LPAREN || tok == token.LBRACK || tok == token.LBRACE:
			depth++
		case tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE:
			depth--
		case depth == 0 && tok == token.COMMA:
			cut(at, at+1)
		case depth == 0 && tok.IsLiteral() && afterOperand && line[at-1] <= ' ':
			cut(at, at)
		}
		afterOperand = tok.IsLiteral() || tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE
	}
}

func describeOccupancy(k *gpu.Kernel, threads, shared int) (string, *plot.Chart) {
	device, a, o := gpu.Current(), k.Attributes(), k.Occupancy(threads, shared)
	p := device.Properties()
	var b strings.Builder
	fmt.Fprintf(&b, "%s on %v, in blocks of %d threads\n", k.Name(), device, threads)
	if o.Blocks == 0 {
		fmt.Fprintf(&b, "Cannot be launched: its %s allow blocks of at most %d threads.\n\n", o.Limiter, a.MaxThreads)
	} else {
		fmt.Fprintf(&b, "Occupancy %v\n\n", o)
	}

	row := func(resource, needs string, has, blocks int) {
		allows := fmt.Sprint(blocks)
		if blocks < 0 {
			allows = "any"
		}
		if blocks == o.Blocks {
			allows += "  ← limit"
		}
		fmt.Fprintf(&b, "%-14s %-34s %-21d %s\n", resource, needs, has, allows)
	}
	registers := fmt.Sprintf("%d a thread", a.Registers)
	if device.Simulated() {
		registers += " (estimated)"
	}
	fmt.Fprintf(&b, "%-14s %-34s %-21s %s\n", "", "a block needs", "a multiprocessor has", "blocks that fit")
	row("threads", fmt.Sprint(threads), p.MaxThreadsPerMultiprocessor, o.ByThreads)
	row("block slots", "1", p.MaxBlocksPerMultiprocessor, o.BySlots)
	row("registers", registers, p.RegistersPerMultiprocessor, o.ByRegisters)
	row("shared memory", fmt.Sprintf("%d B static + %d B dynamic", a.StaticShared, shared), p.SharedPerMultiprocessor, o.ByShared)
	b.WriteString("\n")

	var sizes []int
	var percent []float64
	best, bestSize := gpu.Occupancy{}, 0
	for size := min(p.WarpSize, a.MaxThreads); size <= a.MaxThreads; size += p.WarpSize {
		at := k.Occupancy(size, shared)
		sizes, percent = append(sizes, size), append(percent, at.Fraction())
		if at.Warps > best.Warps {
			best, bestSize = at, size
		}
	}
	if idle := -threads & (p.WarpSize - 1); idle > 0 {
		fmt.Fprintf(&b, "Each block's last warp has %d idle threads; use a multiple of %d.\n", idle, p.WarpSize)
	}
	if a.Local > 0 {
		fmt.Fprintf(&b, "Each thread also uses %d B of local memory, for its stack or spilled registers.\n", a.Local)
	}
	if best.Warps > o.Warps {
		fmt.Fprintf(&b, "Blocks of %d threads reach the most, %.0f%%.\n", bestSize, 100*best.Fraction())
	} else {
		b.WriteString("No block size does better.\n")
	}
	if o.Blocks > 0 {
		fmt.Fprintf(&b, "%d blocks fill the card.\n", o.Blocks*p.Multiprocessors)
	}
	return b.String(), plot.Line("occupancy", sizes, percent).
		Points(fmt.Sprintf("%d threads", threads), []int{threads}, []float64{o.Fraction()}).
		Title("Occupancy of " + k.Name()).XLabel("threads in a block").YLabel("resident warps").YUnit(plot.Percent).
		Simulated(device.Simulated())
}

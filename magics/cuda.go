package magics

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/host"
)

func cudaMagic() Magic {
	return Magic{
		Name:    "cuda",
		Usage:   "%%cuda [OPTION...] [FILE...] [-- ARGUMENT...]",
		Summary: "run a CUDA C++ program, or make each __global__ function a Go variable",
		Doc: `With a main, the cell is a whole program, and runs in a process of its own. Options
are then nvcc's, FILEs are its other sources, and main gets the ARGUMENTs. Put
%%timeline or %%counters on the line above to have it explained.

Without a main, each kernel becomes a *gpu.Kernel of the same name, for Stream.Launch. One in a
namespace, ns::scale, is ns_scale. A template takes its arguments from Of, as in
sum.Of("float", 256), and k.Symbol("name") is a __constant__ or __device__ variable.

Options are NVRTC's, such as -DN=4, -I DIR, -std=c++20 and --use_fast_math. The
toolkit's headers and files in the working directory can be included.

A cell can use the device functions, types, constants and macros of earlier %%cuda
cells, but not their variables that can change. Its own definition of a name comes
first. If you edit such a cell, or a header's %%writefile, and run it again, the
kernels that use it are compiled again.

What a kernel prints with printf appears at the next wait, such as gpu.Sync(). On the
simulator, where NVRTC is installed, code that a card would refuse gets a warning.`,
		Restore: true,
		aliases: []string{"cu"},
	}.asCell(parseCUDA)
}

var optionWord = regexp.MustCompile(`(?:[^\s"']|"[^"]*"|'[^']*')+`)
var quotedPart = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)

// CompileOptions splits the arguments of %%cuda into words, and drops their quotes.
func CompileOptions(args string) []string {
	options := optionWord.FindAllString(args, -1)
	for i, o := range options {
		options[i] = quotedPart.ReplaceAllString(o, "$1$2")
	}
	return options
}

var goKernel = regexp.MustCompile(`(?m)^func .*\bsimt\.Thread\b`)

func parseCUDA(c Call) (command, error) {
	if strings.TrimSpace(c.Body) == "" {
		return command{}, usagef("%%%%cuda needs CUDA C++ on the lines below it")
	}
	if strings.TrimSpace(optionWord.ReplaceAllString(c.Args, "")) != "" {
		return command{}, usagef("%%%%cuda: a quote in the options is not closed")
	}
	if goKernel.MatchString(c.Body) && !strings.Contains(c.Body, "__global__") {
		return command{}, usagef("%%%%cuda takes CUDA C++, and this is Go; start the cell with %%%%kernel")
	}
	options := CompileOptions(c.Args)
	var err error
	if c.Body, err = host.PlainSource(fmt.Sprintf("In[%d]", c.Cell), c.Line+1, c.Body); err != nil {
		return command{}, err
	}
	if host.HasMain(c.Body) || len(options) > 0 && host.IsSource(options[0]) {
		return wholeProgram(c, options), nil
	}
	if len(options) > 0 && !strings.HasPrefix(options[0], "-") {
		return command{}, usagef("%%%%cuda takes compiler options such as -DN=4, not %q; the code goes on the lines below", options[0])
	}
	return command{
		run:    func(h Host) error { return runCUDA(h, c, options) },
		export: func(p Program) (string, error) { return exportCUDA(p, c, options) },
	}, nil
}

// wholeProgram is the command for a cell with a main. It declares nothing, so there is nothing to restore.
func wholeProgram(c Call, args []string) command {
	name := fmt.Sprintf("In[%d]", c.Cell)
	_, arguments := cutArguments(args)
	run := func(h Host) error {
		if c.Restoring {
			return nil
		}
		_, err := borrowing(h, c.CUDACell(), func(s host.CUDASource) error {
			return host.RunCell(name, c.Line+1, s.Text, slices.Concat(s.Options, arguments)...)
		})
		return err
	}
	export := func(p Program) (string, error) {
		s, err := exportBorrowing(p, c)
		if err != nil {
			return "", err
		}
		for _, file := range host.Sources(args) {
			if text, found := p.Header(path.Clean(file)); found {
				copyHeaders(p, text, args)
			} else {
				p.Note("the source %s is not copied", file)
			}
		}
		source := p.Embed(fmt.Sprint("cuda", c.Cell), fmt.Sprintf("cuda/cell%d.cu", c.Cell), strings.TrimRight(s.Text, "\n")+"\n")
		return p.Code("‹must›(‹host›.RunCell(") + fmt.Sprintf("%q, %d, %s, %s))\n", name, c.Line+1, source, literals(slices.Concat(s.Options, arguments)...)), nil
	}
	return command{run: run, export: export}
}

// maxLent is the most names that a cell with no kernel lists.
const maxLent = 12

func runCUDA(h Host, c Call, options []string) error {
	var m *gpu.Module
	var kernels []*gpu.Kernel
	cell := c.CUDACell()
	cell.Options = options
	lent, err := borrowing(h, cell, func(s host.CUDASource) error {
		if !c.Restoring { // the warning has been given, or the check was what ended the worker
			report := checkForCard(cell.Name, cell.Line, s.Text, s.Options)
			defer func() { report(m != nil) }()
		}
		m = host.Compile(cell.Name, cell.Line, s.Text, s.Options)
		if kernels = m.Kernels(); len(s.Borrowed) > 0 { // another cell's header may have brought some along
			own := host.KernelNames(strings.Join(slices.AppendSeq([]string{cell.Text}, maps.Values(cell.Headers)), "\n"))
			kernels = slices.DeleteFunc(kernels, func(k *gpu.Kernel) bool { return !slices.Contains(own, k.Name()) })
		}
		return nil
	})
	if err != nil {
		return err
	}
	if m.Log() != "" && !c.Restoring {
		fmt.Fprintln(os.Stderr, m.Log())
	}
	switch {
	case len(kernels) > 0 || c.Restoring:
	case len(lent) == 0:
		notice.Printf("The cell spells out no __global__ function, so it declares nothing.")
	default:
		if len(lent) > maxLent {
			lent = append(lent[:maxLent], "…")
		}
		fmt.Printf("No __global__ function here. Later %%%%cuda cells can use: %s\n", strings.Join(lent, ", "))
	}
	for _, k := range kernels {
		if strings.Contains(k.Name(), "<") {
			continue // an instance, which its template's Of finds
		}
		name := KernelVariable(k.Name())
		if name != k.Name() && !c.Restoring {
			fmt.Printf("%s is the variable %s\n", k.Name(), name)
		}
		if err := h.Define(name, k); err != nil {
			return err
		}
	}
	return nil
}

// exportCUDA puts the cell in a file of its own, which the program embeds and compiles.
func exportCUDA(p Program, c Call, options []string) (string, error) {
	s, err := exportBorrowing(p, c)
	if err != nil {
		return "", err
	}
	var kernels []string
	headers, _ := headersOf(c.Body, options, p.Header)
	for _, text := range append([]string{c.Body}, headers...) {
		for _, name := range host.KernelNames(text) {
			if !strings.Contains(name, "<") && !slices.Contains(kernels, name) {
				kernels = append(kernels, name)
			}
		}
	}
	file := fmt.Sprintf("cuda/cell%d.cu", c.Cell)
	if len(kernels) > 0 && regexp.MustCompile(`^\w{1,64}$`).MatchString(kernels[0]) {
		file = fmt.Sprintf("cuda/cell%d-%s.cu", c.Cell, kernels[0])
	}
	source := p.Embed(fmt.Sprint("cuda", c.Cell), file, strings.TrimRight(s.Text, "\n")+"\n")
	text := p.Code("‹gpu›.Compile(") + source + ", " + literals(s.Options...) + ")\n"
	if len(kernels) == 0 {
		return text, nil
	}
	module := p.Local(fmt.Sprint("module", c.Cell))
	text = module + " := " + text
	for _, name := range kernels {
		variable, err := p.Define(KernelVariable(name), (*gpu.Kernel)(nil))
		if err != nil {
			return "", err
		}
		text += variable + " = " + module + ".Kernel(" + literals(name) + ")\n"
	}
	return text, nil
}

// KernelVariable returns a kernel's name in Go. It avoids the names that cells cannot do without.
func KernelVariable(kernel string) string {
	name := strings.NewReplacer("::", "_", "$", "_").Replace(kernel)
	_, isType := types.Universe.Lookup(name).(*types.TypeName)
	if token.IsKeyword(name) || isType || name == "_" || name == "init" || name == "main" || name == "gpu" {
		return name + "Kernel"
	}
	return name
}

package magics

import (
	"slices"
	"strings"
)

// foreign has what to do in the place of other kernels' magics.
var foreign = []struct{ names, advice string }{
	{"nvcc cuda_group_save cuda_group_run gpu c cpp c++", "CUDA C++ goes in a cell whose first line is %%cuda"},
	{"load_ext reload_ext", "delete the line, as nothing needs loading: CUDA C++ goes in a cell whose first line is %%cuda"},
	{"main go golang", "delete the line, as a cell is Go already"},
	{"matplotlib", "delete the line, and draw with package plot, as in plot.Line(name, x, y)"},
	{"pip conda ls pwd cat mkdir rm cp mv", "a shell command starts with !, as in !NAME"},
	{"script system sx", "a shell script goes in a cell whose first line is %%bash"},
	{"html markdown svg", "use display.HTML, display.Markdown or display.SVG"},
	{"file", "write %%writefile"},
}

func foreignAdvice(name string) (advice string, ok bool) {
	for _, f := range foreign {
		if slices.Contains(strings.Fields(f.names), name) {
			return strings.Replace(f.advice, "NAME", name, 1), true
		}
	}
	return "", false
}

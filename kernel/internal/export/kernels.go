package export

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/kernel/internal/cudac"
)

// GoKernels exports a %%kernel cell: its translation as files that the program embeds, and the rest as Go.
func (p *program) GoKernels(code string, line int, unchecked bool) (string, error) {
	t, err := cudac.Translate(p.scope, code, p.current.number, line, cudac.Options{Unchecked: unchecked})
	if err != nil {
		return "", err
	}
	text, err := p.Go(t.Host, line, nil)
	if err != nil || len(t.Program.Kernels) == 0 {
		return text, err
	}
	description, err := json.MarshalIndent(t.Program, "", "  ")
	if err != nil {
		return "", err
	}
	name := fmt.Sprint("cell", p.current.number)
	arguments := p.Embed(name+"Kernels", "cuda/"+name+".json", string(description)+"\n")
	for i, unit := range t.Program.Units {
		arguments += ", " + p.Embed(fmt.Sprint(name, "Unit", i), fmt.Sprintf("cuda/%s-%d.cu", name, i), unit)
	}
	module := p.Local(fmt.Sprint("module", p.current.number))
	text += module + " := " + p.Code("‹host›.CompileExported(") + arguments + ")\n"
	for _, k := range t.Program.Kernels {
		variable, err := p.Define(k.Name, (*gpu.Kernel)(nil))
		if err != nil {
			return "", err
		}
		text += variable + " = " + module + ".Kernel(" + strconv.Quote(k.Name) + ")\n"
	}
	return text, nil
}

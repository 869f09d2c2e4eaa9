package export

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/magics"
)

// cuda puts a %%cuda cell in a file of its own, which the program embeds and compiles.
func (p *program) cuda(s magics.Step) (string, error) {
	options := magics.CompileOptions(s.Args)
	folders := []string{"."}
	for i, option := range options {
		if folder, ok := strings.CutPrefix(option, "-I"); ok || i > 0 && options[i-1] == "-I" {
			folders = append(folders, folder)
		}
	}
	var kernels []string
	for _, text := range p.withHeaders(s.Body, folders) {
		for _, name := range host.KernelNames(text) {
			if !strings.Contains(name, "<") && !slices.Contains(kernels, name) {
				kernels = append(kernels, name)
			}
		}
	}
	file := fmt.Sprintf("cuda/cell%d.cu", p.current.number)
	if len(kernels) > 0 && regexp.MustCompile(`^\w{1,64}$`).MatchString(kernels[0]) {
		file = fmt.Sprintf("cuda/cell%d-%s.cu", p.current.number, kernels[0])
	}
	p.files[file] = []byte(strings.TrimRight(s.Body, "\n") + "\n")
	p.blankImports["embed"] = true
	source := p.newSymbol(kindOwn, fmt.Sprint("cuda", p.current.number)).ref()
	p.current.declare("//go:embed " + file + "\nvar " + source + " string")

	text := p.code("‹gpu›.Compile(") + source
	for _, option := range options {
		text += ", " + literal(option)
	}
	if text += ")\n"; len(kernels) == 0 {
		return text, nil
	}
	module := p.newSymbol(kindOwn, fmt.Sprint("module", p.current.number)).ref()
	text = module + " := " + text
	for _, name := range kernels {
		variable, err := p.define(magics.KernelVariable(name), p.code("*‹gpu›.Kernel"))
		if err != nil {
			return "", err
		}
		text += variable + " = " + module + ".Kernel(" + literal(name) + ")\n"
	}
	return text, nil
}

// withHeaders returns some CUDA and the local headers that it includes. Those that lie
// beside the notebook are copied into the module; the program writes the others itself.
func (p *program) withHeaders(text string, folders []string) []string {
	include := regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`)
	texts, homes, seen := []string{text}, []string{"."}, map[string]bool{}
	for i := 0; i < len(texts); i++ {
		for _, m := range include.FindAllStringSubmatch(texts[i], -1) {
			name, header, found := p.findHeader(m[1], append([]string{homes[i]}, folders...))
			if !found {
				p.note("the header %s is not in the notebook's folder, so it is not copied", m[1])
			} else if !seen[name] {
				seen[name] = true
				texts, homes = append(texts, header), append(homes, path.Dir(name))
			}
		}
	}
	return texts
}

func (p *program) findHeader(included string, folders []string) (name, text string, found bool) {
	for _, folder := range folders {
		name = path.Join(folder, included)
		if text, ok := p.written[name]; ok {
			return name, text, true
		}
		// The go command would take a source file beside main.go for part of the program.
		isHeader := slices.Contains([]string{".h", ".hh", ".hpp", ".cuh", ".cu", ".inc", ".inl"}, path.Ext(name))
		if data, err := fs.ReadFile(p.folder, name); err == nil && isHeader {
			p.files[name] = data
			return name, string(data), true
		}
	}
	return "", "", false
}

func (p *program) device(s magics.Step) (string, error) {
	if s.Args == "" {
		return p.report(s)
	}
	return p.helper("useDevice") + "(" + literal(magics.Unquoted(s.Args)) + ")\n", nil
}

package export

import (
	_ "embed" // for the support functions
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/kernel/internal/library"
)

//go:embed support.txt
var supportArchive []byte

// reportSource is a file of the program, once REPORT has been given its name.
//
//go:embed report.txt
var reportSource string

// reporter is the function in reportSource, which runs a magic itself.
const reporter = "magic"

// Cells cannot import package host, so the library doesn't describe it. This is all that a program uses of it.
const (
	hostPath = library.Module + "/gpu/host"
	hostAPI  = "package host\nimport \"" + library.Module + "/gpu\"\nfunc RunCell(name string, line int, text string, args ...string) error\n" +
		"func CompileExported(program string, units ...string) *gpu.Module"
)

// helper returns a reference to a package, to the reporter, or to a function of
// support.txt, and adds it to the program.
func (p *program) helper(name string) string {
	if p.helpers[name] != "" {
		return p.helpers[name]
	}
	functions := txtar.Parse(supportArchive).Files
	i := slices.IndexFunc(functions, func(f txtar.File) bool { return f.Name == name })
	if i < 0 && name != reporter {
		path, _ := p.scope.AutoImport(name)
		if name == "host" {
			path = hostPath
		}
		return p.imported(name, path).ref()
	}
	p.helpers[name] = p.Local(name)
	if name == reporter {
		p.predeclared["magics"], p.predeclared["magicHost"], p.predeclared["panic"] = true, true, true
	} else {
		p.support[name] = p.Code(string(functions[i].Data))
	}
	return p.helpers[name]
}

// Code makes a template of Go that the exporter writes, in which a word in ‹› is a
// package or a support function. The text must hold nothing of the notebook's.
func (p *program) Code(text string) string {
	for _, word := range regexp.MustCompile(`[a-z]\w*`).FindAllString(text, -1) {
		if word == "len" || word == "make" || word == "recover" || word == "panic" {
			p.predeclared[word] = true
		}
	}
	return regexp.MustCompile(`‹\w+›`).ReplaceAllStringFunc(text, func(word string) string { return p.helper(strings.Trim(word, "‹›")) })
}

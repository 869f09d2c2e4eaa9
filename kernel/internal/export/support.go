package export

import (
	_ "embed" // for the support functions
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gpunb/gpunb/kernel/internal/hostlib"
)

//go:embed support.txt
var supportArchive []byte

// helper returns a reference to a function of support.txt, and adds it to the program.
func (p *program) helper(name string) string {
	if s := p.helpers[name]; s != nil {
		return s.ref()
	}
	for _, f := range txtar.Parse(supportArchive).Files {
		if f.Name == name {
			s := p.newSymbol(kindOwn, name)
			p.helpers[name] = s
			s.header = p.code(string(f.Data))
			return s.ref()
		}
	}
	path, _ := hostlib.AutoImport(name)
	return p.imported(name, path).ref()
}

// code makes a template of Go that the exporter writes, in which a word in ‹› is a
// package or a support function. The text must hold nothing of the notebook's.
func (p *program) code(text string) string {
	for _, word := range regexp.MustCompile(`[a-z]\w*`).FindAllString(text, -1) {
		if word == "len" || word == "make" || word == "recover" || word == "panic" {
			p.predeclared[word] = true
		}
	}
	return regexp.MustCompile(`‹\w+›`).ReplaceAllStringFunc(text, func(word string) string { return p.helper(strings.Trim(word, "‹›")) })
}

// showResult returns the statement that displays the values of a cell's last expression.
func (p *program) showResult(values string) string { return p.helper("show") + "(" + values + ")" }

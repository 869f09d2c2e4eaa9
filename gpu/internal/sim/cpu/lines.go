package cpu

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
	"github.com/gpunb/gpunb/gpu/internal/dialect"
)

type sourceLine struct {
	file string
	line int
}

// locate returns the innermost line of the user's own among the code at pcs, each
// of which was called from the next. The line is 0 if there is none.
func (p *Program) locate(pcs ...uint64) (file string, line int) {
	p.reading.Do(func() { p.debug = debuginfo.Parse(p.image.Library) })
	for _, pc := range pcs {
		for _, at := range p.debug.Lines(pc) {
			if !isOurs(at.File) && at.Line > 0 {
				return p.fileName(strings.TrimPrefix(at.File, at.Folder+"/")), at.Line
			}
		}
	}
	return "", 0
}

// fileName returns the user's name for a file that the compiler names.
func (p *Program) fileName(name string) string {
	if strings.HasSuffix(name, sourceFile) {
		return p.source.Name
	}
	return name
}

// dialect returns the words for advice on a line that locate gave.
func (p *Program) dialect(file string, line int) dialect.Dialect {
	if p.source.GoNames == nil {
		return ""
	}
	lines := strings.SplitAfter(callsite.At(file, line).Source(), "\n")
	return dialect.OfGo(strings.Join(lines[:min(line, len(lines))], ""))
}

// usersName returns a shared variable's or a parameter's name in Go, which a comment gives where C has another.
func (p *Program) usersName(name string) string {
	if name != "" && p.source.GoNames != nil {
		if m := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + ` /\*(.*?)\*/`).FindStringSubmatch(p.source.Text); m != nil {
			return m[1]
		}
	}
	return name
}

// quote returns the start of a line that locate gave, or "".
func (p *Program) quote(file string, line int) string {
	text := p.source.Text
	if p.source.GoNames != nil {
		text = callsite.At(file, line).Source()
	} else if file == p.source.Name {
		line -= max(p.source.Line, 1) - 1
	} else {
		data, _ := os.ReadFile(file) // without the header there is no quotation
		text = string(data)
	}
	for candidate := range strings.Lines(text) {
		if line--; line == 0 {
			return fmt.Sprintf("%.200s", strings.TrimSpace(candidate))
		}
	}
	return ""
}

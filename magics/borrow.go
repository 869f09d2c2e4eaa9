package magics

import (
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

// The kernel's Host and export's Program keep the %%cuda cells, for later ones to borrow from.
type lender interface {
	Borrow(host.CUDACell) (host.CUDASource, error)
	// Lend takes a cell that has succeeded as that source, and returns the names that it has to lend.
	Lend(host.CUDACell, host.CUDASource) []string
}

// CUDACell returns a %%cuda cell as it is here and now, with the headers that it includes.
func (c Call) CUDACell() host.CUDACell {
	cell := c.cudaCell(func(file string) (string, bool) {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxHeader {
			return "", false
		}
		text, err := os.ReadFile(file)
		return string(text), err == nil
	})
	cell.Dir, _ = os.Getwd() // without one, there are no headers to find again
	return cell
}

const maxHeader = 16 << 20

func (c Call) cudaCell(read func(file string) (string, bool)) host.CUDACell {
	options, _ := cutArguments(CompileOptions(c.Args))
	cell := host.CUDACell{Name: fmt.Sprintf("In[%d]", c.Cell), Line: c.Line + 1, Text: c.Body, Options: options, Headers: map[string]string{}}
	cell.Program = host.HasMain(c.Body) || len(options) > 0 && host.IsSource(options[0])
	for _, m := range localInclude.FindAllStringSubmatch(c.Body, -1) {
		headers, _ := headersOf(m[0], options, read)
		for _, text := range headers {
			cell.Headers[m[1]] += text + "\n"
		}
	}
	return cell
}

// cutArguments parts the compiler's options from the "--" and the arguments of a program.
func cutArguments(words []string) (options, arguments []string) {
	if i := slices.Index(words, "--"); i >= 0 {
		return words[:i:i], words[i:]
	}
	return words, nil
}

// borrowing builds a cell with what it borrows, and then offers its definitions to later cells. A name
// may have been mistaken for an earlier cell's, so a cell that fails that way is tried by itself.
func borrowing(h Host, cell host.CUDACell, build func(host.CUDASource) error) (lent []string, err error) {
	alone := host.CUDASource{Text: cell.Text, Options: cell.Options}
	l, ok := h.(lender)
	if !ok {
		return nil, build(alone)
	}
	try := func(s host.CUDASource) (err error) {
		if failure := gpu.Try(func() { err = build(s) }); failure != nil {
			return failure
		}
		return err
	}
	source, err := l.Borrow(cell)
	if err != nil {
		err = &gpu.Error{Op: "Compile", Message: "the CUDA source has errors", Log: err.Error()}
	} else {
		err = try(source)
	}
	if len(source.Borrowed) > 0 && doesNotCompile(err) {
		if other := try(alone); !doesNotCompile(other) {
			source, err = alone, other
		}
	}
	if err != nil {
		return nil, err
	}
	return l.Lend(cell, source), nil
}

func doesNotCompile(err error) bool {
	e, ok := errors.AsType[*gpu.Error](err)
	return ok && e.Op == "Compile" && e.Log != ""
}

// exportBorrowing returns a cell with what it borrows, and copies the headers of that.
func exportBorrowing(p Program, c Call) (source host.CUDASource, err error) {
	cell := c.cudaCell(p.Header)
	source = host.CUDASource{Text: cell.Text, Options: cell.Options}
	if l, ok := p.(lender); ok {
		if source, err = l.Borrow(cell); err != nil {
			return source, err
		}
		l.Lend(cell, source)
	}
	copyHeaders(p, source.Text, source.Options)
	return source, nil
}

func copyHeaders(p Program, text string, options []string) {
	_, missing := headersOf(text, options, p.Header)
	for _, name := range missing {
		p.Note("the header %s is not in the notebook's folder, so it is not copied", name)
	}
}

var localInclude = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`)

// headersOf returns the text of the local headers that some CUDA includes, and the names of those that read lacks.
func headersOf(text string, options []string, read func(file string) (string, bool)) (headers, missing []string) {
	folders := []string{"."}
	for i, option := range options {
		if folder, ok := strings.CutPrefix(option, "-I"); ok || i > 0 && options[i-1] == "-I" {
			folders = append(folders, folder)
		}
	}
	texts, files := []string{text}, []string{""}
	find := func(included, home string) {
		for _, folder := range append([]string{home}, folders...) {
			file := path.Join(folder, included)
			if path.IsAbs(included) {
				file = included
			}
			if header, found := read(file); found {
				if !slices.Contains(files, file) {
					texts, files = append(texts, header), append(files, file)
				}
				return
			}
		}
		missing = append(missing, included)
	}
	for i := 0; i < len(texts); i++ {
		for _, m := range localInclude.FindAllStringSubmatch(texts[i], -1) {
			find(m[1], path.Dir(files[i]))
		}
	}
	return texts[1:], missing
}

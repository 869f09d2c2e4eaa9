package callsite

import (
	"os"
	"strings"
	"sync"
)

var cells sync.Map // by execution count, the cell's text

// Remember keeps a cell's text, so that advice can quote its lines.
func Remember(cell int, text string) { cells.Store(cell, text) }

// Texts returns the text, without its indent, of each line whose cell or file is at hand.
func Texts(sites []Site) map[Site]string {
	texts, sources := map[Site]string{}, map[Site][]string{}
	for _, s := range sites {
		source := Site{Cell: s.Cell, File: s.File}
		if sources[source] == nil {
			sources[source] = strings.Split(source.Source(), "\n")
		}
		if lines := sources[source]; s.Line > 0 && s.Line <= len(lines) {
			texts[s] = strings.TrimSpace(lines[s.Line-1])
		}
	}
	return texts
}

// Between returns the lines from one site to another, both included: those of one file, or of the cells
// that ran in between, less those of kernels. It returns nil if either end is not at hand, or they are in the wrong order.
func Between(from, to Site) (lines []string) {
	if from.Line == 0 || to.Line == 0 || from.File != to.File {
		return nil
	}
	for s := from; s.Cell <= to.Cell; s.Cell, s.Line = s.Cell+1, 1 {
		text := s.Source()
		all := strings.Split(text, "\n")
		end := len(all)
		if s.Cell == to.Cell {
			end = to.Line
		}
		if s.Line > end || end > len(all) {
			return nil
		}
		if !strings.HasPrefix(text, "%%cuda") && !strings.HasPrefix(text, "%%kernel") {
			lines = append(lines, all[s.Line-1:end]...)
		}
	}
	return lines
}

// Source returns all the text of a site's cell or file, or "" if that is not at hand.
func (s Site) Source() string {
	if s.File != "" {
		text, _ := os.ReadFile(s.File) // a program may run far from its source
		return string(text)
	}
	text, _ := cells.Load(s.Cell)
	whole, _ := text.(string)
	return whole
}

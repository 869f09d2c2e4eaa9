// Package gotext writes the Go source that the compiler gets: it edits the text of
// cells, and spells types and constants. It works on text, not trees, so the author's
// comments, layout and line numbers survive.
package gotext

import (
	"cmp"
	"slices"
	"strings"
)

// Patch is a set of edits to a text. Edits must not overlap, except that one may lie
// wholly inside another, which then wins.
type Patch struct {
	text  string
	edits []edit
}

type edit struct {
	start, end int
	text       string
}

// NewPatch returns an empty patch of text.
func NewPatch(text string) *Patch { return &Patch{text: text} }

// Replace puts text in the place of the bytes from start up to end.
func (p *Patch) Replace(start, end int, text string) {
	p.edits = append(p.edits, edit{start, end, text})
}

// Insert puts text at offset, after earlier insertions there.
func (p *Patch) Insert(offset int, text string) { p.Replace(offset, offset, text) }

// String returns the edited text.
func (p *Patch) String() string { return p.Slice(0, len(p.text)) }

// Slice returns what has become of the bytes from start up to end. An insertion at
// end belongs to what follows, if anything does.
func (p *Patch) Slice(start, end int) string {
	slices.SortStableFunc(p.edits, func(a, b edit) int {
		// Insertions come first, then the longest replacement.
		return cmp.Or(a.start-b.start, min(a.end-a.start, 1)-min(b.end-b.start, 1), b.end-a.end)
	})
	var b strings.Builder
	first, _ := slices.BinarySearchFunc(p.edits, start, func(e edit, start int) int { return e.start - start })
	for _, e := range p.edits[first:] {
		if e.start >= end && end < len(p.text) {
			break
		}
		if e.start >= start && e.end <= end {
			b.WriteString(p.text[start:e.start] + e.text)
			start = e.end
		}
	}
	return b.String() + p.text[start:end]
}

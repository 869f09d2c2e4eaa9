// Package display shows rich output in a notebook: HTML, Markdown, images,
// tables, progress bars, sliders and displays that change in place. Outside a kernel it
// prints plain text to standard output, so the same code runs in any Go program.
//
// Every function may be called from any goroutine. Output goes to the cell that
// ran last, in order with what that cell prints.
package display

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

// Show displays each value in the richest forms that it has; see [Of].
func Show(values ...any) {
	for _, v := range values {
		send(Of(v), "", false)
	}
}

// HTML displays HTML source. It is not escaped.
func HTML(source string) { Show(markup(mimeHTML, source)) }

// Markdown displays Markdown source, which may hold LaTeX between dollar signs.
func Markdown(source string) { Show(markup(mimeMarkdown, source)) }

// Clear removes what the cell has shown so far.
func Clear() { destination().Clear(false) }

// ClearOnNext removes what the cell has shown once it shows something else,
// which redraws without flicker.
func ClearOnNext() { destination().Clear(true) }

func markup(mime, source string) Bundle {
	return Bundle{Data: map[string]any{mime: source, mimeText: source}}
}

// send panics if the kernel refuses the bundle, so that the cell fails at the call.
func send(b Bundle, id string, update bool) {
	if len(b.Data) == 0 {
		return
	}
	if err := destination().Display(b.Data, b.Metadata, id, update); err != nil {
		panic(fmt.Errorf("display: %w", err))
	}
}

func destination() outlet.Outlet { return cmp.Or[outlet.Outlet](outlet.Get(), terminal{}) }

// terminal is where output goes outside a kernel. It prints the plain text.
type terminal struct{}

func (terminal) Clear(bool)            {}
func (terminal) Text(value any) string { return fmt.Sprint(value) }

func (terminal) Display(data, _ map[string]any, _ string, _ bool) error {
	if text, _ := data[mimeText].(string); text != "" {
		fmt.Println(strings.TrimSuffix(text, "\n"))
	}
	return nil
}

package runner

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/protocol"
)

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// collector applies the kernel's outputs to cells, and prints their text. A
// background goroutine may write at any time, so it keeps its own copies, and
// only flush touches the notebook.
type collector struct {
	stdout, stderr io.Writer

	mu           sync.Mutex
	cell         *protocol.NotebookCell
	outputs      map[*protocol.NotebookCell][]*output
	displays     map[string][]*output
	clearPending bool
}

type output struct {
	kernel.Output
	text strings.Builder // a stream's, as it grows
}

func newCollector(stdout, stderr io.Writer) *collector {
	return &collector{stdout: stdout, stderr: stderr, outputs: map[*protocol.NotebookCell][]*output{}, displays: map[string][]*output{}}
}

func (c *collector) begin(cell *protocol.NotebookCell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cell, c.clearPending = cell, false
}

func (c *collector) progress(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintln(c.stderr, line)
}

func (c *collector) add(o kernel.Output) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch o.Type {
	case kernel.ClearOutput:
		if c.clearPending = o.Wait; !o.Wait {
			c.outputs[c.cell] = nil
		}
		return
	case kernel.UpdateDisplay:
		for _, shown := range c.displays[o.DisplayID] {
			shown.Data, shown.Metadata = o.Data, o.Metadata
		}
		return
	}
	if c.clearPending {
		c.outputs[c.cell], c.clearPending = nil, false
	}
	c.print(o)
	list := c.outputs[c.cell]
	if n := len(list); n == 0 || o.Type != kernel.Stream || list[n-1].Type != kernel.Stream || list[n-1].Name != o.Name {
		list = append(list, &output{Output: o})
		c.outputs[c.cell] = list
	}
	last := list[len(list)-1]
	last.text.WriteString(o.Text)
	if o.DisplayID != "" {
		c.displays[o.DisplayID] = append(c.displays[o.DisplayID], last)
	}
}

// print writes an output's text. A display that will be updated is left out, since a log can't change.
func (c *collector) print(o kernel.Output) {
	switch text, _ := o.Data["text/plain"].(string); {
	case o.Type == kernel.Stream && o.Name == "stderr":
		fmt.Fprint(c.stderr, o.Text)
	case o.Type == kernel.Stream:
		fmt.Fprint(c.stdout, o.Text)
	case text != "" && o.DisplayID == "":
		fmt.Fprintln(c.stdout, strings.TrimSuffix(text, "\n"))
	}
}

func (c *collector) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cell, list := range c.outputs {
		cell.Outputs = make([]map[string]any, len(list))
		for i, o := range list {
			cell.Outputs[i] = o.stored()
		}
	}
}

// stored returns the output in the notebook file's form.
func (o *output) stored() map[string]any {
	whole := o.Output
	whole.Text = o.text.String()
	fields := whole.Content()
	fields["output_type"] = string(o.Type)
	return fields
}

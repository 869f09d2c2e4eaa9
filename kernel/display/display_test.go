package display

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

type shown struct {
	data   map[string]any
	id     string
	update bool
}

type notebook struct{ outputs []shown }

func (n *notebook) Display(data, _ map[string]any, id string, update bool) error {
	n.outputs = append(n.outputs, shown{data, id, update})
	return nil
}
func (n *notebook) Clear(bool)        { n.outputs = nil }
func (n *notebook) Text(v any) string { return fmt.Sprint(v) }

func inNotebook(t *testing.T) *notebook {
	n := new(notebook)
	outlet.Set(n)
	t.Cleanup(func() { outlet.Set(nil) })
	return n
}

type chart struct{ svg string }

func (c *chart) SVG() string    { return c.svg }
func (c *chart) PNG() []byte    { return []byte(c.svg) }
func (c *chart) HTML() string   { return "<p>chart</p>" }
func (c *chart) String() string { return "chart" }

func TestForms(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{7, "text/plain"},
		{nil, "text/plain"},
		{(*chart)(nil), "text/plain"},
		{&chart{}, "text/html text/plain"},
		{&chart{"<svg/>"}, "image/png image/svg+xml text/html text/plain"},
		{image.NewGray(image.Rect(0, 0, 2, 2)), "image/png text/plain"},
		{image.NewGray(image.Rectangle{}), "text/plain"},
		{&Bundle{Data: map[string]any{"a/b": "c"}}, "a/b"},
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(Of(c.value).Data)), " "); got != c.want {
			t.Errorf("%T has the forms %q, want %q", c.value, got, c.want)
		}
	}
}

func TestImageKeepsItsSize(t *testing.T) {
	n := inNotebook(t)
	Image(image.NewRGBA(image.Rect(0, 0, 3, 5)))
	config, err := png.DecodeConfig(bytes.NewReader(n.outputs[0].data[mimePNG].([]byte)))
	if err != nil || config.Width != 3 || config.Height != 5 {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestWrongArgumentsPanicWithAdvice(t *testing.T) {
	for want, f := range map[string]func(){
		"not a PNG file":  func() { PNG([]byte("plot.png")) },
		"not a JPEG file": func() { JPEG(nil) },
		"pass a slice":    func() { Table(nil, 3) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			f()
		}()
	}
}

func TestLiveUpdatesOneOutput(t *testing.T) {
	n := inNotebook(t)
	a, b := NewLive(), NewLive()
	a.Update(1)
	b.Markdown("*2*")
	a.HTML("<b>3</b>")
	o := n.outputs
	if len(o) != 3 || o[0].update || o[1].update || !o[2].update || o[0].id == "" || o[0].id != o[2].id || o[0].id == o[1].id {
		t.Errorf("got %+v", o)
	}
}

func TestProgressDrawsSeldomAndEndsFull(t *testing.T) {
	n := inNotebook(t)
	const steps = 100_000
	p := NewProgress("<job>", steps)
	for range steps + 5 {
		p.Add(1)
	}
	p.Close()
	last := n.outputs[len(n.outputs)-1].data
	if len(n.outputs) > steps/100 || last[mimeText] != "<job> [####################] 100000/100000" || !strings.Contains(last[mimeHTML].(string), "&lt;job&gt;") {
		t.Errorf("got %d outputs, the last %v", len(n.outputs), last)
	}
}

func TestTableCellsStayText(t *testing.T) {
	page := TableOf([]string{"<h>"}, [][]any{{"<script>"}, {nil, 1}}).Data[mimeHTML].(string)
	for _, want := range []string{`left">&lt;h&gt;</th>`, `left">&lt;script&gt;</td>`, `right">1</td>`} {
		if !strings.Contains(page, want) {
			t.Errorf("%s lacks %s", page, want)
		}
	}
}

func TestLongTableSaysWhatItHides(t *testing.T) {
	text := TableOf(nil, make([]int, maxTableRows+7)).Data[mimeText].(string)
	if strings.Count(text, "\n") != maxTableRows || !strings.HasSuffix(text, "and 7 more rows") {
		t.Errorf("it ends with %q", text[len(text)-30:])
	}
}

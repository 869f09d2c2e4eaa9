package plot

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/userfile"
)

// SVG returns the chart as SVG, with no background, to suit any theme.
func (c *Chart) SVG() string { return c.render(onAnything).SVG() }

// PNG returns the chart as PNG, with no background, to suit any theme.
func (c *Chart) PNG() []byte { return c.render(onAnything).PNG(1) }

// Save writes the chart, on white, to a file whose name ends in .pdf, .png or .svg. A PDF has
// the fonts that it needs, and the same chart always gives the same bytes.
func (c *Chart) Save(path string) error { return save(path, c.render) }

func save(path string, render func(theme) *picture.Picture) error {
	var data []byte
	pic, lacking := render(onPaper), ""
	switch strings.ToLower(filepath.Ext(path)) {
	case ".pdf":
		data, lacking = pic.PDF(), pic.Lacking()
	case ".png":
		data, lacking = pic.PNG(onPaper.detail), pic.Lacking()
	case ".svg":
		data = []byte(pic.SVG())
	default:
		return fmt.Errorf("plot: cannot save %q: the name must end in .pdf, .png or .svg", path)
	}
	if err := userfile.Write(path, data); err != nil {
		return fmt.Errorf("plot: cannot save %q: %w", path, err)
	}
	if lacking != "" {
		notice.Printf("%s shows codes in the place of %s, which no font here has. Save it as .svg, or install a font such as Noto Sans CJK and restart.", path, lacking)
	}
	return nil
}

// String describes the chart in words, for places that show no picture.
func (c *Chart) String() string {
	lines := []string{c.heading()}
	if h := c.heat; h != nil {
		line := fmt.Sprintf("  %s: %d by %d cells", cmp.Or(h.z.label, "values"), h.x.n, h.y.n)
		if !h.blank() {
			line += ", " + h.z.between(h.z.min, h.z.max)
		}
		if h.gaps > 0 {
			line += ", " + h.gapNote()
		}
		lines = append(lines, line)
	}
	for i, s := range c.series {
		var about string
		switch s.kind {
		case histKind:
			about = fmt.Sprintf("%d values, %s", len(s.x), c.x.between(slices.Min(s.x), slices.Max(s.x)))
		case barKind:
			bars := make([]string, len(s.y))
			for k, v := range s.y {
				bars[k] = c.labels[int(s.x[k])] + " " + c.y.withUnit(v)
			}
			about = strings.Join(bars, ", ")
		default:
			about = fmt.Sprintf("%d points, %s", len(s.y), c.y.between(slices.Min(s.y), slices.Max(s.y)))
		}
		lines = append(lines, fmt.Sprintf("  %s: %s", cmp.Or(s.name, fmt.Sprint("series ", i+1)), about))
	}
	for i, line := range lines {
		lines[i] = plain.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (c *Chart) heading() string {
	s := cmp.Or(c.title, "Chart")
	if stamp := c.inferOrigin().stamp(); stamp != "" {
		s += " (" + stamp + ")"
	}
	return s
}

func (a *axis) between(lo, hi float64) string {
	return "from " + a.withUnit(lo) + " to " + a.withUnit(hi)
}

func (a *axis) withUnit(v float64) string {
	if _, suffix := a.unit.scale(v); suffix == "" && a.unit != "" {
		return a.unit.spell(v) + " " + string(a.unit)
	}
	return a.unit.spell(v)
}

package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/plain"
)

// Figure is several charts in one picture. Row begins one. Each chart keeps its own
// axes, title and mark of simulated times, and is drawn as it is when the figure is shown or saved.
type Figure struct {
	title string
	rows  [][]*Chart
	format
}

const maxInRow, maxRows = 8, 8

// Row begins a figure with charts side by side.
func Row(charts ...*Chart) *Figure { return new(Figure).Row(charts...) }

// Row adds a row of charts below the others.
func (f *Figure) Row(charts ...*Chart) *Figure {
	switch i := slices.Index(charts, nil); {
	case len(charts) == 0:
		fail("Row", "there are no charts; pass one or more")
	case i >= 0:
		fail("Row", "chart %d is nil", i+1)
	case len(charts) > maxInRow || len(f.rows) == maxRows:
		fail("Row", "a figure has at most %d rows of %d charts; call Row again for a further row, or make several figures", maxRows, maxInRow)
	}
	rows := append(slices.Clip(f.rows), slices.Clone(charts))
	f.check("Row", rows)
	f.rows = rows
	return f
}

// Title sets a title above all the charts.
func (f *Figure) Title(s string) *Figure { f.title = s; return f }

// Size sets the size of the whole figure, as [Chart.Size] does. The charts share it equally,
// whatever their own sizes.
func (f *Figure) Size(width, height int) *Figure {
	f.format = f.sized(width, height).check("Size", f.rows)
	return f
}

// FontSize sets the size of text in all the charts, as [Chart.FontSize] does.
func (f *Figure) FontSize(size float64) *Figure {
	f.format = f.lettered(size).check("FontSize", f.rows)
	return f
}

// SVG returns the figure as SVG, with no background, to suit any theme.
func (f *Figure) SVG() string { return f.render(onAnything).SVG() }

// PNG returns the figure as PNG, with no background, to suit any theme.
func (f *Figure) PNG() []byte { return f.render(onAnything).PNG(1) }

// Save writes the figure as [Chart.Save] does.
func (f *Figure) Save(path string) error { return save(path, f.render) }

// String describes each chart in words, for places that show no picture.
func (f *Figure) String() string {
	lines := []string{plain.Line(cmp.Or(f.title, fmt.Sprintf("Figure of %d", len(slices.Concat(f.rows...)))))}
	for _, c := range slices.Concat(f.rows...) {
		lines = append(lines, c.String())
	}
	return strings.Join(lines, "\n")
}

func (f *Figure) render(t theme) *picture.Picture {
	const titleSize, rowWidth, narrowest = 16.0, 960, 320
	pic := &picture.Picture{Width: 1, Title: f.String(), Background: t.background}
	title := picture.Text{Size: titleSize * f.zoom(), Bold: true, Color: t.ink}
	if f.title != "" {
		pic.Height = 2 * title.Size
	}
	height, most := max(f.height-pic.Height, 0)/float64(len(f.rows)), 0
	for _, row := range f.rows {
		most = max(most, len(row))
	}
	for _, row := range f.rows {
		charts := make([]*Chart, len(row))
		for i, own := range row {
			c := *own
			c.font = cmp.Or(f.font, c.font)
			usual := min(max(rowWidth/float64(most), narrowest*c.zoom()), defaultWidth)
			if c.width = cmp.Or(f.width/float64(len(row)), c.width, usual*float64(most)/float64(len(row))); height != 0 {
				c.height = height
			}
			charts[i] = &c
		}
		left, top := 0.0, pic.Height
		for _, part := range renderLevel(t, charts...) {
			pic.Place(part, picture.Point{X: left, Y: top})
			left += part.Width
			pic.Width, pic.Height = max(pic.Width, math.Round(left)), math.Round(top+part.Height)
		}
	}
	title.At, title.Text = picture.Point{X: margin * f.zoom(), Y: 1.4 * title.Size}, picture.Fit(f.title, title.Size, true, pic.Width-2*margin)
	pic.Write(title)
	pic.Height = max(pic.Height, 1)
	return pic
}

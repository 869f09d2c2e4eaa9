package plot

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

// leader is the length of the line from a level to its name.
const leader = 12

// levelNames returns the levels' names as they fit beside a chart of a given width.
func (c *Chart) levelNames(width float64) []string {
	names := make([]string, len(c.levels))
	for i, l := range c.levels {
		names[i] = l.name
	}
	return picture.FitApart(names, textSize-1, width/3.5)
}

func (c *Chart) levelRoom(width float64) float64 {
	if room := widest(c.levelNames(width)); room > 0 {
		return room + leader
	}
	return 0
}

// drawLevels puts the names beside the plot, where they hide no data, and moves them apart.
func (f *frame) drawLevels() {
	f.right += f.levelRoom(f.pic.Width)
	f.plot.Add(plotter(func(area draw.Canvas, _, y func(float64) vg.Length) {
		type label struct {
			name      string
			level, at vg.Length
		}
		var labels []label
		for i, name := range f.levelNames(f.pic.Width) {
			at := y(f.levels[i].y)
			if !area.ContainsY(at) {
				continue
			}
			area.StrokeLine2(draw.LineStyle{Color: f.ink, Width: 1.2, Dashes: []vg.Length{2, 3}}, area.Min.X, at, area.Max.X, at)
			if name != "" {
				labels = append(labels, label{name, at, at})
			}
		}
		slices.SortStableFunc(labels, func(a, b label) int { return cmp.Compare(a.level, b.level) })
		for i := 1; i < len(labels); i++ {
			labels[i].at = max(labels[i].at, labels[i-1].at+lineHeight)
		}
		ceiling := area.Max.Y
		for _, l := range slices.Backward(labels) {
			at := min(l.at, ceiling)
			area.StrokeLine2(draw.LineStyle{Color: f.ink, Width: 0.7}, area.Max.X, l.level, area.Max.X+leader-2, at)
			f.write(vg.Point{X: area.Max.X + leader, Y: at - 4}, l.name, picture.Start)
			ceiling = at - lineHeight
		}
	}))
}

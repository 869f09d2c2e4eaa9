package plot

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

// bins returns the edges that all histograms share, and each one's counts.
func (c *Chart) bins() (edges []float64, counts [][]float64) {
	most := 0
	for _, s := range c.series {
		shown := 0
		for _, v := range s.x {
			if c.x.holds(v) {
				shown++
			}
		}
		most = max(most, shown)
	}
	n := min(max(int(math.Ceil(2*math.Sqrt(float64(most)))), 5), 60)
	same := func(v float64) float64 { return v }
	to, from := same, same
	if c.x.log {
		to, from = math.Log, math.Exp
	}
	lo, hi := c.x.span(0, false)
	lo, hi = to(lo), to(hi)
	width := (hi - lo) / float64(n)
	first, last := c.x.limit(c.x.min, c.x.max)
	if first, last = math.Ceil(first), math.Floor(last); !c.x.fraction && !c.x.log && first <= last && last-first < 1e9 {
		lo, width = first-0.5, math.Ceil((last-first+1)/float64(n)) // each bin holds equally many whole numbers
		n = int((last-first)/width) + 1
	}
	for i := 0; i <= n; i++ {
		edges = append(edges, from(lo+width*float64(i)))
	}
	for _, s := range c.series {
		count := make([]float64, n)
		for _, v := range s.x {
			if c.x.holds(v) {
				count[min(max(int((to(v)-lo)/width), 0), n-1)]++
			}
		}
		counts = append(counts, count)
	}
	return edges, counts
}

func (f *frame) histograms() {
	edges, counts := f.bins()
	x, y := f.x, f.y
	x.min, x.max = edges[0], edges[len(edges)-1]
	y.note(column{values: []float64{1}})
	for _, count := range counts {
		y.max = max(y.max, slices.Max(count))
	}
	if y.log {
		y.min /= 2
	}
	f.plot.Y.Label.Text = cmp.Or(f.plot.Y.Label.Text, "count")
	f.scaleX(x, 0.02, nil)
	f.scaleY(y, true)
	f.plot.Add(plotter(func(area draw.Canvas, x, y func(float64) vg.Length) {
		x, y = within(x, area.Min.X, area.Max.X), within(y, area.Min.Y, area.Max.Y)
		for i, count := range counts {
			outline := []vg.Point{{X: x(edges[0]), Y: area.Min.Y}}
			for k, n := range count {
				top := area.Min.Y
				if n > 0 {
					top = y(n)
				}
				outline = append(outline, vg.Point{X: x(edges[k]), Y: top}, vg.Point{X: x(edges[k+1]), Y: top})
			}
			outline = append(outline, vg.Point{X: x(edges[len(count)]), Y: area.Min.Y})
			area.FillPolygon(picture.Fade(seriesColor(i), 0.4), outline)
			area.StrokeLines(lineStyle(i, f.series[i]), outline)
		}
	}))
	f.drawLevels()
}

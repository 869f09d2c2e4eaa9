package plot

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

func (f *frame) bars() {
	f.names.label(&f.plot.X)
	y := f.y
	if y.log {
		y.min /= 2 // or the shortest bar would have no height
	}
	if y.hi.fixed {
		f.top += lineHeight // for the value of a bar that reaches the top
	}
	f.scaleY(y, true)
	f.plot.Add(plotter(func(area draw.Canvas, x, unbounded func(float64) vg.Length) {
		y := within(unbounded, area.Min.Y, area.Max.Y)
		base := area.Min.Y
		if !f.y.log {
			base = y(0)
		}
		width := min((x(1)-x(0))*0.76/vg.Length(len(f.series)), 90)
		for i, s := range f.series {
			for k, v := range s.y {
				middle := x(s.x[k]) + width*(vg.Length(i)-vg.Length(len(f.series)-1)/2)
				half := width/2 - min(1, width/8)
				f.canvas.box(vg.Point{X: middle - half, Y: base}, vg.Point{X: middle + half, Y: y(v)}, seriesColor(i))
				top := max(y(v), base)
				if s.lo != nil {
					errorBar(area, draw.LineStyle{Color: f.ink, Width: 1.2}, middle, unbounded(s.lo[k]), unbounded(s.hi[k]))
					top = max(top, y(s.hi[k]))
				}
				if value := f.y.unit.spell(v); picture.TextWidth(value, textSize-1, false) <= width.Points()+4 {
					f.write(vg.Point{X: middle, Y: top + 4}, value, picture.Middle)
				}
			}
		}
	}))
	f.drawLevels()
}

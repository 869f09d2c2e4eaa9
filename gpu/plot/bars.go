package plot

import (
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

func (f *frame) bars() {
	labelColumns(&f.plot.X, f.labels, f.pic.Width-100, min(widest(f.labels)+8, 48), wrap)
	y := f.y
	if y.log {
		y.min /= 2 // or the shortest bar would have no height
	}
	f.scaleY(y, true)
	f.plot.Add(plotter(func(area draw.Canvas, x, y func(float64) vg.Length) {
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
					errorBar(area, draw.LineStyle{Color: f.ink, Width: 1.2}, middle, y(s.lo[k]), y(s.hi[k]))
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

func widest(names []string) (width float64) {
	for _, name := range names {
		width = max(width, picture.TextWidth(name, textSize-1, false))
	}
	return width
}

// wrap breaks a label into at most three lines that fit the room.
func wrap(label string, room float64) string {
	var lines []string
	for _, word := range strings.Fields(label) {
		if n := len(lines); n == 3 || n > 0 && picture.TextWidth(lines[n-1]+" "+word, textSize-1, false) <= room {
			lines[n-1] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i, line := range lines {
		lines[i] = picture.Fit(line, textSize-1, false, room)
	}
	return strings.Join(lines, "\n")
}

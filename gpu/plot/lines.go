package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

// fewPoints is the most that a line has and still gets marks.
const fewPoints = 40

func (s *series) marked() bool {
	return s.kind == pointsKind || s.kind == lineKind && (len(s.x) == 1 || !s.dashed && len(s.x) <= fewPoints)
}

func lineStyle(i int, s *series) draw.LineStyle {
	style := draw.LineStyle{Color: seriesColor(i), Width: 2}
	if s.dashed {
		style.Width, style.Dashes = 1.6, []vg.Length{6, 4}
	} else if !s.marked() { // without marks, the pattern tells lines apart
		style.Width, style.Dashes = 1.6, [][]vg.Length{nil, {12, 2}, {2, 2}, {9, 2, 2, 2}}[i%4]
	}
	return style
}

func (f *frame) lines() {
	var at []float64
	for _, s := range f.series {
		if len(s.x) > fewPoints {
			at = nil
			break
		}
		at = append(at, s.x...)
	}
	slices.Sort(at)
	f.scaleX(f.x, 0.025, slices.Compact(at))
	f.scaleY(f.visibleY(), false)
	f.drawLevels()
	f.plot.Add(plotter(func(area draw.Canvas, x, y func(float64) vg.Length) {
		for i, s := range f.series {
			place := func(ys []float64) []vg.Point {
				points := make([]vg.Point, len(ys))
				for k, v := range ys {
					points[k] = vg.Point{X: x(s.x[k]), Y: y(v)}
				}
				return points
			}
			points := place(s.y)
			if s.kind == lineKind && len(points) > 1 {
				if s.lo != nil {
					upper := thinLine(place(s.hi))
					slices.Reverse(upper)
					area.FillPolygon(picture.Fade(seriesColor(i), 0.22), inside(area, area.ClipPolygonXY(append(thinLine(place(s.lo)), upper...)))[0])
				}
				style, parts := lineStyle(i, s), inside(area, area.ClipLinesXY(thinLine(points))...)
				if pathLength(parts) > 20*f.pic.Width { // no pattern shows in a scribble, and browsers are slow to draw it
					style.Dashes = nil
				}
				area.StrokeLines(style, parts...)
			} else if s.lo != nil {
				errorBars(area, i, place(s.lo), place(s.hi))
			}
			if s.marked() {
				f.marks(area, i, points)
			}
		}
	}))
}

// marks draws a mark at each point, or small squares, one to a spot, if there are many.
func (f *frame) marks(area draw.Canvas, i int, points []vg.Point) {
	const many, spot = 400, 3
	taken := map[[2]int]bool{}
	points = slices.DeleteFunc(points, func(p vg.Point) bool { return !area.Contains(p) })
	for _, p := range points {
		if len(points) <= many {
			area.DrawGlyph(seriesMark(i), p)
		} else if key := [2]int{int(p.X / spot), int(p.Y / spot)}; !taken[key] {
			taken[key] = true
			corner := vg.Point{X: vg.Length(key[0] * spot), Y: vg.Length(key[1] * spot)}
			f.canvas.box(corner, corner.Add(vg.Point{X: spot, Y: spot}), seriesColor(i))
		}
	}
}

func pathLength(parts [][]vg.Point) (length float64) {
	for _, points := range parts {
		for i := 1; i < len(points); i++ {
			step := points[i].Sub(points[i-1])
			length += math.Hypot(step.X.Points(), step.Y.Points())
		}
	}
	return length
}

// errorBars draws a bar for each point or, if there are many, one over all those in a column of pixels.
func errorBars(area draw.Canvas, i int, lo, hi []vg.Point) {
	const many = 2000
	type bar struct{ x, lo, hi vg.Length }
	var bars []bar
	inColumn := map[int]int{}
	for k := range lo {
		if !area.ContainsX(lo[k].X) {
			continue
		}
		if at, seen := inColumn[int(lo[k].X)]; seen && len(lo) > many {
			bars[at].lo, bars[at].hi = min(bars[at].lo, lo[k].Y), max(bars[at].hi, hi[k].Y)
		} else {
			inColumn[int(lo[k].X)], bars = len(bars), append(bars, bar{lo[k].X, lo[k].Y, hi[k].Y})
		}
	}
	for _, b := range bars {
		errorBar(area, draw.LineStyle{Color: seriesColor(i), Width: 1.2}, b.x, b.lo, b.hi)
	}
}

func errorBar(area draw.Canvas, style draw.LineStyle, x, lo, hi vg.Length) {
	area.StrokeLines(style, area.ClipLinesY([]vg.Point{{X: x - 3, Y: lo}, {X: x + 3, Y: lo}, {X: x, Y: lo}, {X: x, Y: hi}, {X: x - 3, Y: hi}, {X: x + 3, Y: hi}})...)
}

// thinLine keeps the lowest and highest of each run of points within one column of
// pixels, so that a long series costs no more than the picture's width and loses no spike.
func thinLine(points []vg.Point) []vg.Point {
	var out []vg.Point
	for len(points) > 0 {
		n, low, high := 1, 0, 0
		for ; n < len(points) && math.Floor(points[n].X.Points()) == math.Floor(points[0].X.Points()); n++ {
			if points[n].Y < points[low].Y {
				low = n
			} else if points[n].Y > points[high].Y {
				high = n
			}
		}
		for _, i := range slices.Compact([]int{0, min(low, high), max(low, high), n - 1}) {
			out = append(out, points[i])
		}
		points = points[n:]
	}
	return out
}

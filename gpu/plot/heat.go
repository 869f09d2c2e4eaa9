package plot

import (
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/units"
)

type heat struct {
	x, y  side
	z     axis
	cells []float64 // row after row, with NaN for a value that has no colour
	gaps  int       // how many those are
}

const (
	maxCells = 1 << 28
	// mostBoxes is the most cells that are each a shape. More become an image.
	mostBoxes = 48 * 48
	scaleRoom = 100 // beside the cells
)

// Heat begins a heat map, in which z[j][i] colours the cell in column x[i] and row
// y[j]. x and y are slices of numbers or of any labels; z is a slice of rows of numbers or
// durations. The name says what the colours mean. A nil x or y counts from 0, and with a nil y
// the first row is at the top, as in an image. A NaN or an infinity is drawn in red, and counted.
func Heat(name string, x, y, z any) *Chart {
	rows := list("Heat", "z", z)
	if _, _, flat := number(rows.Index(0)); flat {
		fail("Heat", "z is %T, not a slice of rows; for a flat slice, call plot.Field(name, z, width)", z)
	}
	row := func(j int) (string, reflect.Value) {
		name := fmt.Sprintf("z[%d]", j)
		return name, list("Heat", name, rows.Index(j).Interface())
	}
	_, first := row(0)
	h := &heat{x: newSide("x", x, first.Len()), y: newSide("y", y, rows.Len())}
	sameLength("Heat", "y", h.y.n, "z, with a row for each,", rows.Len())
	columns := "x"
	if x == nil {
		columns = "z[0]"
	}
	return h.fill("Heat", name, func(j int) (string, reflect.Value) {
		name, values := row(j)
		sameLength("Heat", columns, h.x.n, name, values.Len())
		return name, values
	})
}

// Field begins a heat map of a flat slice, such as a buffer's Download, that holds rows of
// width values one after another. It is Heat with nil axes.
func Field(name string, values any, width int) *Chart {
	v := list("Field", "values", values)
	if width < 1 || v.Len()%width != 0 {
		fail("Field", "%s values don't make whole rows of %d; pass the number of values in one row", units.Count(v.Len()), width)
	}
	h := &heat{x: side{n: width}, y: side{n: v.Len() / width}}
	return h.fill("Field", name, func(int) (string, reflect.Value) { return "values", v })
}

// fill copies the cells from as many parts as it takes, and returns their chart.
func (h *heat) fill(op, label string, part func(i int) (name string, values reflect.Value)) *Chart {
	if h.x.n > maxCells/h.y.n {
		fail(op, "%d by %d is more than the %s cells that a heat map can have; pass a part", h.x.n, h.y.n, units.Count(maxCells))
	}
	h.z.label, h.cells = label, make([]float64, h.x.n*h.y.n)
	for i, rest := 0, h.cells; len(rest) > 0; i++ {
		name, values := part(i)
		c := column{values: rest[:values.Len()]}
		c.read(op, name, values)
		for k, v := range c.values {
			if !drawable(v) {
				c.values[k] = math.NaN()
				h.gaps++
			}
		}
		h.z.admit(op, name, c)
		h.z.note(c)
		rest = rest[len(c.values):]
	}
	c := newChart()
	c.heat = h
	c.x.note(column{timed: h.x.timed})
	c.y.note(column{timed: h.y.timed})
	return c
}

// blank reports whether no cell has a colour of the scale.
func (h *heat) blank() bool { return h.z.min > h.z.max }

// fitted returns the chart with a heat map's colours, and its count of gaps, fitted to the cells that are shown.
func (c *Chart) fitted() *Chart {
	if c.heat == nil {
		return c
	}
	fitted, h := *c, *c.heat
	columns, rows := h.x.shown(c.x), h.y.shown(c.y)
	if len(columns)*len(rows) == len(h.cells) {
		return c
	}
	fitted.heat, h.z.used, h.gaps = &h, false, 0
	part := column{values: make([]float64, len(columns))}
	for _, row := range rows {
		for i, column := range columns {
			if part.values[i] = h.cells[row*h.x.n+column]; math.IsNaN(part.values[i]) {
				h.gaps++
			}
		}
		h.z.note(part)
	}
	return &fitted
}

// scale returns the values at the ends of the colour scale.
func (h *heat) scale() (lo, hi float64) {
	if h.blank() {
		return h.z.limit(1, 1)
	}
	return h.z.limit(h.z.min, h.z.max)
}

func (h *heat) gapNote() string { return units.Count(h.gaps) + " NaN or Inf" }

// aspect returns the height of the cells over their width if they are an image's, which are square, or else 0.
func (c *Chart) aspect() float64 {
	h := c.heat
	if h == nil || !h.x.counted() || !h.y.counted() || len(h.cells) <= mostBoxes {
		return 0
	}
	columns, rows := len(h.x.shown(c.x)), len(h.y.shown(c.y))
	if min(columns, rows) <= fewCounted {
		return 0
	}
	const most = 6 // a thinner strip is stretched
	return min(max(float64(rows)/float64(columns), 1.0/most), most)
}

func (f *frame) heatMap() {
	h := f.heat
	f.right = scaleRoom
	columns, rows := h.x.shown(f.x), h.y.shown(f.y)
	height := max(f.pic.Height-f.top-50-f.names.depth(), 1)
	width := f.pic.Width - scaleRoom - 50
	if aspect := f.aspect(); aspect != 0 {
		width, height = min(width, height/aspect), min(height, width*aspect)
	}
	if ticks := h.x.ticks(f.x, columns, int(width/65)); ticks != nil {
		setScale(&f.plot.X, false, -0.5, float64(len(columns))-0.5, ticks)
	} else {
		f.names.label(&f.plot.X)
	}
	if ticks := h.y.ticks(f.y, rows, max(int(height/45), 2)); ticks != nil {
		setScale(&f.plot.Y, false, -0.5, float64(len(rows))-0.5, ticks)
	} else {
		names := h.y.names(f.y, rows)
		names.texts = picture.FitApart(names.texts, textSize-1, f.pic.Width/5)
		names.stride = int(math.Ceil((lineHeight + 1) * float64(len(names.texts)) / height))
		names.label(&f.plot.Y)
	}
	if h.y.counted() {
		f.plot.Y.Scale = downwards
	}
	f.plot.Add(plotter(func(area draw.Canvas, x, y func(float64) vg.Length) {
		if len(columns)*len(rows) > mostBoxes {
			f.image(area, columns, rows)
		} else {
			f.boxes(x, y, columns, rows)
		}
		f.colorScale(area)
	}))
}

func (f *frame) boxes(x, y func(float64) vg.Length, columns, rows []int) {
	h := f.heat
	lo, hi := h.scale()
	width, height := x(1)-x(0), max(y(1)-y(0), y(0)-y(1))
	gap := vg.Length(0)
	if min(width, height) > 12 {
		gap = 0.5
	}
	half := vg.Point{X: width/2 - gap, Y: height/2 - gap}
	for j, row := range rows {
		for i, column := range columns {
			v, middle := h.cells[row*h.x.n+column], vg.Point{X: x(float64(i)), Y: y(float64(j))}
			share := h.z.share(lo, hi, v)
			fill, text := gapColor, ""
			if !math.IsNaN(v) {
				fill, text = heatColor(share), h.z.unit.spell(v)
			}
			f.canvas.box(middle.Sub(half), middle.Add(half), fill)
			if height < 14 || width < 20 || picture.TextWidth(text, textSize-1, false) >= width.Points()-4 {
				continue
			}
			ink := picture.RGB(0xffffff)
			if share > 0.5 {
				ink = picture.RGB(0x000000)
			}
			f.pic.Write(picture.Text{At: f.canvas.place(middle.Sub(vg.Point{Y: 4})), Text: text, Size: textSize - 1, Color: ink, Anchor: picture.Middle})
		}
	}
}

func (f *frame) colorScale(area draw.Canvas) {
	const steps = 48
	h, left, height := f.heat, area.Max.X+12, area.Size().Y
	if h.gaps > 0 {
		at := vg.Point{X: left, Y: area.Max.Y + 8}
		f.canvas.box(at, at.Add(vg.Point{X: 12, Y: 10}), gapColor)
		f.write(at.Add(vg.Point{X: -5, Y: 1}), h.gapNote(), picture.End)
	}
	if h.blank() {
		return
	}
	for i := range steps {
		bottom := area.Min.Y + height*vg.Length(i)/steps
		f.canvas.box(vg.Point{X: left, Y: bottom}, vg.Point{X: left + 12, Y: bottom + height/steps + 0.5}, heatColor(float64(i)/(steps-1)))
	}
	lo, hi := h.scale()
	bottom, top := h.z.unit.spell(lo), h.z.unit.spell(hi)
	if h.z.min < lo {
		bottom = "≤ " + bottom
	}
	if h.z.max > hi {
		top = "≥ " + top
	}
	f.write(vg.Point{X: left + 17, Y: area.Min.Y}, bottom, picture.Start)
	f.write(vg.Point{X: left + 17, Y: area.Max.Y - 8}, top, picture.Start)
	f.pic.Write(picture.Text{
		At: f.canvas.place(vg.Point{X: left + 30, Y: area.Center().Y}), Text: picture.Fit(h.z.caption(), textSize, false, height.Points()-40),
		Size: textSize, Color: f.ink, Anchor: picture.Middle, Upright: true,
	})
}

package plot

import (
	"cmp"
	"math"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/text/plain"
)

const (
	margin   = 10.0
	textSize = 12.0
)

// A frame is one drawing of a chart.
type frame struct {
	*Chart
	theme
	pic    *picture.Picture
	canvas *canvas
	plot   *gonum.Plot
	names  columnLabels
	top    float64 // where the plot starts, below the title and legend
	right  float64 // the room to leave beside it
}

// plotter adapts a function to gonum's interface. It gets the data area and the
// functions from values to positions.
type plotter func(area draw.Canvas, x, y func(float64) vg.Length)

func (f plotter) Plot(area draw.Canvas, p *gonum.Plot) {
	x, y := p.Transforms(&area)
	const far = 1e12 // from any farther outside, a line could not be cut exactly
	f(area, within(x, -far, far), within(y, -far, far))
}

func (c *Chart) render(t theme) *picture.Picture { return renderLevel(t, c)[0] }

// renderLevel draws charts equally high, with the tops of their plots level.
func renderLevel(t theme, charts ...*Chart) []*picture.Picture {
	frames, height, top := make([]*frame, len(charts)), 0.0, 0.0
	for _, c := range charts {
		_, own := c.extent()
		height = max(height, own)
	}
	for i, c := range charts {
		width, _ := c.extent()
		pic := &picture.Picture{Width: width / c.zoom(), Height: height / c.zoom(), Title: c.heading(), Background: t.background}
		f := &frame{Chart: c.fitted(), theme: t, pic: pic, canvas: newCanvas(pic), plot: gonum.New(), names: c.columns(pic.Width), top: margin, right: 2 * margin}
		f.header()
		f.legend()
		frames[i], top = f, max(top, f.top*c.zoom())
	}
	pictures := make([]*picture.Picture, len(charts))
	for i, f := range frames {
		f.top = top / f.zoom()
		f.draw()
		pictures[i] = f.pic.Zoomed(f.zoom())
	}
	return pictures
}

// extent returns the picture's size. One that is not given grows to hold large text.
func (c *Chart) extent() (width, height float64) {
	zoom, aspect := c.zoom(), c.aspect()
	if aspect == 0 {
		width = cmp.Or(c.width, max(defaultWidth, 320*zoom))
		return width, cmp.Or(c.height, math.Ceil(max(defaultHeight, 200*zoom)+c.columns(width/zoom).depth()*zoom))
	}
	const side, beside, aboveAndBelow = 420.0, scaleRoom + 60, 80
	width = cmp.Or(c.width, math.Ceil(max(min(side/aspect, 520), 160*zoom)+beside*zoom))
	return width, cmp.Or(c.height, math.Ceil(max(min((width-beside*zoom)*aspect, side), 60*zoom)+aboveAndBelow*zoom))
}

func (f *frame) draw() {
	f.styleAxes()
	switch {
	case f.heat != nil:
		f.heatMap()
	case len(f.series) == 0:
		return
	case f.series[0].kind == barKind:
		f.bars()
	case f.series[0].kind == histKind:
		f.histograms()
	default:
		f.lines()
	}
	area := draw.Crop(draw.NewCanvas(f.canvas, vg.Length(f.pic.Width), vg.Length(f.pic.Height)), margin, -vg.Length(f.right), margin, -vg.Length(f.top))
	if aspect := vg.Length(f.aspect()); aspect != 0 {
		data := f.plot.DataCanvas(area)
		size := data.Size()
		area = draw.Crop(area, 0, min(size.Y/aspect-size.X, 0), max(size.Y-size.X*aspect, 0), 0)
	}
	f.plot.Draw(area)
}

// write puts text at a point of gonum's canvas.
func (f *frame) write(at vg.Point, s string, anchor picture.Anchor) {
	f.pic.Write(picture.Text{At: f.canvas.place(at), Text: s, Size: textSize - 1, Color: f.ink, Anchor: anchor})
}

func (f *frame) header() {
	origin := f.inferOrigin()
	stamp := picture.Text{Text: origin.stamp(), Size: textSize, Bold: origin == simulated, Color: simulatedInk, Anchor: picture.End}
	if f.title == "" && stamp.Text == "" {
		return
	}
	room := f.pic.Width - 2*margin
	if stamp.Text != "" {
		stamp.Size *= min(1, (room-margin)/picture.TextWidth(stamp.Text, textSize, stamp.Bold)) // it is never cut
		stamp.At = picture.Point{X: f.pic.Width - 2*margin, Y: f.top + 12}
		f.pic.Write(stamp)
		if f.title != "" && picture.TextWidth(f.title, 14, true)+picture.TextWidth(stamp.Text, textSize, stamp.Bold)+2*margin > room {
			f.top += 16
		}
	}
	f.pic.Write(picture.Text{At: picture.Point{X: margin, Y: f.top + 12}, Text: picture.Fit(f.title, 14, true, room), Size: 14, Bold: true, Color: f.ink})
	f.top += 24
}

// legend lists the series in rows above the plot, where it can hide no data.
func (f *frame) legend() {
	if f.heat != nil && f.heat.gaps > 0 {
		f.top += 18 // for their number, above the colour scale
	}
	if len(f.series) == 0 || len(f.series) == 1 && f.ownLabel() == "" {
		return
	}
	whole := draw.NewCanvas(f.canvas, vg.Length(f.pic.Width), vg.Length(f.pic.Height))
	x, drawn := margin, false
	names := make([]string, len(f.series))
	for i, s := range f.series {
		names[i] = s.name
	}
	for i, name := range picture.FitApart(names, textSize, f.pic.Width/2) {
		s := f.series[i]
		if name == "" {
			continue
		}
		width := 28 + picture.TextWidth(name, textSize, false)
		if x+width > f.pic.Width-margin {
			if f.top > f.pic.Height/3 {
				break
			}
			x, f.top = margin, f.top+18
		}
		at := vg.Point{X: vg.Length(x + 11), Y: vg.Length(f.pic.Height - f.top - 7)}
		switch s.kind {
		case barKind, histKind:
			f.canvas.box(at.Sub(vg.Point{X: 2, Y: 5}), at.Add(vg.Point{X: 10, Y: 5}), seriesColor(i))
		case lineKind:
			whole.StrokeLine2(lineStyle(i, s), at.X-11, at.Y, at.X+11, at.Y)
		}
		if s.marked() {
			whole.DrawGlyph(seriesMark(i), at)
		}
		f.pic.Write(picture.Text{At: picture.Point{X: x + 28, Y: f.top + 11}, Text: name, Size: textSize, Color: f.ink})
		x, drawn = x+width+18, true
	}
	if drawn {
		f.top += 24
	}
}

// ownLabel returns the user's label for the axis that a lone series would otherwise name.
func (f *frame) ownLabel() string {
	if f.series[0].kind == histKind {
		return f.x.label
	}
	return f.y.label
}

func (f *frame) styleAxes() {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: textSize}
	f.plot.BackgroundColor = nil
	for _, a := range []*gonum.Axis{&f.plot.X, &f.plot.Y} {
		a.Label.TextStyle.Font, a.Label.TextStyle.Color, a.Label.Padding = sans, f.ink, 6
		a.Tick.Label.Font, a.Tick.Label.Color = font.From(sans, textSize-1), f.ink
		a.Tick.Length, a.Width, a.Padding = 0, 0, 4
	}
	x, y := f.x, f.y
	if len(f.series) == 1 && f.series[0].kind == histKind {
		x.label = cmp.Or(x.label, f.series[0].name)
	} else if len(f.series) == 1 {
		y.label = cmp.Or(y.label, f.series[0].name)
	}
	f.plot.X.Label.Text = picture.Fit(plain.Line(x.caption()), textSize, false, f.pic.Width-100)
	f.plot.Y.Label.Text = picture.Fit(plain.Line(y.caption()), textSize, false, f.pic.Height-f.top-50-f.names.depth())
}

// scaleX sets the range and ticks of the x axis. at lists the data's own values, sorted.
func (f *frame) scaleX(a axis, pad float64, at []float64) {
	lo, hi := a.span(pad, false)
	n := int(f.pic.Width / 80)
	if a.log && a.unit == "" && a.max < 1e4 {
		n = int(f.pic.Width / 50)
	}
	setScale(&f.plot.X, a.log, lo, hi, a.ticks(lo, hi, n, at))
}

// scaleY sets the y axis, and draws its grid and the chart's levels. It starts at 0
// if asked, or if that hides little, so that heights can be compared.
func (f *frame) scaleY(a axis, fromZero bool) {
	lo, hi := a.span(0.07, fromZero || a.min >= 0 && a.min < a.max*0.7)
	ticks := a.ticks(lo, hi, int((f.pic.Height-f.top-f.names.depth())/45), nil)
	setScale(&f.plot.Y, a.log, lo, hi, ticks)
	f.plot.Add(plotter(func(area draw.Canvas, _, y func(float64) vg.Length) {
		rule := func(at vg.Length, t theme) {
			f.canvas.box(vg.Point{X: area.Min.X, Y: at - 0.5}, vg.Point{X: area.Max.X, Y: at + 0.5}, t.grid)
		}
		for _, t := range ticks {
			rule(y(t.Value), f.theme)
		}
		rule(area.Min.Y, theme{grid: f.ink})
	}))
}

func setScale(a *gonum.Axis, log bool, lo, hi float64, ticks []gonum.Tick) {
	a.Min, a.Max, a.Tick.Marker = lo, hi, gonum.ConstantTicks(ticks)
	if log {
		a.Scale = gonum.LogScale{}
	}
}

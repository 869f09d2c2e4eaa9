package plot

import (
	"image"
	"image/color"
	"math"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

// canvas lets gonum/plot draw into a picture, a point to a pixel. gonum's own SVG
// relies on styles, which GitHub strips, and its PNG is several times the size.
type canvas struct {
	pic *picture.Picture
	pen
	saved []pen
}

type pen struct {
	color  color.NRGBA
	width  float64
	dash   []float64
	origin complex128 // a point p is drawn at origin + p*turn
	turn   complex128
}

func newCanvas(pic *picture.Picture) *canvas { return &canvas{pic: pic, pen: pen{width: 1, turn: 1}} }

func (c *canvas) SetLineWidth(w vg.Length) { c.width = float64(w) }

func (c *canvas) SetLineDash(pattern []vg.Length, _ vg.Length) {
	c.dash = nil
	for _, d := range pattern {
		c.dash = append(c.dash, float64(d))
	}
}

func (c *canvas) SetColor(col color.Color) {
	if col == nil {
		col = color.Black
	}
	c.color = color.NRGBAModel.Convert(col).(color.NRGBA)
}

func (c *canvas) Rotate(rad float64) { c.turn *= complex(math.Cos(rad), math.Sin(rad)) }

func (c *canvas) Translate(p vg.Point) { c.origin += complex(p.X.Points(), p.Y.Points()) * c.turn }

func (c *canvas) Push() { c.saved = append(c.saved, c.pen) }

func (c *canvas) Pop() { c.pen, c.saved = c.saved[len(c.saved)-1], c.saved[:len(c.saved)-1] }

func (c *canvas) Scale(_, _ float64) { panic("plot: no chart scales its canvas") }

func (c *canvas) DrawImage(vg.Rectangle, image.Image) { panic("plot: no chart holds an image") }

func (c *canvas) place(p vg.Point) picture.Point {
	z := c.origin + complex(p.X.Points(), p.Y.Points())*c.turn
	return picture.Point{X: real(z), Y: c.pic.Height - imag(z)}
}

// outlines returns the path's unbroken parts, with arcs as short lines.
func (c *canvas) outlines(path vg.Path) (parts [][]picture.Point) {
	var part []picture.Point
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			parts, part = append(parts, part), []picture.Point{c.place(step.Pos)}
		case vg.ArcComp:
			const segments = 12
			for i := 1; i <= segments; i++ {
				sin, cos := math.Sincos(step.Start + step.Angle*float64(i)/segments)
				part = append(part, c.place(step.Pos.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(step.Radius))))
			}
		case vg.CloseComp:
			part = append(part, part[:min(1, len(part))]...)
		default:
			part = append(part, c.place(step.Pos))
		}
	}
	return append(parts, part)
}

func (c *canvas) Stroke(path vg.Path) {
	if c.width <= 0 {
		return
	}
	for _, points := range c.outlines(path) {
		c.pic.Draw(picture.Path{Points: points, Color: c.color, Width: c.width, Dash: c.dash})
	}
}

func (c *canvas) Fill(path vg.Path) {
	for _, points := range c.outlines(path) {
		c.pic.Draw(picture.Path{Points: points, Color: c.color})
	}
}

// box fills the rectangle between two corners.
func (c *canvas) box(a, b vg.Point, col color.NRGBA) {
	p, q := c.place(a), c.place(b)
	c.pic.Fill(picture.Rect{X: min(p.X, q.X), Y: min(p.Y, q.Y), W: math.Abs(p.X - q.X), H: math.Abs(p.Y - q.Y), Color: col})
}

func (c *canvas) FillString(f font.Face, at vg.Point, text string) {
	c.pic.Write(picture.Text{
		At: c.place(at), Text: text, Size: f.Font.Size.Points(), Color: c.color,
		Bold: f.Font.Weight == xfont.WeightBold, Upright: imag(c.turn) > 0.5,
	})
}

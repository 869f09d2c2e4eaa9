// Package picture is what charts, timelines and counters share: a list of shapes that is
// written as small SVG, PNG or PDF, with their colours and fonts.
package picture

import (
	"image"
	"image/color"

	"github.com/gpunb/gpunb/gpu/text/plain"
)

// Picture is a list of shapes, in CSS pixels from the top left corner.
type Picture struct {
	Width, Height float64
	Title         string      // read out in place of the picture
	Background    color.NRGBA // transparent if zero
	shapes        []any
}

// Point is a position in a picture.
type Point struct{ X, Y float64 }

// Rect is a filled rectangle.
type Rect struct {
	X, Y, W, H float64
	Color      color.NRGBA
}

// Path is a line through points, or the area inside them if Width is 0.
type Path struct {
	Points []Point
	Color  color.NRGBA
	Width  float64
	Dash   []float64
}

// Text is one line of text. At is on its baseline.
type Text struct {
	At      Point
	Text    string
	Size    float64
	Bold    bool
	Color   color.NRGBA
	Anchor  Anchor
	Upright bool // turned a quarter, to be read from below
}

// Image is pixels, stretched over a rectangle with no smoothing. Their colours are opaque.
type Image struct {
	X, Y, W, H float64
	Pixels     *image.Paletted
}

// Anchor says which part of a text lies at its position.
type Anchor int

// The anchors.
const (
	Start Anchor = iota
	Middle
	End
)

// Fill adds a rectangle.
func (p *Picture) Fill(r Rect) { p.shapes = append(p.shapes, r) }

// Draw adds a path.
func (p *Picture) Draw(path Path) {
	if len(path.Points) > 1 {
		p.shapes = append(p.shapes, path)
	}
}

// Write adds a text.
func (p *Picture) Write(t Text) {
	if t.Text = plain.Line(t.Text); t.Text != "" {
		p.shapes = append(p.shapes, t)
	}
}

// Show adds an image.
func (p *Picture) Show(img Image) { p.shapes = append(p.shapes, img) }

// Place adds another picture's shapes, with its top left corner at a point.
func (p *Picture) Place(other *Picture, at Point) { p.add(other, at, 1) }

// Zoomed returns the picture with every length multiplied.
func (p *Picture) Zoomed(by float64) *Picture {
	zoomed := &Picture{Width: p.Width * by, Height: p.Height * by, Title: p.Title, Background: p.Background}
	zoomed.add(p, Point{}, by)
	return zoomed
}

func (p *Picture) add(other *Picture, at Point, zoom float64) {
	moved := func(q Point) Point { return Point{q.X*zoom + at.X, q.Y*zoom + at.Y} }
	for _, s := range other.shapes {
		switch s := s.(type) {
		case Rect:
			corner := moved(Point{s.X, s.Y})
			p.Fill(Rect{corner.X, corner.Y, s.W * zoom, s.H * zoom, s.Color})
		case Image:
			corner := moved(Point{s.X, s.Y})
			p.Show(Image{corner.X, corner.Y, s.W * zoom, s.H * zoom, s.Pixels})
		case Path:
			path := Path{Points: make([]Point, len(s.Points)), Color: s.Color, Width: s.Width * zoom}
			for i, q := range s.Points {
				path.Points[i] = moved(q)
			}
			for _, length := range s.Dash {
				path.Dash = append(path.Dash, length*zoom)
			}
			p.Draw(path)
		case Text:
			s.At, s.Size = moved(s.At), s.Size*zoom
			p.Write(s)
		}
	}
}

// RGB returns the opaque colour 0xRRGGBB.
func RGB(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Fade returns c with an opacity from 0 to 1.
func Fade(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255*opacity + 0.5)
	return c
}

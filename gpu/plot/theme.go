package plot

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

type theme struct {
	background, ink, grid color.NRGBA
	detail                float64 // how many of an image's pixels go to one of the picture's
}

var (
	// onAnything has no background, and ink halfway between black and white.
	onAnything = theme{ink: picture.RGB(0x7a808a), grid: picture.Fade(picture.RGB(0x808080), 0.22), detail: 1}
	onPaper    = theme{background: picture.RGB(0xffffff), ink: picture.RGB(0x30343b), grid: picture.RGB(0xe4e6ea), detail: 2}

	simulatedInk = picture.RGB(0xb8690a)
	gapColor     = picture.RGB(0xe8202a) // in a heat map, which has no other red
)

// palette follows the hues of Okabe and Ito, which the colour-blind can tell apart,
// at a lightness that stands out from both white and black.
var palette = []color.NRGBA{
	picture.RGB(0x1f78d1), picture.RGB(0xe06a10), picture.RGB(0x009e73),
	picture.RGB(0xc565a0), picture.RGB(0x8c8c8c), picture.RGB(0xa88f00), picture.RGB(0x7a5cd6),
}

func seriesColor(i int) color.NRGBA { return palette[i%len(palette)] }

// seriesMark has fewer shapes than the palette has colours, so that no pair repeats soon.
func seriesMark(i int) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{
		draw.CircleGlyph{},
		polygon{{X: -.85, Y: -.85}, {X: .85, Y: -.85}, {X: .85, Y: .85}, {X: -.85, Y: .85}},
		polygon{{X: -1.2, Y: -.9}, {X: 1.2, Y: -.9}, {Y: 1.2}},
		polygon{{X: -1.25}, {Y: -1.25}, {X: 1.25}, {Y: 1.25}},
		polygon{{X: -1.2, Y: .9}, {X: 1.2, Y: .9}, {Y: -1.2}},
	}
	return draw.GlyphStyle{Color: seriesColor(i), Radius: 3.5, Shape: shapes[i%len(shapes)]}
}

// polygon is a mark, with corners in units of its radius.
type polygon []vg.Point

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	corners := make([]vg.Point, len(p))
	for i, corner := range p {
		corners[i] = at.Add(corner.Scale(style.Radius))
	}
	c.FillPolygon(style.Color, corners)
}

// shades is how many colours a heat map has.
const shades = 96

func shade(share float64) uint8 { return uint8(min(max(share, 0), 1)*(shades-1) + 0.5) }

// heatColor runs from dark blue to yellow, growing steadily lighter, so that it
// reads the same in grey.
func heatColor(share float64) color.NRGBA {
	stops := []color.NRGBA{
		picture.RGB(0x35306e), picture.RGB(0x32648e), picture.RGB(0x21918c), picture.RGB(0x63c560), picture.RGB(0xf7e335),
	}
	at := float64(shade(share)) / (shades - 1) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*(at-float64(i))) }
	a, b := stops[i], stops[i+1]
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: 255}
}

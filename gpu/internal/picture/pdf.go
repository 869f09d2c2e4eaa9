package picture

import (
	"bytes"
	"image"
	"image/color"
	"strconv"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/gpunb/gpunb/gpu/text/plain"
)

// PDF returns the picture as one page, a point to a pixel. It embeds the letters that it uses,
// and has a fixed date, so that the same picture gives the same bytes.
func (p *Picture) PDF() []byte {
	d := page{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: p.Width, Ht: p.Height}})}
	d.SetCatalogSort(true)
	d.SetCreationDate(time.Unix(0, 0).UTC())
	d.SetModificationDate(time.Unix(0, 0).UTC())
	d.SetTitle(basicPlane(plain.Line(p.Title)), true)
	d.SetAutoPageBreak(false, 0)
	d.AddPage()
	d.SetLineCapStyle("butt")
	d.SetLineJoinStyle("round")
	if p.Background.A != 0 {
		d.rect(Rect{W: p.Width, H: p.Height, Color: p.Background})
	}
	widths := map[int]bool{}
	for _, s := range p.shapes {
		switch s := s.(type) {
		case Rect:
			d.rect(s)
		case Path:
			d.path(s)
		case Text:
			d.text(s)
		case Image:
			d.image(s, widths)
		}
	}
	var buf bytes.Buffer
	if err := d.Output(&buf); err != nil {
		panic("picture: " + err.Error()) // it is given only the embedded fonts and images made here
	}
	return buf.Bytes()
}

// basicPlane replaces the characters that fpdf cannot spell in a title.
func basicPlane(s string) string {
	return string(bytes.Map(func(r rune) rune { return min(r, '\uFFFD') }, []byte(s)))
}

type page struct{ *fpdf.Fpdf }

func (d page) color(c color.NRGBA) {
	r, g, b := int(c.R), int(c.G), int(c.B)
	d.SetFillColor(r, g, b)
	d.SetDrawColor(r, g, b)
	d.SetTextColor(r, g, b)
	if was, _ := d.GetAlpha(); was != float64(c.A)/255 {
		d.SetAlpha(float64(c.A)/255, "Normal")
	}
}

func (d page) rect(s Rect) {
	d.color(s.Color)
	d.Rect(s.X, s.Y, s.W, s.H, "F")
}

// image pads an image, out of sight, to a width that is not taken: fpdf writes those of one width in any order.
func (d page) image(s Image, taken map[int]bool) {
	size := s.Pixels.Rect.Size()
	width := size.X
	for taken[width] {
		width++
	}
	taken[width] = true
	padded := image.NewPaletted(image.Rect(0, 0, width, size.Y), s.Pixels.Palette)
	for i := range padded.Pix {
		padded.Pix[i] = s.Pixels.ColorIndexAt(min(i%width, size.X-1), i/width)
	}
	name, options := strconv.Itoa(width), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	d.RegisterImageOptionsReader(name, options, bytes.NewReader(encodePNG(padded)))
	d.SetAlpha(1, "Normal")
	d.ClipRect(s.X, s.Y, s.W, s.H, false)
	d.ImageOptions(name, s.X, s.Y, s.W*float64(width)/float64(size.X), s.H, false, options, 0, "")
	d.ClipEnd()
}

func (d page) path(s Path) {
	d.color(s.Color)
	style := "F"
	if s.Width != 0 {
		style = "D"
		d.SetLineWidth(s.Width)
		d.SetDashPattern(s.Dash, 0)
	}
	to := d.MoveTo
	for _, p := range s.Points {
		to(p.X, p.Y)
		to = d.LineTo
	}
	d.DrawPath(style)
}

// text writes what the embedded font has as text, and draws any other letter's outline.
func (d page) text(t Text) {
	d.color(t.Color)
	d.font(t.Bold, t.Size)
	runs, total := t.runs(), 0.0
	for _, run := range runs {
		total += run.width(t.Size)
	}
	x, y := t.At.X-total*float64(t.Anchor)/2, t.At.Y
	if t.Upright {
		d.TransformBegin()
		defer d.TransformEnd()
		d.TransformRotate(90, t.At.X, t.At.Y)
	}
	for _, run := range runs {
		switch run.font {
		case fonts[t.Bold]():
			d.Text(x, y, run.text)
		case nil:
			frame, halves := codeBox(run.text, Point{x, y}, t.Size)
			d.SetLineWidth(t.Size / 20)
			d.SetDashPattern(nil, 0)
			d.Rect(frame.X, frame.Y, frame.W, frame.H, "D")
			for _, half := range halves {
				half.Color = t.Color
				d.text(half)
			}
			d.font(t.Bold, t.Size)
		default:
			d.outline(run, x, y, t.Size)
		}
		x += run.width(t.Size)
	}
}

func (d page) font(bold bool, size float64) {
	style, ttf := "", liberationsansregular.TTF
	if bold {
		style, ttf = "B", liberationsansbold.TTF
	}
	d.AddUTF8FontFromBytes("LiberationSans", style, ttf) // only the first time
	d.SetFont("LiberationSans", style, size)
}

// outline takes no errors: a run holds only letters that its font has.
func (d page) outline(r run, x, y, size float64) {
	var buf sfnt.Buffer
	for _, letter := range r.text {
		glyph, _ := r.font.GlyphIndex(&buf, letter)
		advance, _ := r.font.GlyphAdvance(&buf, glyph, fixed.I(em), font.HintingNone)
		segments, _ := r.font.LoadGlyph(&buf, glyph, fixed.I(em), nil)
		length := func(v fixed.Int26_6) float64 { return float64(v) / 64 * size / em }
		var last Point
		for _, s := range segments {
			var p [3]Point
			for i, arg := range s.Args {
				p[i] = Point{x + length(arg.X), y + length(arg.Y)}
			}
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				d.MoveTo(p[0].X, p[0].Y)
			case sfnt.SegmentOpLineTo:
				d.LineTo(p[0].X, p[0].Y)
			case sfnt.SegmentOpQuadTo: // PDF has only cubic curves
				d.CurveBezierCubicTo((last.X+2*p[0].X)/3, (last.Y+2*p[0].Y)/3, (p[1].X+2*p[0].X)/3, (p[1].Y+2*p[0].Y)/3, p[1].X, p[1].Y)
			case sfnt.SegmentOpCubeTo:
				d.CurveBezierCubicTo(p[0].X, p[0].Y, p[1].X, p[1].Y, p[2].X, p[2].Y)
			}
			last.X, last.Y = d.GetXY()
		}
		if len(segments) > 0 {
			d.DrawPath("F")
		}
		x += length(advance)
	}
}

package picture

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"math"

	"git.sr.ht/~sbinet/gg"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

// PNG returns the picture as a PNG with scale pixels to each of its own.
func (p *Picture) PNG(scale float64) []byte {
	img := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(p.Width*scale-1e-6)), int(math.Ceil(p.Height*scale-1e-6))))
	draw.Draw(img, img.Rect, image.NewUniform(p.Background), image.Point{}, draw.Src)
	r := raster{img: img, dc: gg.NewContextForRGBA(img), scale: scale, faces: map[faceKey]font.Face{}}
	var exact color.Palette
	for _, s := range p.shapes {
		switch s := s.(type) {
		case Rect:
			r.rect(s)
		case Path:
			r.path(s)
		case Text:
			r.text(s)
		case Image:
			draw.NearestNeighbor.Scale(img, r.box(s.X, s.Y, s.W, s.H), s.Pixels, s.Pixels.Rect, draw.Src, nil)
			exact = s.Pixels.Palette
		}
	}
	return encodePNG(quantise(img, exact))
}

func encodePNG(img image.Image) []byte {
	var buf bytes.Buffer
	if err := png.Encode(&buf, img); err != nil {
		panic("picture: " + err.Error()) // only an empty image fails, and every caller sets a size
	}
	return buf.Bytes()
}

// ImageTag returns an HTML img element that holds a PNG. Notebooks show it even
// when they are not trusted.
func ImageTag(png []byte, width float64, alt string) string {
	return fmt.Sprintf(`<img alt="%s" width="%.0f" style="max-width:100%%" src="data:image/png;base64,%s">`,
		html.EscapeString(plain.Line(alt)), width, base64.StdEncoding.EncodeToString(png))
}

type faceKey struct {
	font *opentype.Font
	size float64
}

type raster struct {
	img   *image.RGBA
	dc    *gg.Context
	scale float64
	faces map[faceKey]font.Face
}

// box snaps to whole pixels, which is crisp and compresses well, and never lets a rectangle vanish.
func (r *raster) box(x, y, width, height float64) image.Rectangle {
	at := func(v float64) int { return int(math.Round(v * r.scale)) }
	return image.Rect(at(x), at(y), max(at(x)+1, at(x+width)), max(at(y)+1, at(y+height)))
}

func (r *raster) rect(s Rect) {
	draw.Draw(r.img, r.box(s.X, s.Y, s.W, s.H), image.NewUniform(s.Color), image.Point{}, draw.Over)
}

func (r *raster) face(f *opentype.Font, size float64) font.Face {
	key := faceKey{f, size}
	if r.faces[key] == nil {
		face, err := opentype.NewFace(f, &opentype.FaceOptions{Size: size, DPI: 72})
		if err != nil {
			panic("picture: " + err.Error())
		}
		r.faces[key] = face
	}
	return r.faces[key]
}

func (r *raster) text(t Text) {
	runs, size := t.runs(), t.Size*r.scale
	widths, total := make([]float64, len(runs)), 0.0
	for i, run := range runs {
		if widths[i] = size; run.font != nil {
			widths[i] = float64(font.MeasureString(r.face(run.font, size), run.text)) / 64
		}
		total += widths[i]
	}
	x, y := math.Round(t.At.X*r.scale), math.Round(t.At.Y*r.scale)
	r.dc.Push()
	defer r.dc.Pop()
	r.dc.SetColor(t.Color)
	if t.Upright {
		r.dc.RotateAbout(-math.Pi/2, x, y)
	}
	x -= math.Floor(total) * float64(t.Anchor) / 2
	for i, run := range runs {
		if run.font == nil {
			r.codeBox(run.text, Point{x, y}, size)
		} else {
			r.dc.SetFontFace(r.face(run.font, size))
			r.dc.DrawString(run.text, x, y)
		}
		x += widths[i]
	}
}

func (r *raster) codeBox(letter string, at Point, size float64) {
	frame, halves := codeBox(letter, at, size)
	r.dc.SetLineWidth(size / 20)
	r.dc.DrawRectangle(frame.X, frame.Y, frame.W, frame.H)
	r.dc.Stroke()
	for _, half := range halves {
		r.dc.SetFontFace(r.face(fonts[false](), half.Size))
		r.dc.DrawStringAnchored(half.Text, half.At.X, half.At.Y, 0.5, 0)
	}
}

package picture

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/draw"
	"image/png"
	"math"

	"git.sr.ht/~sbinet/gg"
	"github.com/gpunb/gpunb/gpu/text/plain"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
)

// PNG returns the picture as a PNG with scale pixels to each of its own.
func (p *Picture) PNG(scale float64) []byte {
	img := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(p.Width*scale)), int(math.Ceil(p.Height*scale))))
	draw.Draw(img, img.Rect, image.NewUniform(p.Background), image.Point{}, draw.Src)
	r := raster{img: img, dc: gg.NewContextForRGBA(img), scale: scale, faces: map[faceKey]font.Face{}}
	for _, s := range p.shapes {
		switch s := s.(type) {
		case Rect:
			r.rect(s)
		case Path:
			r.path(s)
		case Text:
			r.text(s)
		}
	}
	var buf bytes.Buffer
	if err := png.Encode(&buf, quantise(img)); err != nil {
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
	size float64
	bold bool
}

type raster struct {
	img   *image.RGBA
	dc    *gg.Context
	scale float64
	faces map[faceKey]font.Face
}

// rect snaps to whole pixels, which is crisp and compresses well, and never lets a rectangle vanish.
func (r *raster) rect(s Rect) {
	at := func(v float64) int { return int(math.Round(v * r.scale)) }
	x, y := at(s.X), at(s.Y)
	box := image.Rect(x, y, max(x+1, at(s.X+s.W)), max(y+1, at(s.Y+s.H)))
	draw.Draw(r.img, box, image.NewUniform(s.Color), image.Point{}, draw.Over)
}

func (r *raster) path(s Path) {
	for _, pt := range s.Points {
		r.dc.LineTo(pt.X*r.scale, pt.Y*r.scale)
	}
	r.dc.SetColor(s.Color)
	if s.Width == 0 {
		r.dc.Fill()
		return
	}
	dashes := make([]float64, len(s.Dash))
	for i, d := range s.Dash {
		dashes[i] = d * r.scale
	}
	r.dc.SetDash(dashes...)
	r.dc.SetLineCapButt()
	r.dc.SetLineWidth(s.Width * r.scale)
	r.dc.Stroke()
}

func (r *raster) text(t Text) {
	key := faceKey{t.Size, t.Bold}
	if r.faces[key] == nil {
		face, err := opentype.NewFace(fonts[t.Bold](), &opentype.FaceOptions{Size: t.Size * r.scale, DPI: 72})
		if err != nil {
			panic("picture: " + err.Error())
		}
		r.faces[key] = face
	}
	x, y := math.Round(t.At.X*r.scale), math.Round(t.At.Y*r.scale)
	r.dc.Push()
	defer r.dc.Pop()
	r.dc.SetFontFace(r.faces[key])
	r.dc.SetColor(t.Color)
	if t.Upright {
		r.dc.RotateAbout(-math.Pi/2, x, y)
	}
	r.dc.DrawStringAnchored(t.Text, x, y, float64(t.Anchor)/2, 0)
}

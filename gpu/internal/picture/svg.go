package picture

import (
	"encoding/base64"
	"fmt"
	"html"
	"image/color"
	"math"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/text/plain"
)

// SVG returns the picture as an SVG document. It needs no styles, since GitHub
// strips them.
func (p *Picture) SVG() string {
	var b strings.Builder
	w, h := short(p.Width), short(p.Height)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%s" height="%s" viewBox="0 0 %s %s" font-family="%s" role="img"><title>%s</title>`,
		w, h, w, h, fontFamily, html.EscapeString(plain.Line(p.Title)))
	if p.Background.A != 0 {
		fmt.Fprintf(&b, `<rect width="%s" height="%s"%s/>`, w, h, paint("fill", p.Background))
	}
	for rest := p.shapes; len(rest) > 0; {
		used := 1
		switch s := rest[0].(type) {
		case Rect:
			used = writeRects(&b, s.Color, rest)
		case Path:
			writePath(&b, s)
		case Text:
			writeText(&b, s)
		case Image:
			fmt.Fprintf(&b, `<image x="%s" y="%s" width="%s" height="%s" preserveAspectRatio="none" image-rendering="optimizeSpeed" `+
				`style="image-rendering:pixelated" xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="data:image/png;base64,%s"/>`,
				short(s.X), short(s.Y), short(s.W), short(s.H), base64.StdEncoding.EncodeToString(encodePNG(s.Pixels)))
		}
		rest = rest[used:]
	}
	b.WriteString("</svg>")
	return b.String()
}

// writeRects writes the leading rectangles of one colour as one path, and returns their number.
func writeRects(b *strings.Builder, c color.NRGBA, shapes []any) (n int) {
	b.WriteString(`<path d="`)
	for _, s := range shapes {
		r, ok := s.(Rect)
		if !ok || r.Color != c {
			break
		}
		b.WriteString("M" + short(r.X) + " " + short(r.Y) + "h" + short(r.W) + "v" + short(r.H) + "h" + short(-r.W) + "z")
		n++
	}
	b.WriteString(`"` + paint("fill", c) + "/>")
	return n
}

func writePath(b *strings.Builder, p Path) {
	b.WriteString(`<path d="M`)
	for i, pt := range p.Points {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(short(pt.X) + " " + short(pt.Y))
	}
	if p.Width == 0 {
		b.WriteString(`z"` + paint("fill", p.Color) + "/>")
		return
	}
	b.WriteString(`" fill="none"` + paint("stroke", p.Color))
	if p.Width != 1 {
		b.WriteString(` stroke-width="` + short(p.Width) + `"`)
	}
	if len(p.Points) > 2 {
		b.WriteString(` stroke-linejoin="round"`)
	}
	if len(p.Dash) > 0 {
		dashes := make([]string, len(p.Dash))
		for i, d := range p.Dash {
			dashes[i] = short(d)
		}
		b.WriteString(` stroke-dasharray="` + strings.Join(dashes, " ") + `"`)
	}
	b.WriteString("/>")
}

func writeText(b *strings.Builder, t Text) {
	x, y := short(t.At.X), short(t.At.Y)
	fmt.Fprintf(b, `<text x="%s" y="%s" font-size="%s"%s`, x, y, short(t.Size), paint("fill", t.Color))
	if t.Bold {
		b.WriteString(` font-weight="bold"`)
	}
	b.WriteString([...]string{Start: "", Middle: ` text-anchor="middle"`, End: ` text-anchor="end"`}[t.Anchor])
	if t.Upright {
		fmt.Fprintf(b, ` transform="rotate(-90 %s %s)"`, x, y)
	}
	b.WriteString(">" + html.EscapeString(t.Text) + "</text>")
}

func paint(attribute string, c color.NRGBA) string {
	s := fmt.Sprintf(` %s="%s"`, attribute, Hex(c))
	if c.A != 255 {
		s += fmt.Sprintf(` %s-opacity="%.2f"`, attribute, float64(c.A)/255)
	}
	return s
}

// Hex returns c as #rrggbb.
func Hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// short spells a length to a tenth of a pixel.
func short(v float64) string {
	return strconv.FormatFloat(math.Round(v*10)/10+0, 'f', -1, 64)
}

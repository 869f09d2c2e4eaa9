package picture

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/text/plain"
)

func TestFit(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Fit("download", 11, false, 100), "download"}, {Fit("download", 11, false, 36), "dow…"}, {Fit("download", 11, false, 15), ""},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestPNGKeepsColoursAndThinShapes(t *testing.T) {
	near, red := RGB(0xfafafa), RGB(0xff0000)
	p := &Picture{Width: 100, Height: 40, Background: RGB(0xffffff)}
	p.Fill(Rect{X: 0, Y: 0, W: 30, H: 40, Color: near})
	p.Fill(Rect{X: 50, Y: 0, W: 0.001, H: 40, Color: red})
	p.Write(Text{At: Point{60, 20}, Text: "shades", Size: 12, Color: RGB(0x2060c0)})
	img, err := png.Decode(bytes.NewReader(p.PNG(2)))
	if err != nil {
		t.Fatal(err)
	}
	for x, want := range map[int]color.NRGBA{10: near, 80: p.Background, 100: red, 101: p.Background} {
		if got := color.NRGBAModel.Convert(img.At(x, 70)); got != want {
			t.Errorf("the pixel at %d is %v, want %v", x, got, want)
		}
	}
}

func FuzzTextStaysTextInSVG(f *testing.F) {
	for _, s := range []string{"</text><script>x</script>", "a&b\"'", "\x00\x1b\xff\uffff", "]]>", "行列"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		p := &Picture{Width: 10, Height: 10, Title: s}
		p.Write(Text{Text: s, Size: 10})
		var doc struct {
			Title string   `xml:"title"`
			Text  []string `xml:"text"`
			Other []string `xml:",any"`
		}
		if err := xml.Unmarshal([]byte(p.SVG()), &doc); err != nil {
			t.Fatal(err)
		}
		if doc.Title != plain.Line(s) || strings.Join(doc.Text, "") != plain.Line(s) || len(doc.Other) > 0 {
			t.Errorf("%q came back as %+v", s, doc)
		}
	})
}

package plot

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

// image draws a heat map's cells as pixels. Where they outnumber those, a pixel has their mean.
// It is a gap if most of them are. While gaps are rare, even one of them is marked, so that none hides.
func (f *frame) image(area draw.Canvas, columns, rows []int) {
	const rare = 50 // one pixel in so many
	h, size := f.heat, area.Size()
	width := min(len(columns), max(int(size.X.Points()*f.detail*f.zoom()), 1))
	height := min(len(rows), max(int(size.Y.Points()*f.detail*f.zoom()), 1))
	type pixel struct {
		sum         float64
		cells, gaps int
	}
	pixels, across := make([]pixel, width*height), make([]int, len(columns))
	for i := range columns {
		across[i] = i * width / len(columns)
	}
	for j, row := range rows {
		y := j * height / len(rows)
		if !h.y.counted() {
			y = height - 1 - y
		}
		line, cells := pixels[y*width:], h.cells[row*h.x.n:]
		for i, column := range columns {
			if p, v := &line[across[i]], cells[column]; math.IsNaN(v) {
				p.gaps++
			} else {
				p.sum, p.cells = p.sum+v, p.cells+1
			}
		}
	}
	touched := 0
	for _, p := range pixels {
		touched += min(p.gaps, 1)
	}

	palette := make(color.Palette, shades, shades+1)
	for i := range palette {
		palette[i] = heatColor(float64(i) / (shades - 1))
	}
	img := image.NewPaletted(image.Rect(0, 0, width, height), append(palette, gapColor))
	lo, hi := h.scale()
	for i, p := range pixels {
		if img.Pix[i] = shades; p.gaps <= p.cells {
			img.Pix[i] = shade(h.z.share(lo, hi, p.sum/float64(p.cells)))
		}
	}
	for i, p := range pixels {
		if p.gaps > 0 && p.gaps <= p.cells && touched*rare <= len(pixels) {
			for k := range 9 {
				img.SetColorIndex(i%width+k%3-1, i/width+k/3-1, shades)
			}
		}
	}
	corner := f.canvas.place(area.Min)
	f.pic.Show(picture.Image{X: corner.X, Y: corner.Y - size.Y.Points(), W: size.X.Points(), H: size.Y.Points(), Pixels: img})
}

// Package bitmap turns images into rows of plain pixels and back, and reads and writes their files.
//
// Its pixels have straight alpha: a colour is not multiplied by its opacity.
package bitmap

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
)

// A Layout is the form of a pixel in memory.
type Layout struct {
	Channels int // 1 for grey, 3 for RGB or 4 for RGBA
	Depth    int // a channel's bytes: 1 for uint8, 2 for uint16, or 4 for float32 from 0 to 1
}

// Size returns a pixel's bytes.
func (l Layout) Size() int { return l.Channels * l.Depth }

// Unpack fills dst with an image's pixels, row by row from the top.
func (l Layout) Unpack(dst []byte, img image.Image) {
	bounds := img.Bounds()
	read, row := rowReader(img), make([]uint16, 4*bounds.Dx())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		interrupt.Poll()
		read(row, y)
		values := l.channels(row)
		switch l.Depth {
		case 1:
			for i, v := range values {
				dst[i] = uint8((uint32(v) + 128) / 257)
			}
		case 2:
			for i, v := range values {
				binary.NativeEndian.PutUint16(dst[2*i:], v)
			}
		default:
			for i, v := range values {
				binary.NativeEndian.PutUint32(dst[4*i:], math.Float32bits(float32(v)/math.MaxUint16))
			}
		}
		dst = dst[len(values)*l.Depth:]
	}
}

// channels reduces a row of RGBA in place.
func (l Layout) channels(row []uint16) []uint16 {
	for x := 0; l.Channels < 4 && x < len(row)/4; x++ {
		r, g, b := row[4*x], row[4*x+1], row[4*x+2]
		if l.Channels == 3 {
			row[3*x], row[3*x+1], row[3*x+2] = r, g, b
		} else {
			row[x] = color.Gray16Model.Convert(color.RGBA64{r, g, b, math.MaxUint16}).(color.Gray16).Y
		}
	}
	return row[:len(row)/4*l.Channels]
}

// rowReader returns a function that gives a row as RGBA of 16 bits.
func rowReader(img image.Image) func(row []uint16, y int) {
	bounds := img.Bounds()
	widen := func(row []uint16, bytes []uint8) {
		for i := range row {
			row[i] = 0x101 * uint16(bytes[i])
		}
	}
	switch img := img.(type) {
	case *image.NRGBA:
		return func(row []uint16, y int) { widen(row, img.Pix[img.PixOffset(bounds.Min.X, y):]) }
	case *image.RGBA, *image.YCbCr, *image.Gray, *image.CMYK: // which package draw converts quickly
		if opaque(img) {
			line := image.NewRGBA(image.Rect(0, 0, bounds.Dx(), 1))
			return func(row []uint16, y int) {
				draw.Draw(line, line.Rect, img, image.Pt(bounds.Min.X, y), draw.Src)
				widen(row, line.Pix)
			}
		}
	}
	return func(row []uint16, y int) {
		for x := range bounds.Dx() {
			c := straight(img.At(bounds.Min.X+x, y))
			row[4*x], row[4*x+1], row[4*x+2], row[4*x+3] = c.R, c.G, c.B, c.A
		}
	}
}

// opaque reports whether an image says that it has no transparency, or cannot say.
func opaque(img image.Image) bool {
	o, ok := img.(interface{ Opaque() bool })
	return !ok || o.Opaque()
}

// straight keeps the colour of a transparent pixel, which color's own conversion loses.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{0x101 * uint16(c.R), 0x101 * uint16(c.G), 0x101 * uint16(c.B), 0x101 * uint16(c.A)}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

// Pack makes an image of pixels, whose memory it takes over. Floats become 8 bits, and
// it returns the count of those that were outside 0 to 1.
func (l Layout) Pack(pixels []byte, width, height int) (img image.Image, clamped int) {
	switch l.Depth {
	case 2:
		for i := 0; i < len(pixels); i += 2 {
			binary.BigEndian.PutUint16(pixels[i:], binary.NativeEndian.Uint16(pixels[i:]))
		}
	case 4:
		bytes := make([]byte, len(pixels)/4)
		for i := range bytes {
			level := math.Round(255 * float64(math.Float32frombits(binary.NativeEndian.Uint32(pixels[4*i:]))))
			if level > 0 {
				bytes[i] = uint8(min(level, 255))
			}
			if float64(bytes[i]) != level {
				clamped++
			}
		}
		pixels, l.Depth = bytes, 1
	}
	if l.Channels == 3 {
		rgba := make([]byte, 0, len(pixels)/3*4)
		for ; len(pixels) > 0; pixels = pixels[l.Size():] {
			rgba = append(append(rgba, pixels[:l.Size()]...), "\xff\xff"[:l.Depth]...)
		}
		pixels, l.Channels = rgba, 4
	}
	switch stride, bounds := width*l.Size(), image.Rect(0, 0, width, height); l {
	case Layout{1, 1}:
		return &image.Gray{Pix: pixels, Stride: stride, Rect: bounds}, clamped
	case Layout{1, 2}:
		return &image.Gray16{Pix: pixels, Stride: stride, Rect: bounds}, clamped
	case Layout{4, 1}:
		return &image.NRGBA{Pix: pixels, Stride: stride, Rect: bounds}, clamped
	default:
		return &image.NRGBA64{Pix: pixels, Stride: stride, Rect: bounds}, clamped
	}
}

// Invisible reports whether every pixel of an image is fully transparent.
func Invisible(img image.Image) bool {
	bounds := img.Bounds()
	read, row := rowReader(img), make([]uint16, 4*bounds.Dx())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		read(row, y)
		for i := 3; i < len(row); i += 4 {
			if row[i] != 0 {
				return false
			}
		}
	}
	return true
}

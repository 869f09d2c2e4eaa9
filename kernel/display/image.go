package display

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"

	"golang.org/x/image/draw"
)

// maxPixels keeps a photograph from adding tens of megabytes to a notebook. It holds 1920 × 1080.
const maxPixels = 1 << 21

// Image displays an image as a PNG. One of over 2 million pixels is scaled down to that.
func Image(img image.Image) { Show(img) }

// PNG displays the contents of a PNG file. It panics if data is something else.
func PNG(data []byte) { Show(encoded("PNG", mimePNG, "\x89PNG\r\n\x1a\n", data)) }

// JPEG displays the contents of a JPEG file. It panics if data is something else.
func JPEG(data []byte) { Show(encoded("JPEG", mimeJPEG, "\xff\xd8\xff", data)) }

// SVG displays SVG source.
func SVG(source string) {
	Show(Bundle{Data: map[string]any{mimeSVG: source, mimeText: "[SVG image]"}})
}

func encoded(format, mime, signature string, data []byte) Bundle {
	if !bytes.HasPrefix(data, []byte(signature)) {
		panic(fmt.Errorf("display.%s: the %d bytes are not a %[1]s file; pass the file's contents, as os.ReadFile returns them", format, len(data)))
	}
	return Bundle{Data: map[string]any{mime: data, mimeText: "[" + format + " image]"}}
}

func imageBundle(img image.Image) Bundle {
	size := img.Bounds().Size()
	data := map[string]any{mimeText: fmt.Sprintf("[image, %d × %d]", size.X, size.Y)}
	if pixels := float64(size.X) * float64(size.Y); pixels > maxPixels {
		scale := math.Sqrt(maxPixels / pixels)
		small := image.NewNRGBA(image.Rect(0, 0, max(int(scale*float64(size.X)), 1), max(int(scale*float64(size.Y)), 1)))
		draw.ApproxBiLinear.Scale(small, small.Rect, img, img.Bounds(), draw.Src, nil)
		img, data[mimeText] = small, fmt.Sprintf("[image, %d × %d, shown at %d × %d]", size.X, size.Y, small.Rect.Dx(), small.Rect.Dy())
	}
	// Only an image with no pixels fails to encode, and its text says as much.
	var buf bytes.Buffer
	if png.Encode(&buf, img) == nil {
		data[mimePNG] = buf.Bytes()
	}
	return Bundle{Data: data}
}

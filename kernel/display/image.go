package display

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
)

// Image displays an image as a PNG.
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
	// Only an image with no pixels fails to encode, and its text says as much.
	var buf bytes.Buffer
	if png.Encode(&buf, img) == nil {
		data[mimePNG] = buf.Bytes()
	}
	return Bundle{Data: data}
}

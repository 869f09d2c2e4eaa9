package gpu

import (
	"image"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/bitmap"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// LoadImage reads a PNG, JPEG, GIF, BMP or TIFF file. A photograph is turned upright, as
// its camera noted. A notebook shows the result, and [Pixels] gives its values.
func LoadImage(path string) image.Image {
	const op = "LoadImage"
	img, err := bitmap.Decode(readFile(op, path), hostHasRoom)
	checkFile(op, path, err)
	return img
}

// SaveImage writes an image to a file whose name ends in .png, .jpg or .jpeg.
func SaveImage(path string, img image.Image) {
	const op = "SaveImage"
	pixelCount(op, img)
	data, err := bitmap.Encode(img, filepath.Ext(path))
	checkFile(op, path, err)
	writeFile(op, path, data)
}

// Pixels returns a copy of an image's pixels, row by row from the top. P is [4]uint8 for
// RGBA, which a kernel takes as uchar4, [3]uint8 for RGB, or uint8 for grey. A channel may
// also be a uint16, or a float32 from 0 to 1. Colours are not multiplied by their alpha.
func Pixels[P any](img image.Image) (pixels []P, width, height int) {
	pixels = internals{}.Pixels(reflect.TypeFor[P](), img).([]P)
	return pixels, img.Bounds().Dx(), img.Bounds().Dy()
}

func (internals) Pixels(t reflect.Type, img image.Image) any {
	const op = "Pixels"
	layout, pixels := pixelLayout(op, elementOf(t)), newSlice(op, t, pixelCount(op, img))
	defer hostWork(op, access(bytesOf(pixels), true))()
	layout.Unpack(bytesOf(pixels), img)
	return pixels.Interface()
}

// Image returns a copy of a slice or a [*Buffer] of pixels as an image, which a notebook
// shows and [SaveImage] writes. The pixels are as from [Pixels], or the same channels in
// a flat slice. Floats become 8 bits.
func Image(pixels any, width, height int) image.Image {
	const op = "Image"
	src := outgoingOf(op, pixels)
	layout := pixelLayout(op, src.elem)
	if width < 1 || height < 1 {
		panic(newError(op, 0, "the size is %d × %d; the width and height must be at least 1", width, height))
	}
	each := src.n / width / height
	if each*width*height != src.n || each != 1 && (layout.Channels != 1 || each != 3 && each != 4) {
		panic(newError(op, 0, "%d elements of %s are not %d × %d pixels; check the width and height", src.n, src.elem.name, width, height))
	}
	layout.Channels *= each
	data := newBytes(op, int64(src.n*src.elem.size))
	src.copyTo(op, data)
	img, clamped := layout.Pack(data, width, height)
	if clamped > 0 {
		notice.Printf("%d of the image's values are not between 0 and 1, and have become black or white. Scale them, or use plot.Heat, which scales for you.", clamped)
	}
	if bitmap.Invisible(img) {
		notice.Printf("The image is invisible, since every pixel's alpha is 0. Set the fourth channel, w in a kernel, to its maximum: 255 for a uchar4.")
	}
	return img
}

func pixelCount(op string, img image.Image) int {
	if v := reflect.ValueOf(img); img == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		panic(newError(op, 0, "the image is nil; make one with gpu.LoadImage or gpu.Image"))
	}
	size := img.Bounds().Size()
	if size.X < 1 || size.Y < 1 || size.X > 4*bitmap.MaxPixels/size.Y {
		panic(newError(op, 0, "the image has %d × %d pixels; it must have from 1 to %d", size.X, size.Y, 4*bitmap.MaxPixels))
	}
	return size.X * size.Y
}

func pixelLayout(op string, e *element) bitmap.Layout {
	if len(e.runs) == 1 && e.flaw == "" {
		r := e.runs[0]
		isChannel := r.kind == signature.Uint && r.size <= 2 || r.kind == signature.Float && r.size == 4
		if isChannel && r.size*r.count == e.size && slices.Contains([]int{1, 3, 4}, r.count) {
			return bitmap.Layout{Channels: r.count, Depth: r.size}
		}
	}
	panic(newError(op, 0, "%s is not a pixel; use [4]uint8 for RGBA, [3]uint8 for RGB or uint8 for grey, or the same of uint16 or float32. gpu.Convert changes a slice's type of number", withArticle(e.name)))
}

package bitmap

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // for Decode
	"image/jpeg"
	"image/png"
	"strings"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp"  // for Decode
	_ "golang.org/x/image/tiff" // for Decode
)

// MaxPixels limits an image that is read: a small file can claim any size.
const MaxPixels = 1 << 28

// Decode reads an image's file, and turns it upright as its EXIF data says. hasRoom
// tells whether so many bytes can be allocated.
func Decode(data []byte, hasRoom func(bytes int64) bool) (image.Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	pixels := int64(config.Width) * int64(config.Height)
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG, JPEG, GIF, BMP or TIFF file; convert it to one, if it is HEIC, WebP or the like")
	case err != nil:
		return nil, unreadable(format, err)
	case max(config.Width, config.Height) > MaxPixels || pixels > MaxPixels:
		return nil, fmt.Errorf("it has %d × %d pixels, and the limit is %d, as in 16384 × 16384; scale it down or cut it up", config.Width, config.Height, MaxPixels)
	case !hasRoom(12 * pixels):
		return nil, fmt.Errorf("the host has too little memory for its %d × %d pixels; scale it down or cut it up", config.Width, config.Height)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(format, err)
	}
	return upright(img, orientation(data, format)), nil
}

func unreadable(format string, err error) error {
	return fmt.Errorf("this %s file is damaged, or of a rare kind (%w); copy it again, or save it as PNG from another program", strings.ToUpper(format), err)
}

var withEXIF = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF}

// orientation returns EXIF's number for how the pixels are stored, or 0.
func orientation(data []byte, format string) (n uint16) {
	// Viewers show an image as it is stored if its metadata is damaged or absent, and so do we.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: withEXIF[format], Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			n, _ = tag.Value.(uint16)
			return imagemeta.ErrStopWalking
		},
	})
	return n
}

// turns says, for each orientation, whether the stored columns are the rows, and which stored axes run backwards.
var turns = map[uint16]struct{ swap, backX, backY bool }{
	2: {false, true, false}, 3: {false, true, true}, 4: {false, false, true},
	5: {true, false, false}, 6: {true, false, true}, 7: {true, true, true}, 8: {true, true, false},
}

func upright(img image.Image, orientation uint16) image.Image {
	turn, turned := turns[orientation]
	if !turned {
		return img
	}
	l := Layout{4, 1}
	switch img.ColorModel() {
	case color.GrayModel:
		l = Layout{1, 1}
	case color.Gray16Model:
		l = Layout{1, 2}
	case color.RGBA64Model, color.NRGBA64Model:
		l = Layout{4, 2}
	}
	width, height, size := img.Bounds().Dx(), img.Bounds().Dy(), l.Size()
	stored, pixels := make([]byte, width*height*size), make([]byte, 0, width*height*size)
	l.Unpack(stored, img)
	first, across, down := 0, size, width*size
	if turn.backX {
		first, across = first+(width-1)*across, -across
	}
	if turn.backY {
		first, down = first+(height-1)*down, -down
	}
	if turn.swap {
		width, height, across, down = height, width, down, across
	}
	for y := range height {
		for x := range width {
			pixels = append(pixels, stored[first+y*down+x*across:][:size]...)
		}
	}
	img, _ = l.Pack(pixels, width, height)
	return img
}

// Encode returns an image's file, in the format of a name's extension.
func Encode(img image.Image, extension string) ([]byte, error) {
	var file bytes.Buffer
	var err error
	switch strings.ToLower(extension) {
	case ".png":
		err = png.Encode(&file, img)
	case ".jpg", ".jpeg":
		if !opaque(img) {
			return nil, errors.New("the image has transparent pixels, which JPEG cannot hold; save it as .png, or set every alpha to the maximum")
		}
		err = jpeg.Encode(&file, img, &jpeg.Options{Quality: 95})
	default:
		err = errors.New("the name must end in .png, .jpg or .jpeg")
	}
	return file.Bytes(), err
}

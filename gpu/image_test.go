package gpu

import (
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu/hook/notice"
)

func pixelsOf[P any](img image.Image) []P {
	pixels, _, _ := Pixels[P](img)
	return pixels
}

func TestPhotographsAreTurnedUpright(t *testing.T) {
	unzipped(t, "turned.zip")
	want := make([]uint8, 24*16)
	for i := range want {
		want[i] = uint8(40 * (i/24/8*3 + i%24/8))
	}
	for name := range strings.FieldsSeq("1.jpeg 2.jpeg 3.jpeg 4.jpeg 5.jpeg 6.jpeg 7.jpeg 8.jpeg 6.png") {
		if got, width, height := Pixels[uint8](LoadImage(name)); width != 24 || height != 16 || MaxDiff(got, want) > 1 {
			t.Errorf("%s is %d × %d: %v", name, width, height, got)
		}
	}
}

func survivesPNG[P comparable](t *rapid.T) {
	width, height := rapid.IntRange(1, 5).Draw(t, "width"), rapid.IntRange(1, 5).Draw(t, "height")
	want := rapid.SliceOfN(rapid.Make[P](), width*height, width*height).Draw(t, "pixels")
	SaveImage("a.PNG", Image(want, width, height))
	if got, w, h := Pixels[P](LoadImage("a.PNG")); !slices.Equal(got, want) || w != width || h != height {
		t.Fatalf("got %d × %d: %v", w, h, got)
	}
}

func TestPixelsSurviveAPNG(t *testing.T) {
	t.Chdir(t.TempDir())
	defer notice.Route(func(string) {})()
	kinds := []func(*rapid.T){survivesPNG[uint8], survivesPNG[[3]uint8], survivesPNG[[4]uint8], survivesPNG[uint16], survivesPNG[[3]uint16], survivesPNG[[4]uint16]}
	rapid.Check(t, func(t *rapid.T) { kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")](t) })
}

func TestPixelsOfEveryKindOfImage(t *testing.T) {
	r := image.Rect(0, 0, 2, 1)
	grid := Image([]uint8{1, 2, 3, 4, 5, 6}, 3, 2).(*image.Gray)
	for want, img := range map[string]image.Image{
		"[[255 127 0 128] [0 0 0 0]]":   &image.RGBA{Pix: []uint8{128, 64, 0, 128, 0, 0, 0, 0}, Stride: 8, Rect: r},
		"[[200 100 50 1] [9 8 7 0]]":    &image.Paletted{Pix: []uint8{1, 0}, Stride: 2, Rect: r, Palette: color.Palette{color.NRGBA{9, 8, 7, 0}, color.NRGBA{200, 100, 50, 1}}},
		"[[128 128 128 255] [0 0 0 255": Image([]uint16{0x8080, 100}, 2, 1),
		"[[5 5 5 255] [6 6 6 255]]":     grid.SubImage(image.Rect(1, 1, 3, 2)),
		"[[5 6 7 8]]":                   Image([]uint8{1, 2, 3, 4, 5, 6, 7, 8}, 2, 1).(*image.NRGBA).SubImage(image.Rect(1, 0, 2, 1)),
		"[[0 128 255 255]]":             Image([][3]float32{{0, 0.5, 1}}, 1, 1),
	} {
		wantOutcome(t, want, func() any { return pixelsOf[[4]uint8](img) })
	}
	colours := Image([][3]uint8{{255, 0, 0}, {0, 255, 0}, {51, 51, 51}}, 3, 1)
	wantOutcome(t, "[76 150 51]", func() any { return pixelsOf[uint8](colours) })
	wantOutcome(t, "[0.2 0.2 0.2 1]]", func() any { return pixelsOf[[4]float32](colours) })
}

func TestImageMistakes(t *testing.T) {
	t.Chdir(t.TempDir())
	var notices []string
	defer notice.Route(func(text string) { notices = append(notices, text) })()
	wantOutcome(t, "[0 255 0 255]", func() any { return pixelsOf[uint8](Image([]float32{-1, 2, float32(math.NaN()), 1.001}, 2, 2)) })
	hidden := Image([][4]uint8{{1, 2, 3, 0}}, 1, 1)
	if len(notices) != 2 || !strings.HasPrefix(notices[0], "3 of the image's values") || !strings.Contains(notices[1], "alpha is 0") {
		t.Errorf("the notices are %q", notices)
	}
	SaveImage("a.png", hidden)
	png, _ := os.ReadFile("a.png")
	huge := slices.Clone(png)
	copy(huge[16:], "\x00\x01\x00\x00\x00\x01\x00\x00")
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for want, f := range map[string]func(){
		"65536 × 65536 pixels, and the limit": func() { LoadImage(written(t, "b.png", string(huge))) },
		"PNG file is damaged":                 func() { LoadImage(written(t, "b.png", string(png[:50]))) },
		"not a PNG, JPEG":                     func() { LoadImage(written(t, "b.png", "<html>")) },
		"JPEG cannot hold":                    func() { SaveImage("a.jpg", hidden) },
		"must end in .png":                    func() { SaveImage("a", hidden) },
		"the image is nil":                    func() { Pixels[uint8](nil) },
		"an int32 is not a pixel":             func() { Pixels[int32](hidden) },
		"are not 2 × 2 pixels":                func() { Image(make([]uint8, 8), 2, 2) },
		"are not 1 × 1 pixels":                func() { Image(make([][4]uint8, 4), 1, 1) },
		"must be at least 1":                  func() { Image([]uint8{}, 0, 0) },
	} {
		wantOutcome(t, want, func() any { f(); return nil })
	}
}

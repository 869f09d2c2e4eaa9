package picture

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"maps"
	"slices"
)

// quantise gives img a palette, which makes its PNG a third of the size. Colours
// that cover an area stay exact, as do those given; the many shades at the edges of letters and lines
// are merged.
func quantise(img *image.RGBA, exact color.Palette) *image.Paletted {
	const (
		areaRun   = 8  // pixels in a row that make a colour part of an area
		tolerance = 20 // how far a shade may move, in levels of one channel
	)
	type use struct{ area, pixels int }
	uses := map[uint32]use{}
	eachRun(img, func(c uint32, _, n int) {
		u := uses[c]
		u.pixels += n
		if n >= areaRun {
			u.area += n
		}
		uses[c] = u
	})
	colors := slices.SortedFunc(maps.Keys(uses), func(a, b uint32) int {
		return cmp.Or(uses[b].area-uses[a].area, uses[b].pixels-uses[a].pixels, cmp.Compare(a, b))
	})

	var chosen []uint32
	for _, c := range exact {
		r, g, b, a := c.RGBA()
		chosen = append(chosen, r>>8|g>>8<<8|b>>8<<16|a>>8<<24)
	}
	index := make(map[uint32]uint8, len(colors))
	for _, c := range colors {
		i, distance := nearest(chosen, c)
		if len(chosen) < 256 && distance > 0 && (distance > 3*tolerance*tolerance || uses[c].area > 25*areaRun) {
			i, chosen = len(chosen), append(chosen, c)
		}
		index[c] = uint8(i)
	}

	out := image.NewPaletted(img.Rect, nil)
	for _, c := range chosen {
		out.Palette = append(out.Palette, color.RGBA{R: uint8(c), G: uint8(c >> 8), B: uint8(c >> 16), A: uint8(c >> 24)})
	}
	eachRun(img, func(c uint32, start, n int) {
		run, i := out.Pix[start:start+n], index[c]
		for k := range run {
			run[k] = i
		}
	})
	return out
}

// eachRun calls f for each run of equal pixels.
func eachRun(img *image.RGBA, f func(c uint32, start, n int)) {
	pixel := func(i int) uint32 { return binary.LittleEndian.Uint32(img.Pix[4*i:]) }
	for start, total := 0, len(img.Pix)/4; start < total; {
		c, end := pixel(start), start+1
		for end < total && pixel(end) == c {
			end++
		}
		f(c, start, end-start)
		start = end
	}
}

// nearest returns the index of the colour closest to c, and its squared distance.
func nearest(colors []uint32, c uint32) (index, distance int) {
	distance = 1 << 30
	for i, other := range colors {
		d := 0
		for shift := 0; shift < 32; shift += 8 {
			step := int(c>>shift&255) - int(other>>shift&255)
			d += step * step
		}
		if d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}

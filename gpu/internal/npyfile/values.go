package npyfile

import (
	"io"
	"slices"
	"unsafe"
)

// Read fills dst with the values that follow the header, in C's order and little-endian.
// It calls scratch if it needs as much memory again.
func (h Header) Read(r io.Reader, dst []byte, scratch func() []byte) error {
	shape := slices.DeleteFunc(slices.Clone(h.Shape), func(d int) bool { return d == 1 })
	raw, transposed := dst, h.fortran && len(shape) > 1 && len(dst) > 0
	if transposed {
		raw = scratch()
	}
	if _, err := io.ReadFull(r, raw); err != nil {
		return err
	}
	if transposed {
		transposers[h.Type.Size](dst, raw, shape)
	}
	switch size := h.Type.Size; {
	case h.Type.Kind == 'b': // Go's bool must be 0 or 1
		for i, b := range dst {
			dst[i] = min(b, 1)
		}
	case h.bigEndian:
		if h.Type.Kind == 'c' {
			size /= 2
		}
		for number := range slices.Chunk(dst, size) {
			slices.Reverse(number)
		}
	}
	return nil
}

var transposers = map[int]func(dst, src []byte, shape []int){
	1: transpose[uint8], 2: transpose[uint16], 4: transpose[uint32], 8: transpose[uint64], 16: transpose[[2]uint64],
}

// transpose turns Fortran's order into C's. The first axis is contiguous in src and the
// last in dst, so each plane of those two is copied in tiles that stay in the cache.
func transpose[T any](dstBytes, srcBytes []byte, shape []int) {
	const tile = 16
	n := Shape(shape).Count()
	dst, src := unsafe.Slice((*T)(unsafe.Pointer(&dstBytes[0])), n), unsafe.Slice((*T)(unsafe.Pointer(&srcBytes[0])), n)
	rows, middle, cols := shape[0], shape[1:len(shape)-1], shape[len(shape)-1]
	planes := n / rows / cols
	for plane := range planes {
		mirrored, rest := 0, plane
		for _, d := range slices.Backward(middle) {
			mirrored, rest = mirrored*d+rest%d, rest/d
		}
		to, from := dst[plane*cols:], src[mirrored*rows:]
		for top := 0; top < rows; top += tile {
			for left := 0; left < cols; left += tile {
				for row := top; row < min(top+tile, rows); row++ {
					for col := left; col < min(left+tile, cols); col++ {
						to[row*planes*cols+col] = from[col*planes*rows+row]
					}
				}
			}
		}
	}
}

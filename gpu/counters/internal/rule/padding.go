package rule

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
)

const (
	banks, bankBytes = 32, 4
	// staticShared is the most shared memory that a kernel may declare, on every card.
	staticShared = 48 << 10
)

// An element is a lane's place in a tile.
type element struct{ row, column int }

// wavefronts returns what a request for some elements takes.
func wavefronts(request []element, width, bytes int) int {
	var perBank [banks]int
	seen := map[int]bool{}
	for _, e := range request {
		at := (e.row*width + e.column) * bytes
		for word := at / bankBytes; word <= (at+bytes-1)/bankBytes; word++ {
			if !seen[word] {
				seen[word] = true
				perBank[word%banks]++
			}
		}
	}
	return slices.Max(perBank[:])
}

// sharedArray quotes the declaration of an array in shared memory, with its first sizes and then another.
func (l *Launch) sharedArray(array code.Array, kept int, last string) string {
	sizes := ""
	for _, size := range array.Indexes[:kept] {
		sizes += "[" + size.String() + "]"
	}
	sizes += "[" + last + "]"
	return l.worded(quote(array.Array+sizes), fmt.Sprintf("`%s := simt.Shared[%s%v]()`", array.Array, sizes, array.Element))
}

// padding words the padding of a tile's rows that suits an access to its columns best, or returns "" if none helps.
func (l *Launch) padding(fn *code.Function, a badAccess) string {
	array, _ := fn.Declared(a.written.Array)
	last, indexes := len(array.Indexes)-1, a.written.Indexes
	if last < 1 || len(indexes) <= last || !fn.UsesAxis(indexes[last-1], "x") {
		return ""
	}
	bytes := array.ElementBytes
	if bytes == 0 {
		bytes = bankBytes
	}
	width, err := strconv.Atoi(array.Indexes[last].String())
	if err != nil {
		if width = int(a.stride()) / bytes; width == 0 {
			width = l.Block[0]
		}
	}
	if width <= 0 {
		return ""
	}
	var columns, rows []element // this access, and a warp's along the rows
	for lane := range min(lanes, l.Threads()) {
		x, y := lane%l.Block[0], lane/l.Block[0]
		rows = append(rows, element{y, x})
		switch r := a.request; {
		case r != nil && r.Size == bytes:
			if at := int(r.Offsets[lane]) / bytes; r.Lanes>>lane&1 != 0 && at >= 0 {
				columns = append(columns, element{at / width, at % width})
			}
		case fn.UsesAxis(indexes[last], "y"):
			columns = append(columns, element{x, y})
		default:
			columns = append(columns, element{x, 0})
		}
	}
	pad := 0
	for p := 1; p < banks && array.Bytes()/width*p+l.Shared <= max(staticShared, l.Shared); p++ {
		if wavefronts(columns, width+p, bytes) < wavefronts(columns, width+pad, bytes) {
			pad = p
		}
	}
	if pad == 0 {
		return ""
	}
	size := strconv.Itoa(width + pad)
	if err != nil {
		size = fmt.Sprintf("%s + %d", array.Indexes[last].Operand(), pad)
	}
	fix := fmt.Sprintf("Pad each row by %s: declare %s on line %d. This access then takes %s.",
		Count(pad, "element"), l.sharedArray(array, last, size), array.Line, Count(wavefronts(columns, width+pad, bytes), "wavefront"))
	if after := wavefronts(rows, width+pad, bytes); after > wavefronts(rows, width, bytes) {
		fix += fmt.Sprintf(" One along the rows takes %d, since a warp spans several; a tile and a block that are 32 wide avoid that.", after)
	}
	return fix
}

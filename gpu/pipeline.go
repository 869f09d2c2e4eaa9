package gpu

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
)

// Pipeline passes src through the device to dst in chunks, so that copies overlap
// kernels. It deals the chunks to the streams in turn. For each it queues an upload,
// calls work to queue kernels that change the chunk in place, and queues a
// download. The chunk starts at element offset of src. Pipeline waits for the streams.
//
// Each stream has one buffer of a chunk's size, so two streams are double
// buffering, and the data need not fit on the device. The slices must have one
// length and may be the same. Unless they are pinned, nothing overlaps.
//
// T is any type that a [Buffer] holds. An element is never split, so keep values that
// belong together in one, such as a pixel in a [4]uint8.
func Pipeline[T any](dst, src []T, chunks int, streams []*Stream, work func(s *Stream, chunk *Buffer[T], offset int)) {
	internals{}.Pipeline(dst, src, chunks, streams, true, work == nil, func(s *Stream, chunk, _ unsafe.Pointer, offset int) {
		work(s, (*Buffer[T])(chunk), offset)
	})
}

// PipelineInto is [Pipeline] for kernels that read one buffer and write another, whose
// elements may differ, as from RGBA pixels to grey ones. Each stream has both buffers.
// They have the same length, and work must set every element of out.
func PipelineInto[Out, In any](dst []Out, src []In, chunks int, streams []*Stream, work func(s *Stream, out *Buffer[Out], in *Buffer[In], offset int)) {
	internals{}.Pipeline(dst, src, chunks, streams, false, work == nil, func(s *Stream, out, in unsafe.Pointer, offset int) {
		work(s, (*Buffer[Out])(out), (*Buffer[In])(in), offset)
	})
}

// Pipeline does the work of both functions. The pointers that work gets are to Buffers.
func (internals) Pipeline(dstSlice, srcSlice any, chunks int, streams []*Stream, inPlace, noWork bool, work func(s *Stream, out, in unsafe.Pointer, offset int)) {
	op := "PipelineInto"
	if inPlace {
		op = "Pipeline"
	}
	dst, src := reflect.ValueOf(dstSlice), reflect.ValueOf(srcSlice)
	storable(op, dst.Type().Elem())
	n, size := src.Len(), storable(op, src.Type().Elem()).size
	switch {
	case dst.Len() != n:
		panic(invalid(op, "the source has %d elements and the destination %d; they must have the same length%s", n, dst.Len(), grouping(dst, src)))
	case chunks < 1:
		panic(invalid(op, "%d chunks are too few; use at least 1", chunks))
	case len(streams) == 0:
		panic(invalid(op, "there are no streams; pass gpu.NewStreams(4), for example"))
	case noWork:
		panic(invalid(op, "the function is nil"))
	case n == 0:
		return
	}
	chunks = min(chunks, n)
	streams = streams[:min(len(streams), chunks)]
	grain := grainOf(n, chunks, size)
	start := func(c int) int { return grain * (n/grain/chunks*c + min(c, n/grain%chunks)) }

	type lane struct{ in, out *Buffer[struct{}] }
	lanes := make([]lane, len(streams))
	for i, s := range streams {
		buffer := func(of reflect.Value) *Buffer[struct{}] {
			if s != nil && s.core != nil && !s.core.d.props.MemoryPools {
				return internals{}.Alloc(of.Type().Elem(), start(1))
			}
			return internals{}.AllocAsync(s, of.Type().Elem(), start(1))
		}
		lanes[i].in = buffer(src)
		if lanes[i].out = lanes[i].in; !inPlace {
			lanes[i].out = buffer(dst)
		}
	}
	restore, told := callsite.Keep(), new(atomic.Bool)
	for c := range chunks {
		interrupt.Poll()
		lo, hi := start(c), start(c+1)
		s, l := streams[c%len(streams)], lanes[c%len(streams)]
		in, out := l.in.Slice(0, hi-lo), l.out.Slice(0, hi-lo)
		in.v.cut = &cut{lo, told}
		out.v.cut = in.v.cut
		s.CopyAsync(in, src.Slice(lo, hi).Interface())
		work(s, unsafe.Pointer(out), unsafe.Pointer(in), lo)
		restore()
		s.CopyAsync(dst.Slice(lo, hi).Interface(), out)
	}
	for i, s := range streams {
		if s.FreeAsync(lanes[i].in); !inPlace {
			s.FreeAsync(lanes[i].out)
		}
	}
	for _, s := range streams {
		s.Sync()
	}
}

// grouping adds advice where one slice has several elements for each of the other's.
func grouping(a, b reflect.Value) string {
	if a.Len() < b.Len() {
		a, b = b, a
	}
	if b.Len() == 0 || a.Len()%b.Len() != 0 || a.Len()/b.Len() > 16 {
		return ""
	}
	return fmt.Sprintf(". If each %d values belong together, make them one element, a [%[1]d]%v", a.Len()/b.Len(), a.Type().Elem())
}

// grainOf returns the number of elements at whose multiples the data is cut. Bytes may be
// pixels of 3 or 4, so they are cut between those. Chunks that can be equal are: they may be rows.
func grainOf(n, chunks, size int) int {
	if size == 1 && n%chunks != 0 {
		for _, grain := range []int{12, 4, 3} {
			if n%grain == 0 && n/grain >= chunks {
				return grain
			}
		}
	}
	return 1
}

// A cut is where a chunk starts in a pipeline's slices.
type cut struct {
	offset int
	told   *atomic.Bool // the user knows that this pipeline splits vectors
}

// splits reports whether a kernel takes a chunk of scalars as vectors, and it starts inside one.
// A buffer that is no chunk has a nil cut.
func (c *cut) splits(have, want *element) bool {
	return c != nil && want.size > have.size && c.offset%(want.size/have.size) != 0
}

// tell gives a notice, once for each pipeline, of a chunk that splits a vector.
func (c *cut) tell(have, want *element) {
	if !c.told.Swap(true) {
		notice.Printf("A chunk of this pipeline starts at element %d, in the middle of a %s, so the kernel gets the wrong values together. "+
			"Make the slices' elements [%d]%s, which are never split.", c.offset, want.name, want.size/have.size, have.name)
	}
}

// Tuning is what [Tune] found.
type Tuning struct {
	Best      int // the fewest chunks within 1% of the shortest time
	Chunks    []int
	Times     []time.Duration // the median for each of Chunks
	Simulated bool
}

// Tune finds the best number of chunks for a pipeline, made with [Pipeline] or by
// hand. It times run several times with each of 1, 2, 4 and so on, up to 1024, and
// stops once two counts in a row have gained nothing.
func Tune(run func(chunks int)) Tuning {
	if run == nil {
		panic(invalid("Tune", "the function is nil"))
	}
	t := Tuning{Simulated: Current().Simulated()}
	samples := 5
	if t.Simulated {
		samples = 1 // the model has no noise
	}
	for chunks := 1; chunks <= 1024 && chunks <= 4*max(t.Best, 1); chunks *= 2 {
		interrupt.Poll()
		if !t.Simulated {
			Time(func() { run(chunks) })
		}
		times := make([]time.Duration, samples)
		for i := range times {
			times[i] = Time(func() { run(chunks) })
		}
		slices.Sort(times)
		t.Chunks, t.Times = append(t.Chunks, chunks), append(t.Times, times[samples/2])
		shortest := slices.Min(t.Times)
		t.Best = t.Chunks[slices.IndexFunc(t.Times, func(d time.Duration) bool { return d <= shortest+shortest/100 })]
	}
	return t
}

// String returns a table of the times.
func (t Tuning) String() string {
	var b strings.Builder
	b.WriteString("chunks        time  speed-up")
	if t.Simulated {
		b.WriteString("  (simulated)")
	}
	for i, chunks := range t.Chunks {
		fmt.Fprintf(&b, "\n%6d  %10v  %7.2f×", chunks, t.Times[i].Round(time.Microsecond), float64(t.Times[0])/float64(max(t.Times[i], 1)))
		if chunks == t.Best {
			b.WriteString("  best")
		}
	}
	return b.String()
}

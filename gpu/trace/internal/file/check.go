package file

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Bounds far above any real run, and low enough that analysis cannot overflow.
const (
	maxTime   = 30 * 24 * time.Hour
	maxSize   = 1 << 48
	maxLines  = 1000 // of the user's code
	maxCount  = math.MaxInt32
	maxExtent = 1 << 16 // of a grid's second and third dimensions, a block, or anything on one card
)

func within[T cmp.Ordered](name string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %v, outside %v to %v", name, value, least, most)
	}
	return nil
}

func interval(start, end time.Duration) error {
	return cmp.Or(within("start", start, 0, maxTime), within("end", end, start, maxTime))
}

func (h *header) check() error {
	d := &h.Device
	if !slices.Contains([]record.Language{record.Go, record.CUDA, record.PyTorch}, h.Language) {
		return fmt.Errorf("unknown language %.40q", h.Language)
	}
	return cmp.Or(
		within("records", h.Records, 0, maxRecords),
		within("elapsed", h.Elapsed, 0, maxTime),
		within("returned", h.Returned, 0, maxTime),
		within("cost", h.Cost, 0, maxTime),
		within("empty_span", h.EmptySpan, 0, maxTime),
		within("link_rate", d.LinkRate, 0, maxSize),
		within("the link's upload", d.Link.Upload, 0, maxSize),
		within("the link's download", d.Link.Download, 0, maxSize),
		within("the link's both", d.Link.Both, 0, maxSize),
		within("lines of code", len(h.Code), 0, maxLines),
		within("dropped", h.Dropped, 0, maxSize),
		within("copy_engines", d.CopyEngines, 0, maxExtent),
		within("multiprocessors", d.Multiprocessors, 0, maxExtent),
		within("threads_per_sm", d.ThreadsPerSM, 0, maxExtent),
	)
}

func (c *call) check() error {
	return cmp.Or(interval(c.Start, c.End), within("stream", c.Stream, 0, maxCount), checkMemory(c.Memory))
}

func (o *op) check(calls int) error {
	err := cmp.Or(
		interval(o.Start, o.End),
		within("call", o.Call, record.None, calls-1),
		within("stream", o.Stream, 0, maxCount),
		within("bytes", o.Bytes, 0, maxSize),
		within("shared", o.Shared, 0, maxCount),
		within("registers", o.Registers, 0, maxExtent),
		within("blocks_per_sm", o.BlocksPerSM, 0, maxExtent),
		within("changed", o.Changed, 0, maxTime),
		within("scattered", o.Scattered, 0, maxExtent),
		within("apart", o.Apart, 0, maxSize),
		checkMemory(o.Memory),
		checkMemory(o.Touched),
	)
	for axis, most := range [3]int{maxCount, maxExtent - 1, maxExtent - 1} {
		err = cmp.Or(err, within("grid", o.Grid[axis], 0, most), within("block", o.Block[axis], 0, 1024))
	}
	return err
}

// checkLog holds a log from elsewhere to the same bounds.
func checkLog(l *record.Log) error {
	err := (&header{Log: *l}).check()
	for i := 0; err == nil && i < len(l.Ops); i++ {
		err = (&op{Op: l.Ops[i]}).check(len(l.Calls))
	}
	if err != nil {
		return fmt.Errorf("the profile is damaged: %w", err)
	}
	return nil
}

func checkMemory(accesses []record.Access) error {
	for _, a := range accesses {
		err := cmp.Or(
			within("offset", a.Offset, 0, math.MaxInt64),
			within("bytes", a.Bytes, 0, maxSize),
			within("pitch", a.Pitch, 0, maxSize),
			within("rows", a.Rows, 0, maxSize/max(a.Pitch, 1)),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// Package file stores a log as JSON Lines: a header, then a line for each stream,
// call, operation and range. Times are whole nanoseconds, and zeros are left out.
//
// The types here are the format. They repeat package record's so that it can change
// while stored traces stay readable.
package file

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	format = "gpunb-trace"
	// version goes up when a reader of the last one would misread a file. Fields may be added without that.
	version = 1
)

type header struct {
	Format    string        `json:"format"`
	Version   int           `json:"version"`
	Records   int           `json:"records"` // the lines that follow
	Device    device        `json:"device"`
	Method    string        `json:"method,omitzero"`
	Note      string        `json:"note,omitzero"`
	EmptySpan time.Duration `json:"empty_span,omitzero"`
	Elapsed   time.Duration `json:"elapsed"`
	Returned  time.Duration `json:"returned,omitzero"`
	Cost      time.Duration `json:"cost,omitzero"`
	Dropped   int           `json:"dropped,omitzero"`
	Goroutine int64         `json:"goroutine,omitzero"`
}

type device struct {
	Name            string          `json:"name"`
	Simulated       bool            `json:"simulated"`
	Major           int             `json:"major,omitzero"`
	Minor           int             `json:"minor,omitzero"`
	CopyEngines     int             `json:"copy_engines"`
	Multiprocessors int             `json:"multiprocessors,omitzero"`
	ThreadsPerSM    int             `json:"threads_per_sm,omitzero"`
	LinkRate        float64         `json:"link_rate,omitzero"`
	Profile         json.RawMessage `json:"profile,omitzero"`
}

// entry is a line after the header. It has one field set.
type entry struct {
	Stream *stream    `json:"stream,omitzero"`
	Call   *call      `json:"call,omitzero"`
	Op     *op        `json:"op,omitzero"`
	Range  *hostRange `json:"range,omitzero"`
}

type stream struct {
	ID          int  `json:"id"`
	NonBlocking bool `json:"non_blocking,omitzero"`
	Priority    int  `json:"priority,omitzero"`
}

type site struct {
	Cell int    `json:"cell,omitzero"`
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

type call struct {
	Kind      string        `json:"kind"`
	Name      string        `json:"name,omitzero"`
	Goroutine int64         `json:"goroutine,omitzero"`
	Site      site          `json:"site,omitzero"`
	Start     time.Duration `json:"start"`
	End       time.Duration `json:"end"`
	Stream    int           `json:"stream,omitzero"`
	Event     int           `json:"event,omitzero"`
	Blocks    bool          `json:"blocks,omitzero"`
	Memory    []access      `json:"memory,omitempty"`
}

type op struct {
	Kind        string        `json:"kind"`
	Name        string        `json:"name,omitzero"`
	Call        int           `json:"call"`
	Stream      int           `json:"stream,omitzero"`
	Start       time.Duration `json:"start"`
	End         time.Duration `json:"end"`
	Untimed     bool          `json:"untimed,omitzero"`
	Bytes       int64         `json:"bytes,omitzero"`
	Pageable    bool          `json:"pageable,omitzero"`
	Staged      bool          `json:"staged,omitzero"`
	Grid        [3]int        `json:"grid,omitzero"`
	Block       [3]int        `json:"block,omitzero"`
	Shared      int           `json:"shared,omitzero"`
	Registers   int           `json:"registers,omitzero"`
	BlocksPerSM int           `json:"blocks_per_sm,omitzero"`
	Memory      []access      `json:"memory,omitempty"`
	After       []int         `json:"after,omitempty"`
	Site        site          `json:"site,omitzero"`
	Changed     time.Duration `json:"changed,omitzero"`
}

type access struct {
	Buffer uint64 `json:"buffer,omitzero"`
	Offset uint64 `json:"offset,omitzero"`
	Bytes  uint64 `json:"bytes"`
	Rows   uint64 `json:"rows,omitzero"`
	Pitch  uint64 `json:"pitch,omitzero"`
	Write  bool   `json:"write,omitzero"`
}

type hostRange struct {
	Name      string        `json:"name"`
	Goroutine int64         `json:"goroutine,omitzero"`
	Site      site          `json:"site,omitzero"`
	Start     time.Duration `json:"start"`
	End       time.Duration `json:"end"`
}

var (
	callKinds = []string{
		record.Other: "other", record.Issue: "issue", record.Replay: "replay", record.RecordEvent: "record",
		record.WaitEvent: "wait", record.SyncStream: "sync-stream", record.SyncEvent: "sync-event",
		record.SyncDevice: "sync-device", record.Free: "free", record.Poll: "poll", record.Work: "work",
	}
	opKinds = []string{
		record.Kernel: "kernel", record.Upload: "upload", record.Download: "download",
		record.DeviceCopy: "device-copy", record.Memset: "memset", record.Callback: "callback",
	}
)

func kindOf(names []string, name string) (int, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("unknown kind %.40q", name)
}

func convert[To, From any](from []From, one func(From) To) []To {
	var to []To
	for _, x := range from {
		to = append(to, one(x))
	}
	return to
}

func storeAccess(a record.Access) access { return access(a) }
func loadAccess(a access) record.Access  { return record.Access(a) }

func storeCall(c *record.Call) *call {
	return &call{
		callKinds[c.Kind], c.Name, c.Goroutine, site(c.Site), c.Start, c.End,
		c.Stream, c.Event, c.Blocks, convert(c.Memory, storeAccess),
	}
}

func (c *call) load() (record.Call, error) {
	kind, err := kindOf(callKinds, c.Kind)
	return record.Call{
		Kind: record.CallKind(kind), Name: c.Name, Goroutine: c.Goroutine, Site: callsite.Site(c.Site), Start: c.Start, End: c.End,
		Stream: c.Stream, Event: c.Event, Blocks: c.Blocks, Memory: convert(c.Memory, loadAccess),
	}, err
}

func storeOp(o *record.Op) *op {
	return &op{
		opKinds[o.Kind], o.Name, o.Call, o.Stream, o.Start, o.End, o.Untimed, o.Bytes, o.Pageable, o.Staged,
		o.Grid, o.Block, o.Shared, o.Registers, o.BlocksPerSM, convert(o.Memory, storeAccess), o.After, site(o.Site), o.Changed,
	}
}

func (o *op) load() (record.Op, error) {
	kind, err := kindOf(opKinds, o.Kind)
	return record.Op{
		Kind: record.OpKind(kind), Name: o.Name, Call: o.Call, Stream: o.Stream, Start: o.Start, End: o.End, Untimed: o.Untimed,
		Bytes: o.Bytes, Pageable: o.Pageable, Staged: o.Staged, Grid: o.Grid, Block: o.Block, Shared: o.Shared,
		Registers: o.Registers, BlocksPerSM: o.BlocksPerSM, Memory: convert(o.Memory, loadAccess), After: o.After,
		Site: callsite.Site(o.Site), Changed: o.Changed,
	}, err
}

package trace

import (
	"time"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// drawnPipeline returns the log of chunks that each upload, compute and download for
// stage, dealt over the streams, on a card with two copy engines.
func drawnPipeline(chunks, streams int, stage time.Duration) *record.Log {
	l := &record.Log{Device: record.Device{Name: "H100", Simulated: true, CopyEngines: 2, Multiprocessors: 132, ThreadsPerSM: 2048, Major: 9}, Goroutine: 1, Method: "model"}
	streamFree := make([]time.Duration, streams)
	for s := range streams {
		l.Streams = append(l.Streams, record.Stream{ID: s + 1})
	}
	var host time.Duration
	var engineFree [3]time.Duration
	for c := range chunks {
		for k, kind := range []record.OpKind{record.Upload, record.Kernel, record.Download} {
			s := c % streams
			call := record.Call{Kind: record.Issue, Name: "CopyAsync", Goroutine: 1, Site: hook.Site{Cell: 3, Line: 4 + k}, Start: host, End: host + 4*time.Microsecond, Stream: s + 1}
			op := record.Op{Kind: kind, Call: len(l.Calls), Stream: s + 1, Start: max(call.End, streamFree[s], engineFree[k]), Bytes: 50 * int64(stage)}
			if kind == record.Kernel {
				call.Name, op.Name, op.Bytes, op.Grid, op.Block = "Launch", "scale", 0, [3]int{4096, 1, 1}, [3]int{256, 1, 1}
			}
			op.End = op.Start + stage + time.Duration(len(l.Ops)*7919%257) // uneven, as a real card's are
			host, streamFree[s], engineFree[k] = call.End+time.Microsecond, op.End, op.End
			l.Calls, l.Ops = append(l.Calls, call), append(l.Ops, op)
		}
	}
	l.Elapsed, l.Returned = engineFree[2], engineFree[2]
	l.Calls = append(l.Calls, record.Call{Kind: record.SyncDevice, Name: "Sync", Goroutine: 1, Site: hook.Site{Cell: 3, Line: 8}, Start: host, End: l.Elapsed})
	return l
}

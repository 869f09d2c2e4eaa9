package logtest

import (
	"time"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Pipeline returns the calls of a pipeline of about so many operations: upload,
// kernel and download of each chunk's own slices, on the streams in turn. After
// every syncEvery chunks, if that isn't 0, the host waits for the last one's stream.
// The operations have durations but no places yet: Trace.WhatIf gives them those.
func Pipeline(ops, streams, syncEvery int, chunkBytes uint64, kernel time.Duration) *record.Log {
	l := &record.Log{Device: record.Device{Name: "NVIDIA H100 80GB HBM3", Simulated: true, Major: 9, CopyEngines: 2}}
	var now time.Duration
	call := func(kind record.CallKind, line, stream int) {
		const cost = 3 * time.Microsecond
		l.Calls = append(l.Calls, record.Call{
			Kind: kind, Goroutine: 1, Site: callsite.Site{Cell: 1, Line: line}, Start: now, End: now + cost, Stream: stream,
		})
		now += cost
	}
	for c := range ops / 3 {
		stream := 1 + c%streams
		part := func(buffer uint64, write bool) record.Access {
			return record.Access{Buffer: buffer, Offset: uint64(c) * chunkBytes, Bytes: chunkBytes, Write: write}
		}
		for line, o := range []record.Op{
			{Kind: record.Upload, Bytes: int64(chunkBytes), Memory: []record.Access{part(record.Host, false), part(1, true)}},
			{Kind: record.Kernel, Name: "scale", Grid: [3]int{int(chunkBytes / 1024), 1, 1}, Block: [3]int{256, 1, 1}, Memory: []record.Access{part(1, true)}},
			{Kind: record.Download, Bytes: int64(chunkBytes), Memory: []record.Access{part(1, false), part(record.Host, true)}},
		} {
			o.Call, o.Stream, o.Untimed = len(l.Calls), stream, o.Transfer()
			o.Start, o.End = time.Duration(c)*kernel, time.Duration(c+1)*kernel
			l.Ops = append(l.Ops, o)
			call(record.Issue, line+1, stream)
		}
		if syncEvery > 0 && c%syncEvery == syncEvery-1 {
			call(record.SyncStream, 4, stream)
		}
	}
	l.Normalize()
	return l
}

// Relay returns kernels that all write one buffer, each on a stream of its own and
// after an event from the one before: as many streams and events as there can be.
func Relay(ops int, kernel time.Duration) *record.Log {
	l := &record.Log{Device: record.Device{Name: "NVIDIA H100 80GB HBM3", Simulated: true, Major: 9, CopyEngines: 2}}
	for i := range ops {
		l.Ops = append(l.Ops, record.Op{
			Call: len(l.Calls) + 1, Stream: i + 1, Start: time.Duration(i) * kernel, End: time.Duration(i+1) * kernel,
			Grid: [3]int{1, 1, 1}, Block: [3]int{32, 1, 1}, Memory: []record.Access{{Buffer: 1, Bytes: 128, Write: true}},
		})
		for n, kind := range []record.CallKind{record.WaitEvent, record.Issue, record.RecordEvent} {
			start := time.Duration(len(l.Calls)) * time.Microsecond
			l.Calls = append(l.Calls, record.Call{Kind: kind, Goroutine: 1, Start: start, End: start + time.Microsecond, Stream: i + 1, Event: i + 1 + n/2})
		}
	}
	l.Normalize()
	return l
}

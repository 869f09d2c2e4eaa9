// Package file stores a log as JSON Lines: a header, then a line for each stream,
// call, operation and range. Times are whole nanoseconds, and zeros are left out.
//
// The format is the types here, with the JSON names of package record's fields.
package file

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

const (
	format = "gpunb-trace"
	// version goes up when a reader of the last one would misread a file. Fields may be added without that.
	version = 2
)

// versionOf returns the earliest version that holds a log. A reader of version 1 would give any
// program advice in Go, and take an operation whose memory is unknown to use none.
func versionOf(l *record.Log) int {
	if l.Language == record.Go {
		return 1
	}
	return version
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Records int    `json:"records"` // the lines that follow
	record.Log
}

// entry is a line after the header. It has one field set.
type entry struct {
	Stream *record.Stream `json:"stream,omitzero"`
	Call   *call          `json:"call,omitzero"`
	Op     *op            `json:"op,omitzero"`
	Range  *record.Range  `json:"range,omitzero"`
}

// Kinds are stored by name, so that their numbers may change.
type call struct {
	KindName string `json:"kind"`
	record.Call
}

type op struct {
	KindName string `json:"kind"`
	record.Op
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

func kindOf[K ~uint8](names []string, name string) (K, error) {
	if i := slices.Index(names, name); i >= 0 {
		return K(i), nil
	}
	return 0, fmt.Errorf("unknown kind %.40q", name)
}

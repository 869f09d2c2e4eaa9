package file

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/gpunb/gpunb/gpu/internal/record"
)

// Write stores a log.
func Write(w io.Writer, l *record.Log) error {
	records := len(l.Streams) + len(l.Calls) + len(l.Ops) + len(l.Ranges)
	if records > maxRecords {
		return fmt.Errorf("%d records are more than the %d that a file holds: trace a shorter run", records, maxRecords)
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	var err error
	put := func(line any) { err = cmp.Or(err, encoder.Encode(line)) }
	put(header{format, versionOf(l), records, *l})
	for _, s := range l.Streams {
		put(entry{Stream: &s})
	}
	for _, c := range l.Calls {
		put(entry{Call: &call{callKinds[c.Kind], c}})
	}
	for _, o := range l.Ops {
		put(entry{Op: &op{opKinds[o.Kind], o}})
	}
	for _, r := range l.Ranges {
		put(entry{Range: &r})
	}
	return cmp.Or(err, buffered.Flush())
}

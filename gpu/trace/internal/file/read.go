package file

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/kineto"
)

// Limits on a file, after decompression.
const (
	maxRecords = 5_000_000
	maxLine    = 4 << 20
	maxBytes   = 2 << 30
)

// sniffed is how far into a file its format is looked for.
const sniffed = 512 << 10

// Read loads a log that Write stored, or one card's from a PyTorch profile. Either may be compressed with gzip.
func Read(r io.Reader, card int) (*record.Log, error) {
	in := bufio.NewReaderSize(r, sniffed)
	if magic, _ := in.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		z, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("damaged compression: %w", err)
		}
		in = bufio.NewReaderSize(z, sniffed)
	}
	head, err := in.Peek(sniffed)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the file is cut short")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\ufeff")) {
		head = head[3:]
		_, _ = in.Discard(3) // they are in the buffer
	}
	switch head = bytes.TrimSpace(head); {
	case len(head) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte{0xff, 0xfe}) || bytes.HasPrefix(head, []byte{0xfe, 0xff}):
		return nil, errors.New("the file is in UTF-16: save it as UTF-8")
	case head[0] != '{' && head[0] != '[':
		return nil, kineto.ErrForeign
	case !ours.Match(head):
		l, err := kineto.Read(in, card)
		if err != nil {
			return nil, err
		}
		return l, checkLog(l)
	case card != kineto.Busiest:
		return nil, errors.New("a gpunb trace holds one card, so there is none to choose")
	}
	return readLines(in)
}

var ours = regexp.MustCompile(`"format"\s*:\s*"` + format + `"`)

func readLines(r io.Reader) (*record.Log, error) {
	in := lines{Scanner: bufio.NewScanner(r)}
	in.Buffer(nil, maxLine)

	h, err := readHeader(&in)
	if err != nil {
		return nil, err
	}
	l := &h.Log
	for read := 0; ; read++ {
		line, err := in.next()
		switch {
		case err != nil:
			return nil, err
		case line == nil && read < h.Records:
			return nil, fmt.Errorf("the file is cut short: it has %d of its %d records", read, h.Records)
		case line == nil:
			return l, nil
		case read == h.Records:
			return nil, fmt.Errorf("line %d: more than the %d records that the header counts", in.number, h.Records)
		}
		if err := add(l, line); err != nil {
			return nil, fmt.Errorf("line %d is damaged or cut short: %w", in.number, err)
		}
	}
}

// lines reads the lines that aren't blank.
type lines struct {
	*bufio.Scanner
	number, bytes int
}

// next returns the next line, or nil at the end.
func (in *lines) next() ([]byte, error) {
	for in.Scan() {
		in.number++
		if in.bytes += len(in.Bytes()) + 1; in.bytes > maxBytes {
			return nil, fmt.Errorf("larger than the limit of %s", units.Bytes(maxBytes))
		}
		if line := bytes.TrimSpace(in.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	if errors.Is(in.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("line %d is longer than the limit of %s", in.number+1, units.Bytes(maxLine))
	}
	if errors.Is(in.Err(), io.ErrUnexpectedEOF) {
		return nil, errors.New("the file is cut short")
	}
	return nil, in.Err()
}

func readHeader(in *lines) (*header, error) {
	line, err := in.next()
	if err != nil {
		return nil, err
	}
	// A later version's header may not fit this one's type.
	var id struct {
		Format  string
		Version int
	}
	switch {
	case string(line) == "{":
		return nil, errors.New("a gpunb trace has each record on one line; this is indented JSON")
	case json.Unmarshal(line, &id) != nil || id.Format != format:
		return nil, errors.New("the header is damaged or cut short")
	case id.Version > version:
		return nil, fmt.Errorf("format version %d is newer than this gpunb reads (%d): update gpunb", id.Version, version)
	case id.Version < 1:
		return nil, errors.New("the header has no format version")
	}
	var h header
	if err = json.Unmarshal(line, &h); err == nil {
		err = h.check()
	}
	if err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	return &h, nil
}

func add(l *record.Log, line []byte) (err error) {
	var e entry
	if err := json.Unmarshal(line, &e); err != nil {
		return err
	}
	switch {
	case e.Stream != nil:
		l.Streams = append(l.Streams, *e.Stream)
		return within("stream", e.Stream.ID, 0, maxCount)
	case e.Call != nil:
		e.Call.Kind, err = kindOf[record.CallKind](callKinds, e.Call.KindName)
		l.Calls = append(l.Calls, e.Call.Call)
		return errors.Join(err, e.Call.check())
	case e.Op != nil:
		e.Op.Kind, err = kindOf[record.OpKind](opKinds, e.Op.KindName)
		l.Ops = append(l.Ops, e.Op.Op)
		return errors.Join(err, e.Op.check(len(l.Calls)))
	case e.Range != nil:
		l.Ranges = append(l.Ranges, *e.Range)
		return interval(e.Range.Start, e.Range.End)
	}
	return errors.New("it holds no stream, call, op or range")
}

package trace

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpunb/gpunb/gpu/text/userfile"
	"github.com/gpunb/gpunb/gpu/trace/internal/chrome"
	"github.com/gpunb/gpunb/gpu/trace/internal/file"
	"github.com/gpunb/gpunb/gpu/trace/internal/kineto"
)

// Save writes the trace to a file that Load reads, in this and all later releases.
// A path that ends in ".gz" is compressed. The file is replaced whole or not at all.
func (t *Trace) Save(path string) error {
	return save(path, func(w io.Writer) error { return file.Write(w, t.log) })
}

// SaveChrome writes the trace as Chrome trace JSON, which Perfetto opens. A path
// that ends in ".gz" is compressed. Load cannot read such a file.
func (t *Trace) SaveChrome(path string) error {
	return save(path, func(w io.Writer) error { return chrome.Write(w, t.log, t.causes()) })
}

// Load reads a trace that Save wrote, or a file that PyTorch's profiler exported. Either
// may be gzipped. Of a profile with several cards, it reads the busiest.
func Load(path string) (*Trace, error) { return load(path, kineto.Busiest) }

// LoadCard reads one card's work from a PyTorch profile: 1 is "cuda:1".
func LoadCard(path string, card int) (*Trace, error) {
	if card < 0 {
		return nil, fmt.Errorf("trace: load %s: cards count from 0, so there is no card %d", path, card)
	}
	return load(path, card)
}

func load(path string, card int) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	log, err := file.Read(f, card)
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, fmt.Errorf("trace: load %s: %w", path, err)
	}
	return New(log), nil
}

func save(path string, write func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("trace: save %s: %w", path, err)
		}
	}()
	var data bytes.Buffer
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		z := gzip.NewWriter(&data)
		err = errors.Join(write(z), z.Close())
	} else {
		err = write(&data)
	}
	if err != nil {
		return err
	}
	return userfile.Write(path, data.Bytes())
}

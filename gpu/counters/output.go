package counters

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gpunb/gpunb/gpu/counters/internal/view"
	"github.com/gpunb/gpunb/gpu/text/userfile"
)

func (r *Report) shown() view.Page {
	if r.page == nil { // a Report that gpu.Counters did not make
		return view.Compose(&r.run, nil)
	}
	return r.page()
}

// HTML returns the report as a fragment that needs no script and no network, and suits any theme.
func (r *Report) HTML() string { return r.shown().HTML() }

// PNG returns the whole report as one picture, on white.
func (r *Report) PNG() []byte { return r.shown().Picture().PNG(1) }

// String returns the report as plain text.
func (r *Report) String() string { return r.shown().Text() }

// Save writes the report to a file whose name ends in .html, .pdf, .png, .svg or .txt.
func (r *Report) Save(path string) error {
	var data []byte
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html":
		data = []byte(r.shown().Document())
	case ".pdf":
		data = r.shown().Picture().PDF()
	case ".png":
		data = r.shown().Picture().PNG(2)
	case ".svg":
		data = []byte(r.shown().Picture().SVG())
	case ".txt":
		data = []byte(r.String() + "\n")
	default:
		return fmt.Errorf("counters: cannot save the report as %q: the name must end in .html, .pdf, .png, .svg or .txt", path)
	}
	if err := userfile.Write(path, data); err != nil {
		return fmt.Errorf("counters: cannot save the report as %q: %w", path, err)
	}
	return nil
}

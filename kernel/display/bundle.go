package display

import (
	"image"
	"reflect"
)

const (
	mimeText     = "text/plain"
	mimeHTML     = "text/html"
	mimeMarkdown = "text/markdown"
	mimeSVG      = "image/svg+xml"
	mimePNG      = "image/png"
	mimeJPEG     = "image/jpeg"
)

// Bundle is one output in several forms, of which a front end shows the richest
// that it can. Pass one to [Show] to choose the MIME types or attach metadata.
type Bundle struct {
	// Data maps a MIME type to a string, to a []byte for a binary type, or to
	// anything that encoding/json accepts for a type that ends in "json".
	Data map[string]any
	// Metadata is saved with the output in the notebook. It may be nil.
	Metadata map[string]any
}

// Of returns the forms of a value. Each of these methods that the value has
// adds one, unless its result is empty:
//
//	HTML() string
//	Markdown() string
//	SVG() string
//	PNG() []byte
//
// An image.Image becomes a PNG, and a Bundle is returned as it is. Every other
// value also gets plain text, from String() if it has that method.
func Of(value any) Bundle {
	switch b := value.(type) {
	case Bundle:
		return b
	case *Bundle:
		if b != nil {
			return *b
		}
	}
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && v.IsNil() {
		return Bundle{Data: map[string]any{mimeText: destination().Text(value)}}
	}
	if img, ok := value.(image.Image); ok {
		return imageBundle(img)
	}
	data := map[string]any{mimeText: destination().Text(value)}
	add := func(mime, source string) {
		if source != "" {
			data[mime] = source
		}
	}
	if v, ok := value.(interface{ HTML() string }); ok {
		add(mimeHTML, v.HTML())
	}
	if v, ok := value.(interface{ Markdown() string }); ok {
		add(mimeMarkdown, v.Markdown())
	}
	if v, ok := value.(interface{ SVG() string }); ok {
		add(mimeSVG, v.SVG())
	}
	if v, ok := value.(interface{ PNG() []byte }); ok {
		if png := v.PNG(); len(png) > 0 {
			data[mimePNG] = png
		}
	}
	return Bundle{Data: data}
}

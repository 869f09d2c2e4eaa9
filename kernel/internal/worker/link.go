package worker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/kernel/display"
	"github.com/gpunb/gpunb/kernel/internal/show"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// link sends events to the supervisor.
type link struct {
	sending sync.Mutex
	encoder *json.Encoder

	showing sync.Mutex
	shown   chan struct{}
}

func newLink(w io.Writer) *link {
	l := &link{encoder: json.NewEncoder(w), shown: make(chan struct{}, 1)}
	l.encoder.SetEscapeHTML(false)
	return l
}

func (l *link) send(e wire.Event) {
	l.sending.Lock()
	defer l.sending.Unlock()
	_ = l.encoder.Encode(e) // if the supervisor has gone, listen is ending this process
}

func (l *link) show(e wire.Event) {
	l.showing.Lock()
	defer l.showing.Unlock()
	l.send(e)
	<-l.shown
}

func (l *link) Display(data, metadata map[string]any, id string, update bool) error {
	bundle, err := encode(display.Bundle{Data: data, Metadata: metadata})
	if err == nil {
		l.show(wire.Event{Kind: wire.Display, Bundle: bundle, ID: id, Update: update})
	}
	return err
}

func (l *link) Clear(wait bool) { l.show(wire.Event{Kind: wire.Clear, Wait: wait}) }

func (l *link) Text(value any) string { return show.Text(value) }

// bundleOf returns the forms of an expression's values.
func bundleOf(values []any) display.Bundle {
	if len(values) == 1 {
		return display.Of(values[0])
	}
	return display.Bundle{Data: map[string]any{"text/plain": show.Text(values...)}}
}

// encode refuses a bundle that would make the saved notebook invalid.
func encode(b display.Bundle) (json.RawMessage, error) {
	data, size := make(map[string]any, len(b.Data)), 0
	for mime, value := range b.Data {
		if !strings.Contains(mime, "/") {
			return nil, fmt.Errorf("%q is not a MIME type, such as text/html", mime)
		}
		isJSON := mime == "application/json" || strings.HasSuffix(mime, "+json")
		switch v := value.(type) {
		case string:
			size += len(v)
		case []byte:
			size += len(v)
			if isJSON {
				value = json.RawMessage(v)
			} else if strings.HasPrefix(mime, "text/") || strings.HasSuffix(mime, "+xml") {
				value = string(v)
			}
		default:
			if !isJSON {
				return nil, fmt.Errorf("the %s form is a %T; it must be a string or a []byte", mime, value)
			}
		}
		data[mime] = value
	}
	var buf bytes.Buffer
	if size <= wire.MaxDisplay {
		enc := json.NewEncoder(&buf)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(wire.Bundle{Data: data, Metadata: b.Metadata}); err != nil {
			return nil, err
		}
		size = buf.Len()
	}
	if size > wire.MaxDisplay {
		return nil, fmt.Errorf("the output has %d bytes, and the limit is %d MiB; show less, or write it to a file", size, wire.MaxDisplay>>20)
	}
	return buf.Bytes(), nil
}

package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// Limits on one cell's output. Clearing the output starts the count again.
const (
	maxText     = 32 << 20
	maxDisplays = 256 << 20
	displayCost = 4 << 10  // the least that a display counts for
	textChunk   = 64 << 10 // the most text in one Output
)

// outputs leads a worker's output to the cell that it belongs to.
type outputs struct {
	mu sync.Mutex
	destination
	// Together these say whether the receiver has been holding the worker back.
	delivering atomic.Bool
	heldUntil  atomic.Int64
}

type destination struct {
	receive        func(Output) // nil drops the output
	count          int
	text, displays int    // bytes so far
	result         string // the plain text of the cell's result
}

// redirect sends output to a, and returns where it went before.
func (o *outputs) redirect(a destination) destination {
	o.mu.Lock()
	defer o.mu.Unlock()
	a, o.destination = o.destination, a
	return a
}

func (o *outputs) snapshot() destination {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.destination
}

func (o *outputs) deliver(out Output) {
	if o.receive == nil {
		return
	}
	start := time.Now()
	o.delivering.Store(true)
	o.receive(out)
	if time.Since(start) > 100*time.Millisecond {
		o.heldUntil.Store(time.Now().UnixNano())
	}
	o.delivering.Store(false)
}

// emit sends the supervisor's own output, which no limit applies to.
func (o *outputs) emit(out Output) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.deliver(out)
}

func (o *outputs) write(name string, text []byte) {
	if len(text) == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.text > maxText {
		return
	}
	over := len(text) > maxText-o.text
	if over {
		text = text[:wholeCharacters(text[:maxText-o.text])]
	}
	o.text += len(text)
	for len(text) > 0 {
		n := len(text)
		if n > textChunk {
			n = wholeCharacters(text[:textChunk])
		}
		o.deliver(Output{Type: Stream, Name: name, Text: strings.ToValidUTF8(string(text[:n]), "\uFFFD")})
		text = text[n:]
	}
	if over {
		o.text = maxText + 1
		o.refuse("printed text", maxText)
	}
}

func (o *outputs) refuse(what string, limit int) {
	o.deliver(Output{Type: Stream, Name: "stderr", Text: fmt.Sprintf(
		"\ngpunb: this cell has reached the limit of %d MiB of %s. It goes on running, but the rest is not shown; write it to a file instead.\n", limit>>20, what)})
}

func (o *outputs) show(e wire.Event) {
	b := decodeBundle(e.Bundle)
	o.mu.Lock()
	defer o.mu.Unlock()
	out := Output{Type: DisplayData, Data: b.Data, Metadata: b.Metadata, DisplayID: e.ID}
	switch {
	case e.Kind == wire.Clear:
		out = Output{Type: ClearOutput, Wait: e.Wait}
		o.text, o.displays = 0, 0
	case e.Kind == wire.Result:
		out.Type, out.Count = ExecuteResult, o.count
		o.result, _ = b.Data["text/plain"].(string)
	case e.Update:
		out.Type = UpdateDisplay
	case o.displays > maxDisplays:
		return
	default:
		if o.displays += max(len(e.Bundle), displayCost); o.displays > maxDisplays {
			o.refuse("rich output", maxDisplays)
			return
		}
	}
	o.deliver(out)
}

func decodeBundle(raw json.RawMessage) wire.Bundle {
	b := wire.Bundle{Data: object{}, Metadata: object{}}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()    // a 64-bit seed must keep its digits
	_ = dec.Decode(&b) // raw was checked as part of its event; if it is empty, so is b
	return b
}

// holding reports whether a slow receiver, rather than the cell's own code, may
// be what has kept the worker from answering in the last while.
func (o *outputs) holding(while time.Duration) bool {
	if time.Since(time.Unix(0, o.heldUntil.Load())) < while {
		return true
	}
	for range 10 {
		if !o.delivering.Load() {
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return true
}

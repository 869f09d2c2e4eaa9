package labtest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
)

const chunkedCopy = `const n = 48 << 20
host, dev, up, down := gpu.Pinned[byte](n), gpu.Alloc[byte](n), gpu.NewStream(), gpu.NewStream()
func pipeline(chunks int) {
	for i := range chunks {
		from, to := i*n/chunks, (i+1)*n/chunks
		up.CopyAsync(dev.Slice(from, to), host[from:to])
		down.Wait(up.Record())
		down.CopyAsync(host[from:to], dev.Slice(from, to))
	}
	gpu.Sync()
	fmt.Println("in", chunks, "chunks")
}`

// drag moves the handle of the page's first slider to a share of its length.
func drag(l *Lab, share float64) {
	l.t.Helper()
	var at struct{ X, Y, Left, Width float64 }
	l.Eval(`(() => { const e = document.querySelector(".noUi-handle"); e.scrollIntoView({block: "center"})
		const h = e.getBoundingClientRect(), b = document.querySelector(".noUi-base").getBoundingClientRect()
		return {X: h.x + h.width/2, Y: h.y + h.height/2, Left: b.x, Width: b.width} })()`, &at)
	to := at.Left + share*at.Width
	l.Mouse(input.DispatchMouseEventParams{Type: "mousePressed", X: at.X, Y: at.Y, Button: "left", Buttons: 1, ClickCount: 1})
	for i := 1.0; i <= 6; i++ {
		l.Mouse(input.DispatchMouseEventParams{Type: "mouseMoved", X: at.X + (to-at.X)*i/6, Y: at.Y, Button: "left", Buttons: 1})
	}
	l.Mouse(input.DispatchMouseEventParams{Type: "mouseReleased", X: to, Y: at.Y, Button: "left", ClickCount: 1})
}

func TestDraggingASliderDrawsANewTimeline(t *testing.T) {
	l := Start(t, Options{Kernel: true})
	l.Write("sliders.ipynb", Cell{Source: chunkedCopy},
		Cell{Source: `display.Interact(func(chunks int) any { return gpu.Trace(func() { pipeline(chunks) }) }, display.Slider("chunks", 1, 16))`})
	const visible = `[...document.querySelectorAll(".gpunb-viewer")].filter(v => v.offsetParent)`
	// shows waits for the one result in sight, and returns the class of its timeline, which follows from the spans.
	shows := func(chunks int, live bool) (timeline string) {
		t.Helper()
		l.WaitFor(fmt.Sprintf(`nb.content.widgets[1].outputArea.node.innerText.match(/in \d+ chunks/g).join() == "in %d chunks" && %s.length == 1 &&
			!!document.querySelector(".noUi-handle")?.offsetParent == %t`, chunks, visible, live))
		if text := l.Output(1); strings.Contains(text, "widget") == live || strings.Contains(text, "Error") || strings.Contains(text, "Loading") {
			t.Errorf("the output reads:\n%s", text)
		}
		l.Screenshot(fmt.Sprint("sliders-", chunks, "-", live))
		l.Eval(visible+`[0].closest(".gpunb-timeline").className`, &timeline)
		return timeline
	}
	l.Open("sliders.ipynb")
	l.RunAll()
	first := shows(1, true)
	drag(l, 1)
	last := shows(16, true)

	l.Eval("nb.context.save()", nil)
	l.Home()
	l.Open("sliders.ipynb")
	if again := shows(16, true); again != last || last == first {
		t.Errorf("the timelines are %s, %s and, on the new page, %s", first, last, again)
	}
	drag(l, 0.2)
	if third := shows(4, true); third == first || third == last {
		t.Error("the timeline is an old one")
	}

	// A new kernel doesn't know the widget.
	l.Eval("nb.sessionContext.restartKernel()", nil)
	if shows(1, false) != first {
		t.Error("the timeline is not the first")
	}
}

package labtest

import (
	"bytes"
	"flag"
	"fmt"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

var (
	notebook  = flag.String("notebook", "../../../notebooks/00-tour.ipynb", "the notebook that TestPhotograph opens")
	execute   = flag.Bool("execute", false, "run the notebook's cells first, on the simulator")
	untrusted = flag.Bool("untrusted", false, "leave the notebook untrusted")
)

const pageHeight = 1500

// TestPhotograph checks that every output of a notebook is drawn, and photographs its
// pages in both themes. With -screenshots they are saved as NAME-light-1.png and so on.
func TestPhotograph(t *testing.T) {
	l, name := Start(t, Options{Kernel: *execute}), filepath.Base(*notebook)
	data, err := os.ReadFile(*notebook)
	l.check(err)
	l.write(filepath.Join(l.Dir, name), string(data))
	if !*untrusted {
		l.Trust(name)
	}
	l.Do(chromedp.EmulateViewport(Width, pageHeight))
	l.Open(name)
	if *execute {
		l.RunAll()
	}
	l.WaitFor("nb.content.widgets.every(cell => !cell.outputArea || cell.outputArea.widgets.length === cell.model.outputs.length)")
	l.WaitFor("[...nb.node.querySelectorAll('.jp-OutputArea img')].every(img => img.complete)")
	var broken []int
	l.Eval(`nb.content.widgets.flatMap((cell, i) => cell.outputArea && (
		cell.model.outputs.toJSON().some(output => output.output_type === "error") ||
		[...cell.outputArea.node.querySelectorAll("img")].some(img => img.naturalWidth === 0)) ? [i + 1] : [])`, &broken)
	if len(broken) > 0 {
		t.Errorf("the cells %v show an error or a broken picture", broken)
	}

	for _, theme := range []string{"light", "dark"} {
		l.Theme(theme == "dark")
		var last []byte
		for page, more := 1, true; more; page++ {
			// The second frame begins once the first has been painted.
			l.Eval(fmt.Sprintf(`(async e => {
				e.scrollTop = %d * (e.clientHeight - 60)
				await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))
				return e.scrollTop + e.clientHeight < e.scrollHeight - 2
			})(nb.content.outerNode)`, page-1), &more)
			title := fmt.Sprintf("%s-%s-%d", strings.TrimSuffix(name, ".ipynb"), theme, page)
			photo := l.Screenshot(title)
			ink := darkShare(l, photo)
			if theme == "dark" {
				ink = 1 - ink
			}
			if ink == 0 || ink > 0.5 {
				t.Errorf("%s is blank, or not in that theme: %.1f%% of it is ink", title, 100*ink)
			}
			if bytes.Equal(photo, last) {
				t.Fatalf("%s is the page before it again", title)
			}
			last = photo
		}
	}
}

// darkShare returns how much of a page is darker than mid grey.
func darkShare(l *Lab, photo []byte) float64 {
	img, err := png.Decode(bytes.NewReader(photo))
	l.check(err)
	n := 0
	for y := range pageHeight {
		for x := range Width {
			if color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y < 128 {
				n++
			}
		}
	}
	return float64(n) / (Width * pageHeight)
}

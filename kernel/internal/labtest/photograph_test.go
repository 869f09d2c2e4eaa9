package labtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

var (
	notebook  = flag.String("notebook", "", "the notebook that TestPhotograph opens; an absolute path")
	execute   = flag.Bool("execute", false, "run the notebook's cells first, on the simulator")
	untrusted = flag.Bool("untrusted", false, "leave the notebook untrusted")
)

// TestPhotograph saves a notebook's pages as NAME-light-1.png, NAME-dark-1.png and so on.
func TestPhotograph(t *testing.T) {
	if *notebook == "" || *screenshots == "" {
		t.Skip("needs -notebook and -screenshots")
	}
	const pageHeight = 1500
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
	for _, theme := range []string{"light", "dark"} {
		l.Theme(theme == "dark")
		for page, more := 0, true; more; page++ {
			l.Eval(fmt.Sprintf(`(async e => {
				e.scrollTop = %d * (e.clientHeight - 60)
				await new Promise(done => setTimeout(done, 500))
				return e.scrollTop + e.clientHeight < e.scrollHeight - 2
			})(nb.content.outerNode)`, page), &more)
			l.Screenshot(fmt.Sprintf("%s-%s-%d", strings.TrimSuffix(name, ".ipynb"), theme, page+1))
		}
	}
}

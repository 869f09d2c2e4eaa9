package picture

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// installed has the system's fonts that have been opened, and the characters that none has.
var installed = struct {
	sync.Mutex
	fonts   []*opentype.Font
	lacking map[rune]bool
}{lacking: map[rune]bool{}}

// maxLacking bounds the searches that find nothing, each of which starts a process.
const maxLacking = 64

// fontFor returns the embedded font if it has r, or else one of the system's, or nil.
func fontFor(r rune, bold bool) *opentype.Font {
	if f := fonts[bold](); has(f, r) {
		return f
	}
	installed.Lock()
	defer installed.Unlock()
	if i := slices.IndexFunc(installed.fonts, func(f *opentype.Font) bool { return has(f, r) }); i >= 0 {
		return installed.fonts[i]
	}
	if installed.lacking[r] || len(installed.lacking) == maxLacking {
		return nil
	}
	f := askFontconfig(r)
	if f == nil || !has(f, r) {
		installed.lacking[r] = true
		return nil
	}
	installed.fonts = append(installed.fonts, f)
	return f
}

// has reports whether a font has an outline for r, which one of coloured emoji doesn't.
func has(f *opentype.Font, r rune) bool {
	var buf sfnt.Buffer
	glyph, err := f.GlyphIndex(&buf, r)
	if err == nil && glyph != 0 {
		_, err = f.LoadGlyph(&buf, glyph, fixed.I(12), nil)
	}
	return err == nil && glyph != 0
}

func askFontconfig(r rune) *opentype.Font {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// Any failure on the way leaves nothing to parse.
	out, _ := exec.CommandContext(ctx, "fc-match", "-f", "%{index} %{file}", fmt.Sprintf("sans:color=false:charset=%x", r)).Output()
	number, path, _ := strings.Cut(string(out), " ")
	index, _ := strconv.Atoi(number)
	data, _ := os.ReadFile(path)
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil
	}
	f, _ := collection.Font(index & 0xffff) // the higher bits choose a variation
	return f
}

// invisible reports whether r only changes how its neighbours are drawn.
func invisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }

// A run is a stretch of text in one font, or one character that no font has.
type run struct {
	font *opentype.Font
	text string
}

func (t Text) runs() (runs []run) {
	for _, c := range t.Text {
		if invisible(c) {
			continue
		}
		if f, n := fontFor(c, t.Bold), len(runs); f != nil && n > 0 && runs[n-1].font == f {
			runs[n-1].text += string(c)
		} else {
			runs = append(runs, run{f, string(c)})
		}
	}
	return runs
}

func (r run) width(size float64) float64 {
	if r.font == nil {
		return size
	}
	return widthIn(r.font, r.text, size)
}

// codeBox lays out a character as its code in a frame, as browsers do.
func codeBox(letter string, at Point, size float64) (frame Rect, halves [2]Text) {
	code := fmt.Sprintf("%04X", []rune(letter)[0])
	half := func(text string, y float64) Text {
		return Text{At: Point{at.X + size/2, at.Y + y*size}, Text: text, Size: size / 2, Anchor: Middle}
	}
	return Rect{X: at.X + 0.04*size, Y: at.Y - 0.88*size, W: 0.92 * size, H: 1.08 * size},
		[2]Text{half(code[:len(code)/2], -0.39), half(code[len(code)/2:], 0.08)}
}

// Lacking returns the characters that a PNG or a PDF shows as their codes, since no font here has them.
func (p *Picture) Lacking() string {
	var lacking []rune
	for _, s := range p.shapes {
		t, _ := s.(Text)
		for _, r := range t.Text {
			if !invisible(r) && fontFor(r, t.Bold) == nil && !slices.Contains(lacking, r) {
				lacking = append(lacking, r)
			}
		}
	}
	return string(lacking)
}

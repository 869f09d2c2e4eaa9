package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// fontFamily lists fonts with the widths of the embedded one, so that a layout
// made here holds in a browser.
const fontFamily = "Helvetica,Arial,Liberation Sans,sans-serif"

var fonts = map[bool]func() *opentype.Font{
	false: lazyFont(liberationsansregular.TTF),
	true:  lazyFont(liberationsansbold.TTF),
}

func lazyFont(ttf []byte) func() *opentype.Font {
	return sync.OnceValue(func() *opentype.Font {
		f, err := opentype.Parse(ttf)
		if err != nil {
			panic("picture: the embedded font is damaged: " + err.Error())
		}
		return f
	})
}

// TextWidth returns the width of s in pixels.
func TextWidth(s string, size float64, bold bool) float64 { return widthIn(fonts[bold](), s, size) }

// em is the size at which letters are measured.
const em = 1024

func widthIn(f *opentype.Font, s string, size float64) float64 {
	var buf sfnt.Buffer
	var width float64
	for _, r := range s {
		advance := fixed.I(em) // a browser's stand-in for a missing glyph is at most this wide
		if glyph, err := f.GlyphIndex(&buf, r); err == nil && glyph != 0 {
			advance, _ = f.GlyphAdvance(&buf, glyph, fixed.I(em), font.HintingNone)
		}
		width += float64(advance) / 64
	}
	return width * size / em
}

// Fit returns s, cut short with an ellipsis if it is wider than width. It returns
// "" if too little would be left to read.
func Fit(s string, size float64, bold bool, width float64) string {
	const fewest = 3
	room, keep, kept := width-TextWidth("…", size, bold), 0, 0
	var used float64
	for i, r := range s {
		if used <= room {
			keep = i
			kept++
		}
		if used += TextWidth(string(r), size, bold); used > width {
			if kept <= fewest {
				return ""
			}
			return strings.TrimRight(s[:keep], " ") + "…"
		}
	}
	return s
}

// FitApart is Fit for names that must be told apart. One that is cut first loses the middle of a long start
// that it shares with others. Those that are still alike lose more, and are numbered if that is not enough.
func FitApart(names []string, size, width float64) []string {
	// shorten cuts a name within its start, to keep what follows.
	shorten := func(name string, shared int) string {
		start := strings.TrimRight(name[:shared], "0123456789.") // a part of a number would mislead
		if word := strings.LastIndexAny(start, " /_-=,(<") + 1; shared-word < 8 || shared == len(name) && word > 0 {
			start = start[:word]
		}
		rest := name[len(start):]
		head := cmp.Or(Fit(start, size, false, max(width-TextWidth(rest, size, false)-1, width*0.25)), "…")
		return Fit(head+rest, size, false, width)
	}
	texts := make([]string, len(names))
	for i, name := range names {
		if texts[i] = Fit(name, size, false, width); texts[i] == name {
			continue
		}
		shared := len(name) + 1
		for _, other := range names {
			if n := sharedStart(name, other); other != name && n < shared && TextWidth(name[:n], size, false) > width*0.4 {
				shared = n
			}
		}
		if shared <= len(name) {
			texts[i] = shorten(name, shared)
		}
	}
	// clashing calls mend for each name whose text another name has, with the start that those names share.
	clashing := func(mend func(i, shared int) string) {
		before := slices.Clone(texts)
		for i, name := range names {
			shared, clash := len(name), false
			for k, other := range names {
				if before[k] == before[i] && other != name {
					shared, clash = min(shared, sharedStart(name, other)), true
				}
			}
			if clash && before[i] != name {
				texts[i] = mend(i, shared)
			}
		}
	}
	clashing(func(i, shared int) string { return shorten(names[i], shared) })
	clashing(func(i, _ int) string {
		number := fmt.Sprintf(" #%d", i+1)
		return Fit(texts[i], size, false, width-TextWidth(number, size, false)) + number
	})
	return texts
}

// sharedStart returns the length of the whole characters that a and b both start with.
func sharedStart(a, b string) int {
	for i, r := range a {
		if !strings.HasPrefix(b[min(i, len(b)):], string(r)) {
			return i
		}
	}
	return len(a)
}

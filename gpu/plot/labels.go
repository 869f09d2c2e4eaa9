package plot

import (
	"math"
	"regexp"
	"strings"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/gpunb/gpu/internal/picture"
)

const (
	lineHeight  = 13.0
	mostUpright = 200.0 // the longest that an upright label may be
)

// columnLabels are the names under a chart's bars or a heat map's columns.
type columnLabels struct {
	texts   []string
	count   int  // of the columns
	every   int  // one column in so many has a text
	stride  int  // every so many are shown
	upright bool // they don't fit across their columns
}

// columns lays out the names of a chart of a given width. Its height may grow by the result's depth.
func (c *Chart) columns(width float64) columnLabels {
	l, length := columnLabels{texts: c.labels, count: len(c.labels), every: 1}, width-100-c.levelRoom(width)
	if c.heat != nil {
		shown := c.heat.x.shown(c.x)
		if c.heat.x.ticks(c.x, shown, 2) != nil {
			return columnLabels{}
		}
		l, length = c.heat.x.names(c.x, shown), width-200
	}
	names := l.texts
	l.texts, l.stride = nil, 1
	each := max(length, 1) / float64(max(len(names), 1))
	if each < lineHeight && widest(names) < 50 { // with so many, some must go, and short ones read best across
		l.stride = int(math.Ceil((widest(names) + 8) / each))
	}
	for _, name := range names {
		text, fits := wrap(name, each*float64(l.stride)-4)
		l.texts, l.upright = append(l.texts, text), l.upright || !fits
	}
	if l.upright {
		room := mostUpright
		if c.height != 0 {
			room = c.height * 0.4
		}
		l.texts, l.stride = picture.FitApart(names, textSize-1, room), int(math.Ceil(lineHeight/each))
	}
	return l
}

// depth returns how much more room the labels take than a line of text.
func (l columnLabels) depth() float64 {
	if !l.upright {
		return 0
	}
	return math.Ceil(max(widest(l.texts)-lineHeight, 0))
}

// label puts the names at 0, 1, … on an axis.
func (l columnLabels) label(a *gonum.Axis) {
	var ticks []gonum.Tick
	for i := 0; i < len(l.texts); i += l.stride {
		ticks = append(ticks, gonum.Tick{Value: float64(i * l.every), Label: l.texts[i]})
	}
	if l.upright {
		a.Tick.Label.Rotation, a.Tick.Label.XAlign, a.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	}
	setScale(a, false, -0.5, float64(l.count)-0.5, ticks)
}

func widest(names []string) (width float64) {
	for _, name := range names {
		width = max(width, picture.TextWidth(name, textSize-1, false))
	}
	return width
}

// word matches text up to a place where a line may break.
var word = regexp.MustCompile(`[^ /_]*[ /_]+|.+`)

// wrap breaks a label into lines, and reports whether three are enough for all of it.
func wrap(label string, room float64) (text string, fits bool) {
	var lines []string
	for _, w := range word.FindAllString(label, -1) {
		if n := len(lines); n > 0 && picture.TextWidth(strings.TrimSpace(lines[n-1]+w), textSize-1, false) <= room {
			lines[n-1] += w
		} else {
			lines = append(lines, w)
		}
	}
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, "\n"), len(lines) <= 3 && widest(lines) <= room
}

package plot

import "cmp"

const (
	defaultWidth, defaultHeight = 680.0, 360.0
	// leastSide is the least that leaves a chart room inside its axes, with text of the usual size.
	leastSide = 120.0
)

// A format is the size of a picture and of its text. What is 0 is left to be chosen.
type format struct{ width, height, font float64 }

// zoom is how much a chart is enlarged once it has been laid out, with text of the usual size.
func (f format) zoom() float64 { return cmp.Or(f.font, textSize) / textSize }

func (f format) sized(width, height int) format {
	if min(width, height) < 120 || max(width, height) > 4000 {
		fail("Size", "%d by %d is out of range; each is from 120 to 4000 pixels", width, height)
	}
	f.width, f.height = float64(width), float64(height)
	return f
}

func (f format) lettered(size float64) format {
	if !(size >= 5 && size <= 48) {
		fail("FontSize", "%v is out of range; it is from 5 to 48, and usually 12", size)
	}
	f.font = size
	return f
}

// check returns f if it has room for rows of charts.
func (f format) check(op string, rows [][]*Chart) format {
	for _, row := range rows {
		for _, c := range row {
			width, height := f.width/float64(len(row)), f.height/float64(len(rows))
			font := cmp.Or(f.font, c.font, textSize)
			if least := leastSide * font / textSize; width != 0 && min(width, height) < least {
				fail(op, "a chart of %.0f by %.0f has no room for text of size %v, which needs %.0f each way; "+
					"give a larger Size, or a smaller FontSize before it", width, height, font, least)
			}
		}
	}
	return f
}

// Size sets the picture's size in pixels, or in points in a PDF, each from 120 to 4000.
// The default is 680 by 360.
func (c *Chart) Size(width, height int) *Chart {
	c.format = c.sized(width, height).check("Size", [][]*Chart{{c}})
	return c
}

// FontSize sets the size of the axes' names and the legend in pixels, or in points in a PDF,
// from 5 to 48. The default is 12. Other text, lines and marks keep in proportion.
func (c *Chart) FontSize(size float64) *Chart {
	c.format = c.lettered(size).check("FontSize", [][]*Chart{{c}})
	return c
}

package timeline

// A column is what a slice of a row's time looks like.
type column struct {
	busy     [classes]float64 // in columns; above 0 for any class that is present
	critical bool
}

// main returns the class that fills most of the column.
func (c *column) main() (best class, ok bool) {
	for k := range classes {
		if c.busy[k] > c.busy[best] {
			best = k
		}
	}
	return best, c.busy[best] > 0
}

// A bar is a column as it is drawn: a pale ground says that something ran, and a
// stack of colours says for how much of the time. So a mostly idle lane never looks full.
type bar struct {
	present, critical bool
	ground            class        // grey unless one class has nearly all of the time
	steps             [classes]int // the height of each class
}

const barSteps = 10

func (c *column) bar() bar {
	b := bar{critical: c.critical}
	b.ground, b.present = c.main()
	total, used := 0.0, 0
	for _, busy := range c.busy {
		total += busy
	}
	if c.busy[b.ground] < 0.8*total {
		b.ground = hostCall
	}
	below := 0.0
	for k, busy := range c.busy {
		below += busy
		b.steps[k] = int(below/max(total, 1)*barSteps+0.5) - used
		used += b.steps[k]
	}
	return b
}

// position returns where a span lies when the shown time is cut into n columns.
func (v View) position(s *span, n float64) (from, to float64, shown bool) {
	scale := n / float64(v.To-v.From)
	from, to = float64(s.start-v.From)*scale, float64(s.end-v.From)*scale
	return max(from, 0), min(to, n), s.end >= v.From && s.start <= v.To
}

// columns cuts the shown time into n columns, and adds up those of a row's spans
// that are narrower than widest columns. However short a span is, it leaves a mark.
func (v View) columns(p *panel, row []int, n int, widest float64) []column {
	columns := make([]column, n)
	for _, i := range row {
		s := &p.spans[i]
		from, to, shown := v.position(s, float64(n))
		if !shown || to-from >= widest {
			continue
		}
		first := min(int(from), n-1)
		for k := first; k == first || k < n && float64(k) < to; k++ {
			columns[k].busy[s.class] += max(min(to, float64(k+1))-max(from, float64(k)), 1e-9)
			columns[k].critical = columns[k].critical || s.critical
		}
	}
	return columns
}

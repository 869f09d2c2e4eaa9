package timeline

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/streams"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// mostSpans is how many spans a page holds. Past it, short ones are merged.
const mostSpans = 50_000

// pageData is what viewer.js draws. It is read only by the script that it is
// written beside, so it needs no version. Times are in nanoseconds.
type pageData struct {
	From, To, End time.Duration
	Grouping      Grouping
	RowHeights    [groupings]float64
	Classes       [classes][3]string // name, fill and text colour
	Texts         []string
	Panels        []panelData
}

type panelData struct {
	Label, Figures, Device, Warning string
	Simulated                       bool
	Elapsed                         time.Duration
	Lanes                           [groupings][]laneData
	Findings                        [][]int         // the spans of each
	Columns                         [fields][]int64 // a column for each field of a span
}

type laneData struct {
	Label, Load string
	Host        bool
	Rows        int
}

// The fields of a span, in the order that model.js names them. Storing them in
// columns, and indexes as differences, lets gzip halve the size.
const (
	fieldStart = iota // less the start of the span before
	fieldLength
	fieldClass
	fieldStreamRow
	fieldEngineRow
	fieldCritical
	fieldName // this and the next three index Texts
	fieldSite
	fieldAbout
	fieldReason
	fieldBytes
	fieldWaited
	fieldCall    // the issuing call's index less the span's own; 0 for none
	fieldBlocker // likewise, for the operation that it waited for
	fieldCount   // how many spans were merged into this one
	fieldIdle    // the time between those spans
	fields
)

// data returns the page's data, as base64 of gzip of JSON, and whether spans were merged.
func (v View) data() (encoded string, merged bool) {
	d := pageData{From: v.From, To: v.To, End: max(v.end, v.To), Grouping: v.Grouping}
	for g := range groupings {
		d.RowHeights[g] = v.rowHeight(g)
	}
	for c, look := range looks {
		d.Classes[c] = [3]string{look.name, picture.Hex(look.fill), picture.Hex(look.text)}
	}
	index := map[string]int64{}
	intern := func(s string) int64 {
		if _, ok := index[s]; !ok {
			index[s], d.Texts = int64(len(d.Texts)), append(d.Texts, shorten(s))
		}
		return index[s]
	}
	groups, merged := v.merge(mostSpans)
	for i, p := range v.panels {
		d.Panels = append(d.Panels, v.panelData(p, groups[i], intern))
	}

	var buf bytes.Buffer
	zip := gzip.NewWriter(&buf)
	if err := json.NewEncoder(zip).Encode(d); err != nil {
		panic("timeline: " + err.Error()) // the data is numbers and strings, and the buffer takes everything
	}
	_ = zip.Close()
	return base64.StdEncoding.EncodeToString(buf.Bytes()), merged
}

func (v View) panelData(p *panel, g grouped, intern func(string) int64) panelData {
	d := panelData{Label: p.Label, Figures: v.figures(p), Device: p.device(), Warning: p.warning(), Simulated: p.Log.Device.Simulated, Elapsed: p.Log.Elapsed}
	for grouping, lanes := range p.lanes {
		for _, l := range lanes {
			d.Lanes[grouping] = append(d.Lanes[grouping], laneData{l.label, p.load(l), l.host, l.rows})
		}
	}
	for _, f := range p.Findings {
		spans, seen := []int{}, map[int]bool{record.None: true}
		for _, op := range f.Ops {
			if !seen[g.of[op]] {
				spans, seen[g.of[op]] = append(spans, g.of[op]), true
			}
		}
		d.Findings = append(d.Findings, spans)
	}
	var last time.Duration
	for i, group := range g.groups {
		s := &p.spans[group.first]
		f := [fields]int64{
			fieldStart: int64(group.start - last), fieldLength: int64(group.end - group.start), fieldClass: int64(s.class),
			fieldStreamRow: int64(s.row[ByStream]), fieldEngineRow: int64(s.row[ByEngine]), fieldCount: int64(group.count),
			fieldIdle: int64(max(group.end-group.start-group.busy, 0)),
		}
		if last = group.start; group.critical {
			f[fieldCritical] = 1
		}
		name, site, about, reason := s.name, "", "", ""
		relative := func(span int) int64 {
			if g.of[span] == record.None {
				return 0
			}
			return int64(g.of[span] - i)
		}
		if group.mixed {
			name = looks[s.class].name
		}
		if group.count == 1 {
			site, about = p.describe(group.first)
		}
		if group.count == 1 && group.first < len(p.Log.Ops) {
			o, wait := &p.Log.Ops[group.first], p.Causes.Waits[group.first]
			reason, f[fieldBytes] = p.Causes.Describe(p.Log, group.first), o.Bytes
			if o.Call != record.None {
				f[fieldCall] = relative(len(p.Log.Ops) + o.Call)
			}
			if wait.Op != record.None {
				f[fieldBlocker] = relative(wait.Op)
			}
			f[fieldWaited] = int64(wait.For)
		}
		f[fieldName], f[fieldSite], f[fieldAbout], f[fieldReason] = intern(name), intern(site), intern(about), intern(reason)
		for k, value := range f {
			d.Columns[k] = append(d.Columns[k], value)
		}
	}
	return d
}

// describe returns a span's line, and a few words on where and how it ran.
func (p *panel) describe(span int) (site, about string) {
	l := p.Log
	var at record.Place
	switch call := span - len(l.Ops); {
	case call >= len(l.Calls):
		at = l.Ranges[call-len(l.Calls)].Place()
	case call >= 0:
		at = l.Calls[call].Place()
	default:
		o := &l.Ops[span]
		at, about = l.Place(span), streams.Name(o.Stream)+", "+l.Device.Engine(o.Kind).String()+" engine"
		if o.Kind == record.Kernel && o.Grid[0] > 0 {
			about += fmt.Sprintf("; %s blocks of %s threads", shape(o.Grid), shape(o.Block))
		}
	}
	return at.String(), about
}

func shape(d [3]int) string {
	switch {
	case d[2] > 1:
		return fmt.Sprintf("%d×%d×%d", d[0], d[1], d[2])
	case d[1] > 1:
		return fmt.Sprintf("%d×%d", d[0], d[1])
	}
	return units.Count(max(d[0], 1))
}

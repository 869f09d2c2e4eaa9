package sim

import (
	"cmp"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

// Past these counts, the gaps between rows or stains are taken as part of them.
const (
	mostRows     = 1 << 14
	mostArrivals = 64
)

// overwritten notes that the host has set some device memory.
func (d *Device) overwritten(addr, bytes uint64) {
	d.machine.Fill(addr, bytes)
	d.stains.Set([]suspect.Range{{From: addr, To: addr + bytes}}, nil)
}

// follow takes along, with a copy's bytes, whether they were ever written and what flawed launches they came from.
func (c *copying) follow() {
	d, width := c.d, uint64(c.Width)
	var stains []suspect.Stain // of the destination
	clean := d.stains.Clean()
	for row := range c.Rows {
		dst, src := uint64(c.Dst)+uint64(row*c.DstPitch), uint64(c.Src)+uint64(row*c.SrcPitch)
		switch c.Direction {
		case driver.HostToDevice:
			d.machine.Fill(dst, width)
		case driver.DeviceToDevice:
			d.machine.FillLike(dst, src, width)
		}
		if clean {
			continue
		}
		at := dst
		if c.Direction != driver.HostToDevice {
			for _, s := range d.stains.In(suspect.Range{From: src, To: src + width}) {
				s.From, s.To = s.From-src+dst, s.To-src+dst
				stains, at = append(stains, suspect.Stain{Range: suspect.Range{From: at, To: s.From}}, s), s.To
			}
		}
		stains = append(stains, suspect.Stain{Range: suspect.Range{From: at, To: dst + width}})
	}
	if c.Direction != driver.DeviceToHost {
		d.stains.Put(stains)
		return
	}
	suspect.Fetching(c.site)
	suspect.Replaced(c.Host)
	stains = slices.DeleteFunc(stains, func(s suspect.Stain) bool { return len(s.Flaws) == 0 })
	if len(stains) > mostArrivals {
		all := suspect.Stain{Range: suspect.Range{From: stains[0].From, To: stains[len(stains)-1].To}}
		for _, s := range stains {
			all.Flaws = all.Flaws.With(s.Flaws)
		}
		stains = []suspect.Stain{all}
	}
	for _, s := range stains {
		d.arrived(suspect.Arrival{Data: c.Host[s.From:s.To], Flaws: s.Flaws, Pinned: c.Pinned, Site: c.site})
	}
}

// arrived notes stained data in host memory. A whole program's is beyond package check, and only earns its warnings.
func (d *Device) arrived(a suspect.Arrival) {
	if d.guest != nil {
		a.Flaws.Warn()
	} else {
		suspect.Arrived(a)
	}
}

// follow stains what a launch wrote with its own flaws and those of its input. An atomic update passes no
// stain on, or a lock or a counter that resets itself would spoil every later launch.
func (l *launching) follow(result *cpu.Result) {
	d := l.d
	var flaws suspect.Flaws
	clean := d.stains.Clean()
	for _, p := range result.Touched {
		if !p.Write && p.Mapped != nil {
			flaws = flaws.With(suspect.Of(p.Mapped))
		} else if !p.Write && !clean {
			for _, s := range d.stains.In(suspect.Range{From: p.Address, To: p.End()}) {
				if p.Meets(s.From, s.To) {
					flaws = flaws.With(s.Flaws)
				}
			}
		}
	}
	if flaws = flaws.With(result.Flaws); len(result.Output) > 0 {
		flaws.Warn()
	}
	var written []suspect.Range
	var mapped [][]byte
	for _, p := range result.Touched {
		switch {
		case !p.Write || p.Updates && len(flaws) == 0:
		case p.Mapped != nil:
			mapped = append(mapped, p.Mapped)
		case clean && len(flaws) == 0:
		case p.Rows > mostRows || len(written) > 4*mostRows:
			written = append(written, suspect.Range{From: p.Address, To: p.End()})
		default:
			for row := range p.Rows {
				written = append(written, suspect.Range{From: p.Address + row*p.Pitch, To: p.Address + row*p.Pitch + p.Bytes})
			}
		}
	}
	if d.guest != nil && slices.ContainsFunc(written, func(r suspect.Range) bool { return d.isManaged(r.From) }) {
		flaws.Warn()
	}
	d.stains.Set(joined(written), flaws)
	if len(mapped) > 0 {
		suspect.Fetching(l.site)
	}
	for _, data := range mapped {
		if suspect.Replaced(data); len(flaws) > 0 {
			d.arrived(suspect.Arrival{Data: data, Flaws: flaws, Pinned: true, Site: l.site})
		}
	}
}

// joined puts ranges in order and apart.
func joined(ranges []suspect.Range) []suspect.Range {
	slices.SortFunc(ranges, func(a, b suspect.Range) int { return cmp.Compare(a.From, b.From) })
	apart := ranges[:0]
	for _, r := range ranges {
		if last := len(apart) - 1; last >= 0 && r.From <= apart[last].To {
			apart[last].To = max(apart[last].To, r.To)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

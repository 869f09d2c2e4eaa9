package sim

import (
	"bytes"
	"slices"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/model"
)

var copyKinds = map[driver.Direction]model.Kind{
	driver.HostToDevice: model.Upload, driver.DeviceToHost: model.Download, driver.DeviceToDevice: model.DeviceCopy,
}

// Copy queues a copy, and waits for it where CUDA would.
func (d *Device) Copy(s driver.Stream, c driver.Copy, tag driver.Tag, cancel driver.Cancel) error {
	call := model.Call{
		Kind: copyKinds[c.Direction], Bytes: c.Bytes(), Blocking: c.Blocking,
		Pageable: !c.Pinned && c.Direction != driver.DeviceToDevice,
	}
	blocks := model.Blocks(d.profile, call)
	if call.Pageable && !blocks {
		c.Host = bytes.Clone(c.Host)
	}
	var site callsite.Site
	if c.Direction == driver.DeviceToHost {
		site = callsite.Here()
	}
	var latest *copying
	err := d.queue(d.stream(s), node{call: call, kind: driver.CopyActivity, effect: func(w work) model.Effect {
		effect := &copying{work: w, Copy: c, site: site}
		if blocks {
			latest = effect
		} else if c.Blocking && call.Pageable {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.landing = append(d.landing, effect)
		}
		return effect
	}}, tag, cancel)
	switch {
	case latest == nil:
		return err
	case err != nil:
		latest.abandon()
		return err
	case latest.unpaid:
		return driver.ErrCancelled
	}
	return d.report()
}

// Peek reads memory behind the model's back.
func (d *Device) Peek(p driver.Ptr, n int) (data []byte, unset []bool, err error) {
	d.mu.Lock()
	landing, unfinished := slices.Clone(d.landing), d.unfinished.Load()
	d.mu.Unlock()
	if unfinished != int64(len(landing)) {
		return nil, nil, driver.ErrBusy
	}
	d.owed.mu.Lock()
	defer d.owed.mu.Unlock()
	if isOwed(d.owed.latest(uint64(p))) {
		return nil, nil, driver.ErrSampled
	}
	if data, err = d.machine.Bytes(uint64(p), n); err != nil {
		return nil, nil, hostError(driver.IllegalAddress, err)
	}
	data, unset = bytes.Clone(data), d.machine.Unset(uint64(p), n)
	for _, c := range landing {
		for i := range data {
			row, at := int64(0), int64(p-c.Dst)+int64(i)
			if c.Rows > 1 {
				row, at = at/c.DstPitch, at%c.DstPitch
			}
			if 0 <= min(row, at) && row < c.Rows && at < c.Width {
				data[i], unset[i] = c.Host[row*c.SrcPitch+at], false
			}
		}
	}
	return data, unset, nil
}

// copying is a copy on its way. All its bytes move at its end.
type copying struct {
	work
	driver.Copy
	site callsite.Site // of a download

	mu        sync.Mutex
	abandoned bool
	unpaid    bool // it moved nothing, since a launch that it needed was interrupted

	stream *stream
	op     *model.Op
	stale  []byte // the source, as it was before a kernel that races with the copy
}

// abandon keeps a copy whose call was given up from touching the caller's memory later.
func (c *copying) abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abandoned = true
}

func (c *copying) span(pitch int64) int64 { return (c.Rows-1)*pitch + c.Width }

func (c *copying) End(op *model.Op) {
	c.mu.Lock()
	if !c.abandoned {
		c.d.fail(hostError(driver.IllegalAddress, c.move()))
	}
	c.mu.Unlock()
	c.unwatch()
	if c.Blocking && c.Direction == driver.HostToDevice {
		c.d.mu.Lock()
		c.d.landing = slices.DeleteFunc(c.d.landing, func(o *copying) bool { return o == c })
		c.d.mu.Unlock()
	}
	c.work.End(op)
}

func (c *copying) move() (err error) {
	dst, src := c.Host, c.Host
	if c.Direction != driver.DeviceToHost {
		if dst, err = c.d.machine.Bytes(uint64(c.Dst), int(c.span(c.DstPitch))); err != nil {
			return err
		}
		c.d.cacheRange(uint64(c.Dst), uint64(len(dst)))
	}
	if c.stale != nil {
		src = c.stale
	} else if c.Direction != driver.HostToDevice {
		if src, err = c.d.machine.Bytes(uint64(c.Src), int(c.span(c.SrcPitch))); err != nil {
			return err
		}
	}
	rows := func() {
		for row := range c.Rows {
			copy(dst[row*c.DstPitch:][:c.Width], src[row*c.SrcPitch:])
		}
	}
	owed, fromDevice, toDevice := c.d.owed, c.Direction != driver.HostToDevice, c.Direction != driver.DeviceToHost
	gaps := toDevice && int64(len(dst)) > c.Bytes() // what lies between the rows is kept, and so must be right
	if c.unpaid = fromDevice && c.stale == nil && !owed.read(uint64(c.Src)) || gaps && !owed.read(uint64(c.Dst)); c.unpaid {
		return nil
	}
	if toDevice {
		owed.write(uint64(c.Dst), len(dst), rows)
	} else {
		rows()
	}
	c.follow()
	return nil
}

func (c *copying) watch(s *stream, op *model.Op) {
	c.stream, c.op = s, op
	c.d.reads[s] = append(c.d.reads[s], c)
}

func (c *copying) unwatch() {
	if c.stream == nil {
		return
	}
	reads := c.d.reads[c.stream]
	if reads[0] = nil; len(reads) == 1 {
		delete(c.d.reads, c.stream)
	} else {
		c.d.reads[c.stream] = reads[1:]
	}
}

// keepStale is called before a kernel runs. A kernel writes all its results as it
// starts, so a copy that doesn't wait for it would get them by luck. It gets what
// was there before, as it would from a card.
func (d *Device) keepStale(written []driver.Extent) {
	for _, reads := range d.reads {
		c := reads[0]
		n := c.span(c.SrcPitch)
		overlaps := func(e driver.Extent) bool { return e.Ptr < c.Src+driver.Ptr(n) && c.Src < e.Ptr+driver.Ptr(e.Bytes) }
		if c.stale != nil || c.op.Waiting() || !slices.ContainsFunc(written, overlaps) {
			continue
		}
		if src, err := d.machine.Bytes(uint64(c.Src), int(n)); err == nil && d.owed.read(uint64(c.Src)) {
			c.stale = bytes.Clone(src)
		}
	}
}

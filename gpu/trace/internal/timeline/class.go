package timeline

import (
	"image/color"

	"github.com/gpunb/gpunb/gpu/internal/picture"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// A class is a kind of span, with its own colour.
type class int

const (
	upload class = iota
	kernel
	download
	onDevice
	callback
	hostCall
	hostWait
	hostWork
	hostRange
	classes
)

var (
	white = picture.RGB(0xffffff)
	ink   = picture.RGB(0x1c2128)
)

// looks holds fills that stand out on white and on black. The three main ones
// differ in lightness as well as hue, for the colour-blind.
var looks = [classes]struct {
	name       string
	fill, text color.NRGBA
	symbol     byte // in the text form
}{
	upload:    {"upload", picture.RGB(0x2b6fdb), white, '^'},
	kernel:    {"kernel", picture.RGB(0xf9b233), ink, '#'},
	download:  {"download", picture.RGB(0x1fb596), ink, 'v'},
	onDevice:  {"device copy or memset", picture.RGB(0x8a4fc7), white, '='},
	callback:  {"callback", picture.RGB(0xee8fb5), ink, 'c'},
	hostCall:  {"host call", picture.RGB(0x66748a), white, '|'},
	hostWait:  {"host waits", picture.RGB(0xc9d0da), ink, '.'},
	hostWork:  {"host work", picture.RGB(0x9c6f4b), white, 'w'},
	hostRange: {"named range", picture.RGB(0xc5b8ee), ink, '-'},
}

var opClasses = [...]class{
	record.Kernel: kernel, record.Upload: upload, record.Download: download,
	record.DeviceCopy: onDevice, record.Memset: onDevice, record.Callback: callback,
}

func callClass(k record.CallKind) class {
	switch k {
	case record.SyncStream, record.SyncEvent, record.SyncDevice, record.Free, record.Poll:
		return hostWait
	case record.Work:
		return hostWork
	}
	return hostCall
}

// classes returns those that the view has spans of.
func (v View) classes() (used []class) {
	var seen [classes]bool
	for _, p := range v.panels {
		for i := range p.spans {
			seen[p.spans[i].class] = true
		}
	}
	for c := range classes {
		if seen[c] {
			used = append(used, c)
		}
	}
	return used
}

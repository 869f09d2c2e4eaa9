package model

// Engine is a part of a card that works independently of the others.
type Engine uint8

// The engines.
const (
	NoEngine       Engine = iota // host calls, events and callbacks
	Compute                      // kernels, memsets and device copies; every copy if there is no copy engine
	UploadEngine                 // on a card with two or more copy engines
	DownloadEngine               // likewise
	CopyEngine                   // the only one, for both directions
	Engines                      // how many there are
)

// String returns the name that traces show. Of all that needs no engine, they hold only callbacks.
func (e Engine) String() string {
	return [...]string{"callback", "compute", "upload", "download", "copy"}[e]
}

// Engine returns the engine that does this kind of work on a card with so many copy engines.
func (k Kind) Engine(copyEngines int) Engine {
	switch {
	case k == Launch || k == Memset || k == DeviceCopy:
		return Compute
	case k != Upload && k != Download:
		return NoEngine
	case copyEngines == 0:
		return Compute
	case copyEngines == 1:
		return CopyEngine
	case k == Upload:
		return UploadEngine
	}
	return DownloadEngine
}

package driver

import (
	"errors"
	"strconv"
)

// ErrCancelled is returned by a blocking call whose Cancel fired.
var ErrCancelled = errors.New("cancelled")

// These say why Peek cannot read memory now.
var (
	ErrBusy    = errors.New("the device is busy; call gpu.Sync() first")
	ErrSampled = errors.New("the simulator has only sampled a launch that writes them; a download runs it in full")
)

// Code is a CUresult. The simulator uses the code that a card would.
type Code int

// The codes that gpunb acts on or produces itself.
const (
	InvalidValue         Code = 1
	OutOfMemory          Code = 2
	StubLibrary          Code = 34
	NoDevice             Code = 100
	InvalidDevice        Code = 101
	InvalidHandle        Code = 400
	NotFound             Code = 500
	NotReady             Code = 600
	IllegalAddress       Code = 700
	LaunchOutOfResources Code = 701
	LaunchTimeout        Code = 702
	Assert               Code = 710
	IllegalInstruction   Code = 715
	MisalignedAddress    Code = 716
	LaunchFailed         Code = 719
	NotPermitted         Code = 800
	NotSupported         Code = 801
	CaptureUnsupported   Code = 900
	CaptureInvalidated   Code = 901
	CaptureUnjoined      Code = 904
	CaptureIsolation     Code = 905
	CaptureImplicit      Code = 906
	CapturedEvent        Code = 907
	Unknown              Code = 999
)

// CodeNames gives CUDA's name for each of the codes above.
var CodeNames = map[Code]string{
	InvalidValue:         "CUDA_ERROR_INVALID_VALUE",
	OutOfMemory:          "CUDA_ERROR_OUT_OF_MEMORY",
	StubLibrary:          "CUDA_ERROR_STUB_LIBRARY",
	NoDevice:             "CUDA_ERROR_NO_DEVICE",
	InvalidDevice:        "CUDA_ERROR_INVALID_DEVICE",
	InvalidHandle:        "CUDA_ERROR_INVALID_HANDLE",
	NotFound:             "CUDA_ERROR_NOT_FOUND",
	NotReady:             "CUDA_ERROR_NOT_READY",
	IllegalAddress:       "CUDA_ERROR_ILLEGAL_ADDRESS",
	LaunchOutOfResources: "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
	LaunchTimeout:        "CUDA_ERROR_LAUNCH_TIMEOUT",
	Assert:               "CUDA_ERROR_ASSERT",
	IllegalInstruction:   "CUDA_ERROR_ILLEGAL_INSTRUCTION",
	MisalignedAddress:    "CUDA_ERROR_MISALIGNED_ADDRESS",
	LaunchFailed:         "CUDA_ERROR_LAUNCH_FAILED",
	NotPermitted:         "CUDA_ERROR_NOT_PERMITTED",
	NotSupported:         "CUDA_ERROR_NOT_SUPPORTED",
	CaptureUnsupported:   "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED",
	CaptureInvalidated:   "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED",
	CaptureUnjoined:      "CUDA_ERROR_STREAM_CAPTURE_UNJOINED",
	CaptureIsolation:     "CUDA_ERROR_STREAM_CAPTURE_ISOLATION",
	CaptureImplicit:      "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT",
	CapturedEvent:        "CUDA_ERROR_CAPTURED_EVENT",
	Unknown:              "CUDA_ERROR_UNKNOWN",
}

func (c Code) String() string {
	if name, ok := CodeNames[c]; ok {
		return name
	}
	return "CUDA error " + strconv.Itoa(int(c))
}

// Error is a failed call.
type Error struct {
	Code    Code   // 0 where CUDA has none, as for a missing compiler
	Name    string // CUDA's name for a code that is not in CodeNames
	Message string // what happened and, where the back end knows, what to do
	// Sticky says that the device is lost to this process, as after any fault on a
	// card. Otherwise the error is returned once and the device goes on working.
	Sticky bool
	// Panic says that Message starts with the line at which a Go kernel panicked, and lacks the kernel's name.
	Panic bool
}

func (e *Error) Error() string { return e.Message }

// CompileError is a fault in device code.
type CompileError struct {
	// Log holds the compiler's diagnostics, each as "NAME:LINE: error: text" or
	// "NAME:LINE:COLUMN: error: text" with any further lines below it.
	Log string
	// InHeader says that the first error may be the fault of a library's header, not of the source.
	InHeader bool
}

func (e *CompileError) Error() string { return e.Log }

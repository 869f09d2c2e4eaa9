package cuda

// #include "calls.h"
import "C"

import "github.com/gpunb/gpunb/gpu/internal/driver"

// faults are the errors after which a process cannot use the card again, with what to look for.
var faults = map[driver.Code]string{
	driver.IllegalAddress:                  "a kernel read or wrote outside its memory; check its indices against the buffers' lengths (the device sim names the line)",
	driver.MisalignedAddress:               "a kernel used a misaligned address; check its pointer casts",
	driver.Assert:                          "an assert in a kernel failed",
	driver.LaunchTimeout:                   "a kernel ran for longer than the display's watchdog allows; split its work",
	driver.IllegalInstruction:              "a kernel ran an illegal instruction",
	driver.LaunchFailed:                    "a kernel failed, as it does on __trap() or an index outside shared memory",
	C.GPU_CUDA_ERROR_HARDWARE_STACK_ERROR:  "a kernel overran its stack; check its recursion",
	C.GPU_CUDA_ERROR_INVALID_ADDRESS_SPACE: "a kernel used an address in the wrong kind of memory",
	C.GPU_CUDA_ERROR_INVALID_PC:            "a kernel jumped to an invalid address",
	C.GPU_CUDA_ERROR_ECC_UNCORRECTABLE:     "the card's memory has an error that ECC cannot correct",
}

// check turns a CUresult into an error.
func check(result C.unsigned) error {
	if result == 0 {
		return nil
	}
	return explain(result, "")
}

// explain describes a failure, after the given words if there are any.
func explain(result C.unsigned, doing string) *driver.Error {
	e := &driver.Error{Code: driver.Code(result)}
	var name, text *C.char
	C.gpu_cuGetErrorName(global, result, &name)
	C.gpu_cuGetErrorString(global, result, &text)
	e.Name = C.GoString(name)
	if e.Message, e.Sticky = faults[e.Code]; !e.Sticky {
		e.Message = C.GoString(text)
	}
	if doing != "" {
		e.Message = doing + ": " + e.Message
	}
	return e
}

// queried turns the result of a query into an answer.
func queried(result C.unsigned) (done bool, err error) {
	if result == C.GPU_CUDA_ERROR_NOT_READY {
		return false, nil
	}
	return result == 0, check(result)
}

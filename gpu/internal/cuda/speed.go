package cuda

// #include "calls.h"
import "C"

import (
	"sync"
	"unsafe"
)

var loadNVML = sync.OnceValue(func() bool {
	_, err := load(C.GPU_LOAD_NVML, "libnvidia-ml.so.1")
	return err == nil && C.gpu_nvmlInit_v2() == 0
})

func (d *device) findBoard() C.gpu_board {
	id := C.CString(d.props.PCIBusID)
	defer C.free(unsafe.Pointer(id))
	var board C.gpu_board
	if !loadNVML() || C.gpu_nvmlDeviceGetHandleByPciBusId_v2(id, &board) != 0 {
		return nil
	}
	return board
}

func (d *device) Speed() (kHz int, throttled bool) {
	const heatOrPower = C.GPU_nvmlClocksThrottleReasonSwPowerCap | C.GPU_nvmlClocksThrottleReasonHwSlowdown | C.GPU_nvmlClocksThrottleReasonSwThermalSlowdown
	board := d.board()
	if board == nil {
		return 0, false
	}
	var mhz C.unsigned
	var reasons C.ulonglong
	C.gpu_nvmlDeviceGetClockInfo(board, C.GPU_NVML_CLOCK_SM, &mhz)
	C.gpu_nvmlDeviceGetCurrentClocksThrottleReasons(board, &reasons)
	return 1000 * int(mhz), reasons&heatOrPower != 0
}

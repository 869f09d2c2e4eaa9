package plot

import "github.com/gpunb/gpunb/gpu"

// onSimulator reports whether figures made now would be modelled. It opens no device.
func onSimulator() bool {
	d := gpu.Opened()
	return d != nil && d.Simulated()
}

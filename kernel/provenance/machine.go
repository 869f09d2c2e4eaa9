package provenance

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
	"golang.org/x/sys/unix"
)

// version is set by the linker in `make build` and `make dist`.
var version string

// Version returns the version of this gpunb.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}

// New returns a record of this program, this machine and the present time.
func New() *Record {
	machine := Host{System: runtime.GOOS + "/" + runtime.GOARCH, CPU: cpuName(), Cores: runtime.NumCPU()}
	var uname unix.Utsname
	if unix.Uname(&uname) == nil {
		machine.Name = unix.ByteSliceToString(uname.Nodename[:])
		machine.System += " " + unix.ByteSliceToString(uname.Release[:])
	}
	return &Record{
		Format:  Format,
		Time:    time.Now().UTC().Format(time.RFC3339),
		Version: Version(),
		Go:      runtime.Version(),
		Host:    machine,
	}
}

func cpuName() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return runtime.GOARCH
}

// openedDevice describes the current device, or is nil if none is open.
func openedDevice() *Device {
	device := gpu.Opened()
	if device == nil {
		return nil
	}
	p := device.Properties()
	d := &Device{Name: p.Name, Simulated: p.Simulated, Capability: fmt.Sprintf("%d.%d", p.Major, p.Minor)}
	if p.Simulated {
		d.Profile, d.Compiler = p.Profile, host.Compiler().Version
		return d
	}
	d.Driver = "CUDA " + p.Driver
	for _, library := range host.Libraries() {
		switch {
		case library.Version == "":
		case library.Name == "NVRTC":
			d.Compiler = "NVRTC " + library.Version
		case library.Name == "CUDA driver":
			d.Driver = library.Version
		}
	}
	return d
}

package provenance

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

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
	host := Host{System: runtime.GOOS + "/" + runtime.GOARCH, CPU: cpuName(), Cores: runtime.NumCPU()}
	var uname unix.Utsname
	if unix.Uname(&uname) == nil {
		host.Name = unix.ByteSliceToString(uname.Nodename[:])
		host.System += " " + unix.ByteSliceToString(uname.Release[:])
	}
	return &Record{
		Format:  Format,
		Time:    time.Now().UTC().Format(time.RFC3339),
		Version: Version(),
		Go:      runtime.Version(),
		Host:    host,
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

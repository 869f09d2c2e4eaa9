package worker

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// stdio keeps os.Stdout and os.Stderr usable. They are copies of descriptors 1
// and 2, so a cell that closes one loses only its own output.
type stdio struct{ started bool }

func (s *stdio) renew() {
	for i, std := range []struct {
		file **os.File
		name string
	}{{&os.Stdout, "/dev/stdout"}, {&os.Stderr, "/dev/stderr"}} {
		if s.started && isOpen(*std.file) {
			continue
		}
		if fd, err := unix.FcntlInt(uintptr(i+1), unix.F_DUPFD_CLOEXEC, 0); err == nil {
			*std.file = os.NewFile(uintptr(fd), std.name)
		}
	}
	s.started = true
	runtime.KeepAlive(firstFiles)
}

// The first files must stay reachable, or the collector would close 0, 1 and 2.
var firstFiles = []*os.File{os.Stdin, os.Stdout, os.Stderr}

func isOpen(f *os.File) bool { return withDescriptor(f, func(int) {}) }

// withDescriptor calls use with a file's descriptor, and reports whether the file was open.
func withDescriptor(f *os.File, use func(fd int)) bool {
	conn, err := f.SyscallConn()
	return err == nil && conn.Control(func(fd uintptr) { use(int(fd)) }) == nil
}

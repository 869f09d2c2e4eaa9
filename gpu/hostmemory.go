package gpu

import (
	"math"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// hostHasRoom reports whether so many bytes can be allocated. Go cannot recover
// from running out, so a large request is compared first with what Linux has left.
func hostHasRoom(bytes int64) bool { return bytes < 64<<20 || bytes <= hostRoom() }

func hostRoom() int64 {
	room := int64(math.MaxInt64)
	if available, ok := numberIn("/proc/meminfo", "MemAvailable:"); ok {
		room = available << 10
	}
	if limit, limited := numberIn("/sys/fs/cgroup/memory.max", ""); limited {
		used, _ := numberIn("/sys/fs/cgroup/memory.stat", "anon ")
		room = min(room, limit-used)
	}
	return room
}

// numberIn returns the number that follows a prefix at the start of one of a file's lines.
func numberIn(path, prefix string) (int64, bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, false
	}
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseInt(word, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}

func outOfHostMemory(op string, bytes int64) *Error {
	return newError(op, driver.OutOfMemory, "out of host memory: %s are needed; work in smaller pieces", units.Bytes(bytes))
}

// uncleared returns Go memory for values without pointers, for a caller that will
// overwrite all of it. Clearing it first would take longer than a download does.
func uncleared(op string, bytes int64) unsafe.Pointer {
	if !hostHasRoom(bytes) {
		panic(outOfHostMemory(op, bytes))
	}
	var b strings.Builder
	b.Grow(int(bytes+15) &^ 15) // a multiple of 16 is aligned for any type
	b.WriteByte(0)
	p := unsafe.StringData(b.String())
	preferHugePages(unsafe.Slice(p, bytes))
	return unsafe.Pointer(p)
}

// preferHugePages saves most of the page faults of filling new memory, which take longer than a download.
func preferHugePages(mem []byte) {
	const huge = 2 << 20
	if skip := int(-uintptr(unsafe.Pointer(&mem[0])) % huge); len(mem) >= skip+2*huge {
		_ = unix.Madvise(mem[skip:][:(len(mem)-skip)/huge*huge], unix.MADV_HUGEPAGE) // only advice
	}
}

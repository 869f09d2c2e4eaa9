package native

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"plugin"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/host"
)

// quiet is what background builds need. They import only the standard library, so they
// do without the workspace, and no cell ever waits for one.
var quiet struct {
	sync.Mutex
	binary
	*toolchain
	readOnly [][2]uintptr // the start and length of each such part of a plugin
}

// Background implements [library.Compiler].
func (Compiler) Background(source string) (any, error) {
	quiet.Lock()
	defer quiet.Unlock()
	path, err := buildQuietly(source)
	if err != nil {
		return nil, err
	}
	var exports any
	background.Do(func() {
		var p *plugin.Plugin
		if p, err = plugin.Open(path); err == nil {
			exports, err = p.Lookup(symbolsName)
			dropPages(path)
		}
	})
	if err != nil {
		_ = os.Remove(path) // or the failure would outlast its cause
		return nil, err
	}
	return *exports.(*any), nil
}

// Warm fills Go's cache with the packages that background builds import.
func Warm() error {
	quiet.Lock()
	defer quiet.Unlock()
	_, err := buildQuietly(fmt.Sprintf(`package main
import (_ "cmp"; _ "math/cmplx"; _ "math/rand"; _ "math/rand/v2")
var Exports = %d // which no earlier build has
`, time.Now().UnixNano()))
	return err
}

func buildQuietly(source string) (path string, err error) {
	if quiet.toolchain == nil {
		if quiet.binary, err = thisBinary(); err != nil {
			return "", err
		}
		quiet.binary.env = append(quiet.binary.env, "GOPROXY=off") // nobody has asked for a download
		if quiet.toolchain, err = findToolchain(quiet.binary, background.Run); err != nil {
			return "", err
		}
	}
	cache, err := host.OpenCache("hot-v1")
	if err != nil {
		return "", err
	}
	key := host.Digest(source, binaryIdentity(), runtime.Version())
	return cache.File(key+".so", func(path string) error {
		dir := filepath.Dir(path)
		file := filepath.Join(dir, "hot.go")
		if err := os.WriteFile(file, fmt.Appendf(nil, "%svar %s any = Exports\n", source, symbolsName), 0o600); err != nil {
			return err
		}
		// A build is killed with its worker, and the cache clears away what that leaves in its own folder.
		env := []string{"GOGC=400", "GOTMPDIR=" + dir, "TMPDIR=" + dir}
		_, err := quiet.run(dir, env, slices.Concat([]string{"build"}, quiet.flags, []string{"-buildmode=plugin", "-ldflags=-s -w -compressdwarf=false", "-o", path, file})...)
		return err
	})
}

// dropPages gives back the memory of the read-only parts of a new plugin, and of the earlier ones.
// Most of that is copies of Go's runtime, which each load reads and nothing uses.
func dropPages(path string) {
	maps, _ := os.ReadFile("/proc/self/maps")
	before, _, _ := strings.Cut(string(maps), "/"+filepath.Base(path)+"\n")
	var base uintptr
	_, scanErr := fmt.Sscanf(before[strings.LastIndexByte(before, '\n')+1:], "%x-", &base)
	file, err := elf.Open(path)
	if scanErr != nil || err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // only read
	page := uintptr(os.Getpagesize())
	for _, segment := range file.Progs {
		start, end := (base+uintptr(segment.Vaddr)+page-1)&^(page-1), (base+uintptr(segment.Vaddr+segment.Filesz))&^(page-1)
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W == 0 && start < end {
			quiet.readOnly = append(quiet.readOnly, [2]uintptr{start, end - start})
		}
	}
	for _, part := range quiet.readOnly {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, part[0], part[1], syscall.MADV_DONTNEED) // or else it stays
	}
}

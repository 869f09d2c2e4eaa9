package native

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"plugin"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// symbolsName is the variable through which every plugin gives out its symbols.
const symbolsName = "Gpunb_symbols"

// symbolType is its element, which a plugin can declare without importing gpunb.
const symbolType = "struct{ Name string; Value any }"

// binaryIdentity tells this binary from any other build. The go command puts a hash
// of all its inputs near the start of the file.
var binaryIdentity = sync.OnceValue(func() string {
	head := make([]byte, 64<<10)
	if f, err := os.Open("/proc/self/exe"); err == nil {
		defer f.Close() //nolint:errcheck // only read
		if _, err := io.ReadFull(f, head); err == nil {
			return host.Digest(string(head))
		}
	}
	return fmt.Sprint("process ", os.Getpid())
})

// load builds a plugin, unless the cache has it, and loads it. A process initialises
// a plugin only once; with fresh, sources that were loaded before get a new one.
func (w *workspace) load(sources files, fresh bool) (symbols []library.Symbol, err error) {
	unit := host.Digest(fmt.Sprintf("%q", sources), string(w.mod))
	if fresh {
		w.loads[unit]++
	}
	key := host.Digest(unit, fmt.Sprint(w.loads[unit]), binaryIdentity(), runtime.Version(), fmt.Sprintf("%q", w.flags), w.root)
	path, err := w.cache.File(key+".so", func(path string) error {
		// The plugin's package path is a hash of its sources, and must be unique.
		sources = maps.Clone(sources)
		sources["key.go"] = "package main // " + key + "\n"
		if _, err := w.inModule(sources, "build", "-ldflags=-s -w", "-o", path); err != nil {
			return err
		}
		return renameToMain(path)
	})
	if err != nil {
		return nil, err
	}
	loaded := false
	defer func() {
		if !loaded { // an error or a panic: the process will not open that plugin again
			w.loads[unit]++
		}
	}()
	p, err := plugin.Open(path)
	if err != nil {
		_ = os.Remove(path) // or the failure would outlast its cause
		return nil, w.explainOpen(err)
	}
	table, err := p.Lookup(symbolsName)
	if err != nil {
		return nil, err
	}
	loaded = true
	for _, s := range *table.(*[]struct {
		Name  string
		Value any
	}) {
		symbols = append(symbols, s)
	}
	return symbols, nil
}

// renameToMain makes the types of a plugin say that their package is main, as those of
// cells do. Otherwise none with an unexported method would satisfy a cell's interface.
// The linker's symbols keep the unique path, so plugins stay apart.
//
// Types point to one string for the path: a byte of flags, the length, and the text.
func renameToMain(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	const prefix = "plugin/unnamed-"
	at := bytes.Index(data, append([]byte{0, byte(len(prefix) + pathHashDigits)}, prefix...))
	if at < 0 {
		return nil // it has no types with a path
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteAt([]byte("\x00\x04main"), int64(at))
	return errors.Join(err, f.Close())
}

// pathHashDigits is the length of the hash with which the go command ends a plugin's path.
const pathHashDigits = 40

func (w *workspace) explainOpen(err error) error {
	m := regexp.MustCompile(`different version of package (\S+)`).FindStringSubmatch(err.Error())
	switch {
	case m == nil:
		return fmt.Errorf("the compiled code cannot be loaded (if %s forbids execution, set XDG_CACHE_HOME): %w", w.cache.Dir, err)
	case strings.HasPrefix(m[1], library.Module+"/") && w.root != "":
		return fmt.Errorf("the source of %s in %s has changed or moved since this gpunb was built; rebuild gpunb and restart the kernel", m[1], w.root)
	case strings.Contains(m[1], "."):
		return fmt.Errorf("the package %s is already loaded from another version or module cache; restart the kernel, and if that fails rebuild gpunb on this machine", m[1])
	}
	return fmt.Errorf("%s compiles the package %s differently from the toolchain that built this gpunb; rebuild gpunb with it", w.command, m[1])
}

package cpu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
)

// Names that a build appends, each followed by an index.
const (
	entryPrefix  = "__gpunb_entry_"
	symbolPrefix = "__gpunb_symbol_"
)

const sharedAlignment = 1 << 16

// An image is a compiled source and what its symbols say. It is what the cache holds.
type image struct {
	Key     string // in the cache
	Library []byte
	Log     string
	Probes  []string
	Entries []entry
	Locals  []local
	Globals []global
	Patches []patch
	Symbols []int // for each of Source.Symbols, an index in Globals
	Largest entry // of all kernels, named or not, the one with the most static shared memory
	Heap    bool  // the code calls malloc
}

// An entry is the function that starts a kernel's thread.
type entry struct {
	Offset, Line                        uint64
	Shared                              []int // indices in Locals
	StaticShared, MaxThreads, MinBlocks int
	Arrays                              int // bytes of local arrays

	// In a whole program, kernels with the same parameters share an entry, which calls the one at Kernel.
	Kernel        uint64
	Symbol, Probe string
	Pure          bool // what it does depends only on its arguments and on device memory
}

// A local is a thread-local variable, placed relative to the dynamic shared array.
type local struct {
	Name         string
	Offset, Size int
	Shared       bool
}

// A global is a __device__ or __constant__ variable. It is moved to device memory
// by patching every reference to it.
type global struct {
	Name, Symbol      string
	Size              int
	Initial           []byte // nil if all zeros
	Constant, Managed bool
}

// A place is an offset in a global, or in the library if Global is -1.
type place struct {
	Global int
	Offset uint64
}

// A patch stores the address of Value at Where.
type patch struct{ Where, Value place }

// sourceName returns a variable's name without its scope.
func sourceName(symbol string) string {
	name := demangle.Filter(symbol, demangle.NoTemplateParams)
	if i := strings.LastIndex(name, "::"); i >= 0 {
		return name[i+2:]
	}
	return name
}

type relocation struct {
	Offset, Info uint64
	Addend       int64
}

func relocations(s *elf.Section) ([]relocation, error) {
	list := make([]relocation, s.Size/24)
	return list, binary.Read(s.Open(), binary.LittleEndian, list)
}

func (b *build) readImage(objectFile, libraryFile string, variables map[string]instrument.Space) (*image, error) {
	object, err1 := os.ReadFile(objectFile)
	library, err2 := os.ReadFile(libraryFile)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	o, err1 := elf.NewFile(bytes.NewReader(object))
	lib, err2 := elf.NewFile(bytes.NewReader(library))
	if err := errors.Join(err1, err2); err != nil {
		return nil, fmt.Errorf("reading what the C++ compiler built: %w", err)
	}
	all, err := lib.Symbols()
	if err != nil {
		return nil, fmt.Errorf("reading what the C++ compiler built: %w", err)
	}
	img := &image{Library: library, Entries: make([]entry, len(b.source.Kernels)), Symbols: make([]int, len(b.source.Symbols))}
	byName := map[string]elf.Symbol{}
	for _, s := range all {
		byName[s.Name] = s
	}
	locals := map[string]int{}
	anchor := byName["__gpunb_dynamic_shared"]
	for _, s := range all {
		switch {
		case b.unit == nil && signature.IsProbe(s.Name) && !strings.Contains(s.Name, "."):
			img.Probes = append(img.Probes, s.Name)
		case elf.ST_TYPE(s.Info) == elf.STT_TLS && s.Section != elf.SHN_UNDEF && s.Size > 0 && s.Name != anchor.Name:
			locals[s.Name] = len(img.Locals)
			shared := s.Value%sharedAlignment == 0 && !strings.HasPrefix(s.Name, "_ZGV") && s.Name != "__tls_guard"
			img.Locals = append(img.Locals, local{sourceName(s.Name), int(s.Value - anchor.Value), int(s.Size), shared})
		case s.Section == elf.SHN_UNDEF && s.Name != "":
			img.Heap = img.Heap || s.Name == "__gpunb_malloc" || s.Name == "__gpunb_free"
			if b.unit == nil && !isProvided(s.Name) {
				return nil, &failedBuild{log: fmt.Sprintf("<stdin>:1: error: %s is declared and used, but never defined", demangle.Filter(s.Name))}
			}
		}
	}
	for i := range img.Entries {
		img.Entries[i].Offset = byName[entryPrefix+strconv.Itoa(i)].Value
	}
	if err := errors.Join(img.readGlobals(lib, variables), img.readKernels(o, locals)); err != nil || b.unit == nil {
		return img, err
	}
	return img, img.readInstances(o, byName, locals, variables)
}

// isProvided reports whether the runner or the C library defines a symbol.
func isProvided(name string) bool {
	if strings.HasPrefix(name, "__") || strings.HasPrefix(name, "_GLOBAL_") || slices.Contains([]string{"memcpy", "memmove", "memset", "atexit"}, name) {
		return true
	}
	math := sources()["include/gpunb/math.h"]
	for _, name := range []string{name, strings.TrimSuffix(name, "f")} {
		if strings.Contains(math, " "+name+"(") || strings.Contains(math, name+") ") || strings.Contains(math, "("+name+")") || strings.Contains(math, " "+name+")") {
			return true
		}
	}
	return false
}

func (img *image) readGlobals(lib *elf.File, variables map[string]instrument.Space) error {
	dynamic, err := lib.DynamicSymbols()
	if err != nil {
		return err
	}
	var moved []elf.Symbol
	symbolAt := map[uint64]int{}
	for _, s := range dynamic {
		if elf.ST_TYPE(s.Info) != elf.STT_OBJECT || int(s.Section) >= len(lib.Sections) || s.Section == elf.SHN_UNDEF {
			continue
		}
		if index, ok := strings.CutPrefix(s.Name, symbolPrefix); ok {
			symbolAt[s.Value], _ = strconv.Atoi(index)
		}
		if strings.HasPrefix(s.Name, "__gpunb") || strings.HasPrefix(s.Name, "_ZT") || strings.HasPrefix(s.Name, "_ZGV") {
			continue
		}
		g := global{Name: sourceName(s.Name), Symbol: s.Name, Size: int(s.Size)}
		g.Constant, g.Managed = variables[g.Name] == instrument.Constant, variables[g.Name] == instrument.Managed
		if section := lib.Sections[s.Section]; section.Type != elf.SHT_NOBITS {
			g.Initial = make([]byte, s.Size)
			if _, err := section.ReadAt(g.Initial, int64(s.Value-section.Addr)); err != nil && s.Size > 0 {
				return err
			}
		}
		moved, img.Globals = append(moved, s), append(img.Globals, g)
	}
	placeOf := func(address uint64) place {
		for i, s := range moved {
			if address-s.Value < max(s.Size, 1) {
				return place{i, address - s.Value}
			}
		}
		return place{-1, address}
	}

	section := lib.Section(".rela.dyn")
	if section == nil {
		return nil
	}
	list, err := relocations(section)
	for _, r := range list {
		where, value := placeOf(r.Offset), place{-1, 0}
		if n := elf.R_SYM64(r.Info); n > 0 {
			s := dynamic[n-1]
			if s.Section == elf.SHN_UNDEF || elf.ST_TYPE(s.Info) == elf.STT_TLS {
				continue
			}
			value = placeOf(s.Value)
		}
		value.Offset += uint64(r.Addend)
		if i, ok := symbolAt[r.Offset]; ok {
			if img.Symbols[i] = value.Global; value.Global < 0 {
				return &failedBuild{log: "<stdin>:1: error: only a __device__ or __constant__ variable can be reached from Go"}
			}
		} else if where.Global >= 0 || value.Global >= 0 {
			img.Patches = append(img.Patches, patch{where, value})
		}
	}
	return err
}

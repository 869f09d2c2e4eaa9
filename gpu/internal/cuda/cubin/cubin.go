// Package cubin reads what counting needs from a card's compiled code: its variables,
// the functions that it takes from the driver, and each instruction's line and arithmetic.
package cubin

import (
	"bytes"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// A Cubin is one module.
type Cubin struct {
	Variables []string // the __device__ ones, mangled; functions' static ones too
	Imports   []string // such as vprintf and malloc

	functions map[string]span
	code      map[elf.SectionIndex][]byte
	unplaced  []span // the compiler's own routines, such as the slow path of a division
	sequences map[elf.SectionIndex][]sequence
}

// A span is a function's code. A kernel's holds the functions that it calls.
type span struct {
	section    elf.SectionIndex
	start, end uint64
}

// An Address is that of an instruction, so many bytes into a function.
type Address struct {
	Function string
	Offset   uint64
}

// A Place is a line of source. The zero Place is none.
type Place struct {
	File string
	Line int
}

// Open opens an image as the ELF file that it is, except that CUDA puts its own version in the header.
func Open(image []byte) (*elf.File, error) {
	const version = 20 // its offset
	if len(image) >= version+4 {
		image = slices.Concat(image[:version], []byte{byte(elf.EV_CURRENT), 0, 0, 0}, image[version+4:])
	}
	return elf.NewFile(bytes.NewReader(image))
}

// Read parses an image. Name is given each source file's path, and returns what to call
// it, or "" for a library's file, whose inlined code then counts as its caller's.
func Read(image []byte, name func(path string) string) (*Cubin, error) {
	f, err := Open(image)
	if err != nil {
		return nil, fmt.Errorf("reading a cubin: %w", err)
	}
	symbols, err := f.Symbols()
	if err != nil {
		return nil, fmt.Errorf("reading a cubin: %w", err)
	}
	c := &Cubin{functions: map[string]span{}, code: map[elf.SectionIndex][]byte{}, sequences: map[elf.SectionIndex][]sequence{}}
	for _, s := range symbols {
		code := span{s.Section, s.Value, s.Value + s.Size}
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_FUNC && s.Section == elf.SHN_UNDEF:
			c.Imports = append(c.Imports, s.Name)
		case kind == elf.STT_FUNC && strings.Contains(s.Name, "$__cuda_"):
			c.unplaced = append(c.unplaced, code)
		case int(s.Section) >= len(f.Sections):
		case kind == elf.STT_FUNC:
			if c.functions[s.Name] = code; c.code[s.Section] == nil {
				c.code[s.Section] = contents(f.Sections[s.Section])
			}
		case kind != elf.STT_SECTION && s.Size > 0 && !strings.HasPrefix(s.Name, "$") && // a string literal
			!strings.HasPrefix(s.Name, "_ZN2go") && // a constant of gpunb/go.h
			strings.HasPrefix(f.Sections[s.Section].Name, ".nv.global"):
			c.Variables = append(c.Variables, s.Name)
		}
	}
	starts := map[int]span{}
	for _, kind := range []struct {
		section string
		size    int
	}{{".rel.debug_line", 16}, {".rela.debug_line", 24}} {
		for r := (reader{data: contents(f.Section(kind.section))}); r.more(); {
			at, symbol, addend := r.fixed(8), r.fixed(8)>>32, r.fixed(kind.size-16)
			if symbol > 0 && symbol <= uint64(len(symbols)) { // the list lacks symbol 0
				starts[int(at)] = span{section: symbols[symbol-1].Section, start: symbols[symbol-1].Value + addend}
			}
		}
	}
	return c, c.readLines(contents(f.Section(".debug_line")), starts, name)
}

// contents returns nil for a section that is absent or damaged.
func contents(s *elf.Section) []byte {
	if s != nil {
		if data, err := s.Data(); err == nil {
			return data
		}
	}
	return nil
}

// Place returns an instruction's line.
func (c *Cubin) Place(a Address) Place {
	f, ok := c.functions[a.Function]
	if !ok {
		return Place{}
	}
	at := f.start + a.Offset
	for _, s := range c.unplaced {
		if s.section == f.section && s.start <= at && at < s.end {
			return Place{}
		}
	}
	for _, s := range c.sequences[f.section] {
		if place := s.place(at); place != (Place{}) {
			return place
		}
	}
	return Place{}
}

package cpu

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
)

// A graph says what refers to what in an object file, in which every function and variable has a section of its own.
type graph struct {
	within map[elf.SectionIndex][]string // its own symbols, and the undefined ones that it uses
	refers map[elf.SectionIndex][]elf.SectionIndex
}

func readGraph(object *elf.File, symbols []elf.Symbol) (graph, error) {
	g := graph{map[elf.SectionIndex][]string{}, map[elf.SectionIndex][]elf.SectionIndex{}}
	for _, s := range symbols {
		g.within[s.Section] = append(g.within[s.Section], s.Name)
	}
	for _, s := range object.Sections {
		if s.Type != elf.SHT_RELA || object.Sections[s.Info].Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // ELF's own name
			continue
		}
		list, err := relocations(s)
		if err != nil {
			return g, err
		}
		from := elf.SectionIndex(s.Info)
		for _, r := range list {
			if n := elf.R_SYM64(r.Info); n > 0 && symbols[n-1].Section != elf.SHN_UNDEF {
				g.refers[from] = append(g.refers[from], symbols[n-1].Section)
			} else if n > 0 {
				g.within[from] = append(g.within[from], symbols[n-1].Name)
			}
		}
	}
	return g, nil
}

// reached returns the symbols of a section, and of all that it refers to in turn.
func (g graph) reached(from elf.SectionIndex) (names []string) {
	seen := map[elf.SectionIndex]bool{}
	for queue := []elf.SectionIndex{from}; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; !seen[at] {
			seen[at] = true
			queue, names = append(queue, g.refers[at]...), append(names, g.within[at]...)
		}
	}
	return names
}

// readKernels finds each kernel's shared variables, and the labels that package instrument left in it.
func (img *image) readKernels(object *elf.File, locals map[string]int) error {
	symbols, err := object.Symbols()
	if err != nil {
		return err
	}
	g, err := readGraph(object, symbols)
	for _, s := range symbols {
		var line, unused int
		if index, ok := strings.CutPrefix(s.Name, entryPrefix); ok {
			if i, err := strconv.Atoi(index); err == nil && i < len(img.Entries) {
				img.Entries[i].measure(img, g.reached(s.Section), locals)
			}
		} else if _, err := fmt.Sscanf(s.Name, instrument.LineLabel, &line, &unused); err == nil {
			e := entry{Line: uint64(line)}
			if e.measure(img, g.reached(s.Section), locals); e.StaticShared > img.Largest.StaticShared {
				img.Largest = e
			}
		}
	}
	return err
}

func (e *entry) measure(img *image, names []string, locals map[string]int) {
	arrays := map[int]int{}
	for _, name := range names {
		var a, b int
		if i, ok := locals[name]; ok && img.Locals[i].Shared {
			e.Shared, e.StaticShared = append(e.Shared, i), e.StaticShared+img.Locals[i].Size
		} else if _, err := fmt.Sscanf(name, instrument.KernelLabel, &a, &b); err == nil {
			e.MaxThreads, e.MinBlocks = a, b
		} else if _, err := fmt.Sscanf(name, instrument.ArrayLabel, &a, &b); err == nil {
			arrays[a] = max(arrays[a], b)
		}
	}
	for _, size := range arrays {
		e.Arrays += size
	}
}

// checkShared refuses what a card's compiler does, whether or not the kernel is asked for.
func (img *image) checkShared(arch int) error {
	limit := 48 << 10
	if arch < 200 {
		limit = 16 << 10
	}
	if img.Largest.StaticShared <= limit {
		return nil
	}
	return &failedBuild{log: fmt.Sprintf("%s:%d: error: this kernel uses too much shared data (%d bytes, %d at most); beyond that, use dynamic shared memory",
		sourceFile, img.Largest.Line, img.Largest.StaticShared, limit)}
}

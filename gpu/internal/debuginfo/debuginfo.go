// Package debuginfo turns an address of host code into lines of source, by an ELF file's DWARF.
package debuginfo

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"io"
	"os"
	"slices"
	"sync"
)

// A Line is a place in a function's source.
type Line struct {
	File     string // a relative name has Folder put before it
	Line     int
	Function string // without its scope or parameters; may be empty
	Folder   string // where the compiler ran
}

// File is the debugging information of an executable or a shared object. One that
// is missing, damaged or stripped has no lines. It is safe for concurrent use.
type File struct {
	mu    sync.Mutex
	data  *dwarf.Data
	units spans[*unit]
}

// Open reads the file at a path.
func Open(path string) *File {
	f, err := os.Open(path)
	if err != nil {
		return &File{}
	}
	defer f.Close() //nolint:errcheck // it was only read
	return read(f)
}

// Parse reads a file's contents.
func Parse(contents []byte) *File { return read(bytes.NewReader(contents)) }

func read(r io.ReaderAt) *File {
	f := &File{}
	object, err := elf.NewFile(r)
	if err != nil {
		return f
	}
	if f.data, err = object.DWARF(); err != nil {
		return f
	}
	entries := f.data.Reader()
	for e, _ := entries.Next(); e != nil; e, _ = entries.Next() {
		f.units.add(f.ranges(e), &unit{entry: e})
		entries.SkipChildren()
	}
	f.units.sort()
	return f
}

// Lines returns pc's line, then those of the calls that it was inlined at, innermost first.
// The address is the file's own, before the loader has moved it; for a return address, pass one less.
func (f *File) Lines(pc uint64) []Line {
	f.mu.Lock()
	defer f.mu.Unlock()
	u, ok := f.units.find(pc)
	if !ok {
		return nil
	}
	if !u.parsed {
		f.parse(u)
	}
	at, ok := u.rows.find(pc)
	if !ok {
		return nil
	}
	folder, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	var nested []*function // outermost first
	for in, ok := u.functions.find(pc); ok; in, ok = in.inlined.find(pc) {
		nested = append(nested, in)
	}
	var lines []Line
	for _, in := range slices.Backward(nested) {
		lines = append(lines, Line{at.file, at.line, f.name(in.entry), folder})
		at = in.call
	}
	if at.file != "" { // the function that holds it all has no entry
		lines = append(lines, Line{at.file, at.line, "", folder})
	}
	return lines
}

// name follows a function's entry to the declaration that has its name.
func (f *File) name(at dwarf.Offset) string {
	entries := f.data.Reader()
	for range 4 {
		entries.Seek(at)
		e, _ := entries.Next()
		if e == nil {
			break
		}
		if name, ok := e.Val(dwarf.AttrName).(string); ok {
			return name
		}
		var ok bool
		if at, ok = cmp.Or(e.Val(dwarf.AttrAbstractOrigin), e.Val(dwarf.AttrSpecification)).(dwarf.Offset); !ok {
			break
		}
	}
	return ""
}

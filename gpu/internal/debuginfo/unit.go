package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
)

// A unit is one compilation. It is parsed when an address is first found in it.
type unit struct {
	entry     *dwarf.Entry
	parsed    bool
	rows      spans[place]
	functions spans[*function]
}

type place struct {
	file string
	line int
}

type function struct {
	entry   dwarf.Offset
	call    place // where it was inlined, if it was
	inlined spans[*function]
}

// discarded reports whether an address is what a linker gives to the code that it leaves out.
func discarded(start uint64) bool { return start <= 1 }

func (f *File) ranges(e *dwarf.Entry) [][2]uint64 {
	ranges, _ := f.data.Ranges(e)
	return slices.DeleteFunc(ranges, func(r [2]uint64) bool { return discarded(r[0]) })
}

func (f *File) parse(u *unit) {
	u.parsed = true
	table, err := f.data.LineReader(u.entry)
	if err != nil || table == nil {
		return
	}
	var start uint64 // of the sequence of rows
	for before, row := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); table.Next(&row) == nil; before = row {
		if row.Line == 0 { // code that the compiler added
			row.File, row.Line = before.File, before.Line
		}
		if before.EndSequence {
			start = row.Address
		} else if before.File != nil && !discarded(start) {
			u.rows.add([][2]uint64{{before.Address, row.Address}}, place{before.File.Name, before.Line})
		}
	}
	u.rows.sort()

	entries := f.data.Reader()
	entries.Seek(u.entry.Offset)
	if e, _ := entries.Next(); e != nil && e.Children {
		f.parseFunctions(u, entries, table.Files(), &function{})
	}
	u.functions.sort()
}

// parseFunctions reads the children of an entry that lies within a function, or within none.
func (f *File) parseFunctions(u *unit, entries *dwarf.Reader, files []*dwarf.LineFile, within *function) {
	for e, _ := entries.Next(); e != nil && e.Tag != 0; e, _ = entries.Next() {
		in := within
		switch e.Tag {
		case dwarf.TagSubprogram:
			in = &function{entry: e.Offset}
			u.functions.add(f.ranges(e), in)
		case dwarf.TagInlinedSubroutine:
			in = &function{entry: e.Offset}
			file, _ := e.Val(dwarf.AttrCallFile).(int64)
			line, _ := e.Val(dwarf.AttrCallLine).(int64)
			if file >= 0 && file < int64(len(files)) && files[file] != nil {
				in.call = place{files[file].Name, int(line)}
			}
			within.inlined.add(f.ranges(e), in)
		}
		if e.Children {
			f.parseFunctions(u, entries, files, in)
		}
		if in != within {
			in.inlined.sort()
		}
	}
}

// spans maps stretches of addresses, which are the same or apart, to values.
type spans[T any] []span[T]

type span[T any] struct {
	start, end uint64
	value      T
}

func (s *spans[T]) add(ranges [][2]uint64, value T) {
	for _, r := range ranges {
		if r[0] < r[1] {
			*s = append(*s, span[T]{r[0], r[1], value})
		}
	}
}

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.start, b.start) })
}

func (s spans[T]) find(pc uint64) (value T, ok bool) {
	if i := sort.Search(len(s), func(i int) bool { return s[i].start > pc }) - 1; i >= 0 && pc < s[i].end {
		return s[i].value, true
	}
	return value, false
}

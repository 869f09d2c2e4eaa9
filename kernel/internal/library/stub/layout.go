package stub

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
)

// sizes holds for every supported machine: they all have 64-bit words.
var sizes = types.SizesFor("gc", "amd64")

// structure writes a named struct. Private fields give way to blank ones that keep
// its size, alignment, offsets and comparability, so that the API of a package does
// not drag in the packages that implement it.
func (w *writer) structure(t *types.Named, st *types.Struct) {
	w.WriteString("struct {\n")
	defer w.WriteString("}\n")
	if !slices.ContainsFunc(slices.Collect(st.Fields()), func(f *types.Var) bool { return !w.set.keepsField(f) }) {
		for i := range st.NumFields() {
			w.field(t, st, i)
		}
		return
	}
	concrete := withWordArguments(t)
	// The name makes this struct unlike every other, so that none converts to it.
	marker := "uint" + strconv.FormatInt(8*sizes.Alignof(concrete), 10)
	if !types.Comparable(concrete) {
		fmt.Fprintf(w, "\t_%s [0][]%s\n", t.Obj().Name(), marker)
	} else {
		fmt.Fprintf(w, "\t_%s [0]%s\n", t.Obj().Name(), marker)
	}
	fields := slices.Collect(concrete.Fields())
	offsets := sizes.Offsetsof(fields)
	end := int64(0)
	pad := func(to int64) {
		if to > end {
			fmt.Fprintf(w, "\t_ [%d]byte\n", to-end)
		}
	}
	for i, f := range fields {
		if w.set.keepsField(f) {
			pad(offsets[i])
			w.field(t, st, i)
			end = offsets[i] + sizes.Sizeof(f.Type())
		}
	}
	pad(sizes.Sizeof(concrete))
}

func (w *writer) field(t *types.Named, st *types.Struct, i int) {
	f := st.Field(i)
	w.doc("\t", t.Obj().Name()+"."+f.Name())
	w.WriteByte('\t')
	if !f.Embedded() {
		w.WriteString(f.Name() + " ")
	}
	w.WriteString(w.typ(f.Type()))
	if tag := st.Tag(i); tag != "" {
		w.WriteString(" " + strconv.Quote(tag))
	}
	w.WriteByte('\n')
}

// withWordArguments returns the struct of t, with int for each type parameter.
func withWordArguments(t *types.Named) *types.Struct {
	if n := t.TypeParams().Len(); n > 0 {
		// Instantiate fails only when asked to validate.
		inst, _ := types.Instantiate(nil, t, slices.Repeat([]types.Type{types.Typ[types.Int]}, n), false)
		return inst.Underlying().(*types.Struct)
	}
	return t.Underlying().(*types.Struct)
}

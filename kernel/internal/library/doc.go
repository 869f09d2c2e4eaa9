// Package library is what cells can import without a Go toolchain: the standard
// library and gpunb's own packages, as linked into this binary.
//
// Each package has a static side, a [types.Package] checked from embedded
// declarations, and a run-time side, the functions, variables and types behind its
// objects. Both are built when first asked for. Generic API, which a binary cannot
// hold for every type, is made for any type arguments by a [Loader].
//
// The declarations and tables are generated. After a change to the API or the doc
// comments of a package that cells import, run
//
//	go run ./kernel/internal/library/gen
package library

//go:generate go run ./gen

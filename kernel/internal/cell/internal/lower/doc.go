// Package lower turns type-checked cells into scripts for yaegi and steps for
// package machine.
//
// Package go/ssa does the first half. It instantiates generics and reduces the
// whole language to about forty instructions on simple operands: no statement
// forms, implicit conversions, promoted methods or range functions are left. Each
// instruction then has one translation here, and any other is refused.
package lower

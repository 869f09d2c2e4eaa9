// Package lower turns type-checked cells into scripts for yaegi and steps for
// package machine.
//
// yaegi runs many forms of Go wrongly, and without an error, so it never sees a cell.
// It sees a script: jumps, arithmetic and comparisons on variables of basic types, in
// the forms that package script allows. Everything else is a step, a Go closure made by
// package machine, which the script calls by number.
//
// # An example
//
// Take this cell:
//
//	func total(xs []int) (sum int) {
//		for i := 0; i < len(xs); i++ { sum += xs[i] }
//		return }
//
// Package go/ssa does the first half of the work. It instantiates generics and reduces
// the whole language to about forty instructions on simple operands: no statement
// forms, implicit conversions, promoted methods or range functions are left. In its
// naive form each variable is a piece of memory, with loads and stores. Less the
// bookkeeping for defer, it gives:
//
//	0:	t0 = local []int (xs)
//		*t0 = xs
//		t1 = local int (sum)
//		t4 = local int (i)
//		*t4 = 0:int
//		jump 1
//	1:	t5 = *t4
//		t6 = *t0
//		t7 = len(t6)
//		t8 = t5 < t7
//		if t8 goto 2 else 3
//	2:	t9 = *t0
//		t10 = *t4
//		t11 = &t9[t10]
//		t12 = *t11
//		t13 = *t1
//		t14 = t13 + t12
//		*t1 = t14
//		t15 = *t4
//		t16 = t15 + 1:int
//		*t4 = t16
//		jump 1
//	3:	t17 = *t1
//		return t17
//
// Each instruction has one translation, listed in instruction.go, and any other is
// refused. The script comes out as below, and the comments say what each step holds:
//
//	Step0(f)                 // Zero sum; Move 0 to i
//	L1:
//	Step1(f)                 // Len of xs, into v1
//	if v0 >= v1 { goto L3 }  // v0 is i
//	Step2(f)                 // Poll; SliceElement, which checks the index; Load into v3
//	v2 += v3                 // v2 is sum
//	v0++
//	goto L1
//	L3:
//	goto end
//
// Four things happened on the way:
//
//   - Every value got a register, which is a place in the call's frame f. A register
//     that a statement uses is one of yaegi's own variables, v0 to v3, and steps reach
//     it through its address. So nothing is copied between the two sides. yaegi never
//     learns of xs.
//   - Most loads and stores went. A local variable whose address doesn't escape is its
//     register, so t15, t16 and the store after them became v0++ (variable.go).
//   - Neighbouring steps became one, since going from yaegi to Go costs more than most
//     steps do. Each part keeps its line, for the message of a panic.
//   - The block that jumps backwards got a Poll, which is where an interrupt stops the
//     loop. A function that makes calls polls on entry too, and so stops a recursion.
//
// Each statement and step is also listed as Go, in case the function turns out hot (listing.go).
//
// The statements at a cell's top level are lowered as one more function. Their variables
// outlive it, so each is a [Variable] with storage of its own, which steps read and write.
//
// # Types
//
// Steps need only a type's layout: its size, and where its pointers are (layout.go). A
// type that reaches an interface or reflection also needs a descriptor, which package
// rtype makes (descriptor.go). The runtime never frees one, so they are made on demand.
//
// # All or nothing
//
// A [World] is what the cells of a session share, and a build is one change to it. Code
// that meets something it cannot lower panics with a [Refusal]. The build then takes back
// what it added. Only a build that succeeds changes what running code can see, such as
// the function behind a name that is declared again (link.go).
package lower

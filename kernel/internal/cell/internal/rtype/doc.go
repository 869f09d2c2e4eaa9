// Package rtype makes real run-time types while the program runs: named, with
// methods, embedding and unexported fields, which package reflect cannot make.
// To fmt, encoding/json and every other compiled package they are like any type
// that the compiler wrote.
//
// # An example
//
// A cell declares a type and prints a value of it:
//
//	type Celsius float64
//	func (c Celsius) String() string { return fmt.Sprint(float64(c), "°C") }
//	fmt.Printf("%T %[1]v", Celsius(21))
//
// Printf is compiled code. It is given an interface value, which is two words: the address
// of a type's descriptor, and the address of the data. All that it learns of the type,
// it reads from the descriptor. For it to print "main.Celsius 21°C", package lower asks
// for one like this:
//
//	d := NewDraft(Outline{Text: "main.Celsius", PkgPath: "main",
//		Layout: reflect.TypeFor[float64](), Methods: 1, PointerMethods: 1})
//	d.SetUnderlying(reflect.TypeFor[float64]())
//	err := d.SetMethods([]Method{{Name: "String", Signature: reflect.TypeFor[func() string](),
//		OnValue: onValue, OnPointer: onPointer}})
//
// There are two stages because a type can refer to itself. After [NewDraft] it has an
// address, from which a pointer or slice type can be made for one of its own fields.
// The descriptor is a block on the heap, laid out as the compiler would have done it:
//
//	header     size, alignment, kind, pointer mask and ==, copied from float64's;
//	           a new hash; the text "main.Celsius"; the descriptor of *Celsius
//	part       what the kind needs, such as a struct's fields; nothing for a number
//	uncommon   the package "main", and the count of methods
//	methods    for String: its name, its signature, and two pointers to code
//
// In a compiled descriptor, names, types and code are 32-bit offsets into the binary.
// Those of a descriptor on the heap are numbers in a table that the runtime keeps for
// package reflect, and addReflectOff adds ours to it.
//
// That leaves the code. Printf asserts that the value is a fmt.Stringer, the runtime
// copies String's code pointer into a [Table], and Printf calls that. But onValue and
// onPointer are closures around interpreted code, and a closure must be entered with its
// own address in a register, for which a Table has no room. So each is given a stub, one
// of 65,536 in the assembly files. Stub number i loads targets[i] into that register and
// jumps to the closure's code, with the arguments untouched:
//
//	Printf → Table → stub i → targets[i] = onPointer → the interpreted String
//
// It is onPointer here, because the interface value holds the float's address. A method
// with a value receiver takes two stubs, which is why a process can declare about 30,000.
//
// # What it relies on
//
// This is the only package that knows how the Go runtime lays out types,
// interfaces and functions. [Check] tries each of those assumptions, so that an
// unknown Go release is refused and never misread. The runtime keeps pointers to
// types where the collector cannot see them, so a type is never freed.
package rtype

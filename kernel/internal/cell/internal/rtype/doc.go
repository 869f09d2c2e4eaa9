// Package rtype makes real run-time types while the program runs: named, with
// methods, embedding and unexported fields, which package reflect cannot make.
// To fmt, encoding/json and every other compiled package they are like any type
// that the compiler wrote.
//
// This is the only package that knows how the Go runtime lays out types,
// interfaces and functions. Check tries each of those assumptions, so that an
// unknown Go release is refused and never misread. The runtime keeps pointers to
// types where the collector cannot see them, so a type is never freed.
package rtype

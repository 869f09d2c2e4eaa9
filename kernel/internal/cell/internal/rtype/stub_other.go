//go:build !amd64 && !arm64

package rtype

import "unsafe"

const stubSize = 1

// There are no stubs for this architecture, which Check reports.
func stubsStart() unsafe.Pointer { return nil }
func jumpStart() unsafe.Pointer  { return nil }

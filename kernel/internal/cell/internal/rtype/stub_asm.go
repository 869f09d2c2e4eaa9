//go:build amd64 || arm64

package rtype

import "unsafe"

// stubSize is the length of one stub in bytes, on both architectures.
const stubSize = 12

func stubsStart() unsafe.Pointer

func jumpStart() unsafe.Pointer

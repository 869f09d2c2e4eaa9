// This program prints what generated kernels give as compiled Go. The test adds kernels.go, which has
// func main, and the files of the real package simt that work on the host.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"reference/simt"
)

var lines []string // of kernels.go

func launch(grid, block [3]int, kernel func(simt.Thread, []uint64)) (out []uint64, fault string) {
	out = make([]uint64, 32*(2*block[0]*block[1]*block[2]+1))
	simt.Launch(grid, block, func(t simt.Thread) {
		defer func() {
			if r := recover(); r != nil {
				fault += fmt.Sprintf("block (%d,%d,%d), thread (%d,%d,%d): panic: %v, at %s",
					t.Block.X, t.Block.Y, t.Block.Z, t.Index.X, t.Index.Y, t.Index.Z, r, panickedAt())
			}
		}()
		kernel(t, out)
	})
	return out, fault
}

// panickedAt returns the text of the innermost generated line on the stack.
func panickedAt() string {
	for skip := 0; ; skip++ {
		if _, file, line, _ := runtime.Caller(skip); strings.HasSuffix(file, "kernels.go") {
			if lines == nil {
				text, _ := os.ReadFile("kernels.go")
				lines = strings.Split(string(text), "\n")
			}
			return lines[line-1]
		}
	}
}

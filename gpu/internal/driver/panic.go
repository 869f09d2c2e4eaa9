package driver

import (
	"fmt"
	"math"
	"strings"
)

// PanicMessage words the panic of a kernel that was written in Go. gpunb/go/panic.h describes the arguments.
func PanicMessage(message string, value, number, kind uint64) string {
	kinds := []any{int64(value), value, math.Float32frombits(uint32(value)), math.Float64frombits(value), value != 0}
	fill := strings.NewReplacer("\x01", fmt.Sprint(kinds[kind%uint64(len(kinds))]), "\x02", fmt.Sprint(int64(number)))
	text := "panic: "
	for i, part := range strings.Split(message, "\x03") {
		if i%2 == 0 || kind != 0 || int64(value) >= 0 {
			text += fill.Replace(part)
		}
	}
	return text
}

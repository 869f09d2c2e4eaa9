package host_test

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/host"
)

func ExampleAlloc() {
	pair := reflect.ArrayOf(2, reflect.TypeFor[int32]())
	b := host.Alloc(pair, 3)
	b.Upload([][2]int32{{1, 2}, {3, 4}, {5, 6}})
	last := unsafe.Slice((*[2]int32)(host.Pinned(pair, 1)), 1)
	b.Slice(2, 3).DownloadTo(last)
	_, bytes, mapped, ok := host.PinnedAt(unsafe.Pointer(&last[0][1]))
	fmt.Println(b.Bytes(), last, bytes, mapped, ok)
	// Output: 24 [[5 6]] 8 false true
}

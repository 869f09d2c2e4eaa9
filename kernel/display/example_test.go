package display_test

import (
	"fmt"
	"time"

	"github.com/gpunb/gpunb/kernel/display"
)

func ExampleTable() {
	type result struct {
		Order  string
		Chunks int
		Time   time.Duration
	}
	display.Table(nil, []result{{"serial", 1, 15 * time.Millisecond}, {"by chunk", 16, 6 * time.Millisecond}})
	// Output:
	// Order     Chunks  Time
	// serial         1  15ms
	// by chunk      16   6ms
}

func ExampleInteract() {
	display.Interact(func(chunks int, memory string) string {
		return fmt.Sprintf("%d chunks of %s memory", chunks, memory)
	}, display.Slider("chunks", 1, 16).Start(4), display.Dropdown("memory", "pinned", "pageable"))
	// Output:
	// chunks = 4, memory = pinned
	// 4 chunks of pinned memory
}

func ExampleProgress() {
	bar := display.NewProgress("sweep", 4)
	for range 4 {
		bar.Add(1)
	}
	// Output: sweep [####################] 4/4
}

func ExampleBundle() {
	display.Show(display.Bundle{Data: map[string]any{"text/latex": `$\frac{1}{2}$`, "text/plain": "1/2"}})
	// Output: 1/2
}

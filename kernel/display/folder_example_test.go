package display_test

import "github.com/gpunb/gpunb/kernel/display"

func ExampleToFolder() {
	display.ToFolder("out")
	display.HTML("<b>done</b>") // printed, and saved as out/001.html
}

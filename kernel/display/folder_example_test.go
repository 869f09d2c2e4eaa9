package display_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gpunb/gpunb/kernel/display"
)

func ExampleToFolder() {
	dir, err := os.MkdirTemp("", "out")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	display.ToFolder(dir)
	display.HTML("<b>begun</b>")
	display.Show("text alone makes no file")
	status := display.NewLive()
	status.Markdown("*half way*")
	status.Markdown("*done*") // an update replaces its file

	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		fmt.Printf("%s holds %s\n", filepath.Base(path), content)
	}
	// Output:
	// <b>begun</b>
	// text alone makes no file
	// *half way*
	// *done*
	// 001.html holds <b>begun</b>
	// 002.md holds *done*
}

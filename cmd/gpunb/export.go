package main

import (
	"fmt"
	"os"

	"github.com/gpunb/gpunb/kernel"
)

func runExport(args []string) error {
	cl := newCommandLine("export NB.ipynb -o DIR [--force]",
		"Writes a Go module that runs the notebook's experiment: a function for each cell, the\n"+
			"CUDA in .cu files, and a copy of the gpunb packages that it needs. No cell is run.")
	dir := cl.StringP("output", "o", "", "the folder for the module")
	force := cl.Bool("force", false, "replace files that are already there")
	args, err := cl.parse(args, 1, 1)
	if err != nil {
		return err
	}
	if *dir == "" {
		return cl.misuse("-o DIR is missing")
	}
	notes, err := kernel.Export(args[0], *dir, *force)
	if err != nil {
		return fmt.Errorf("exporting %s: %w", args[0], err)
	}
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "Note:", note)
	}
	fmt.Printf("Wrote a module in %s. Run it there with `go run .`\n", *dir)
	return nil
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/trace"
)

func runExplain(args []string) error {
	cl := newCommandLine("explain TRACE [-o FILE.html] [--card N]",
		"Prints a trace's timeline, verdict and findings. TRACE is a file of gpunb's own, or one that\n"+
			"PyTorch's profiler exported; either may be gzipped. It needs no GPU.")
	output := cl.StringP("output", "o", "", "also write the timeline to this `file`: a standalone .html page, or .pdf, .png, .svg or .txt")
	card := cl.Int("card", 0, "the `number` of the card to show, of a PyTorch file with several (default: the busiest)")
	paths, err := cl.parse(args, 1, 1)
	if err != nil {
		return err
	}
	if cl.Changed("output") && !slices.Contains([]string{".html", ".pdf", ".png", ".svg", ".txt"}, strings.ToLower(filepath.Ext(*output))) {
		return cl.misuse(fmt.Sprintf("the name after -o must end in .html, .pdf, .png, .svg or .txt, which %q doesn't", *output))
	}
	if written, err := os.Stat(*output); err == nil {
		if read, err := os.Stat(paths[0]); err == nil && os.SameFile(read, written) {
			return cl.misuse("-o names the trace itself")
		}
	}
	// A trace stays in memory to the end, and the collector would otherwise let twice its size pile up.
	debug.SetGCPercent(25)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), 1600<<20)) // past which it only works harder
	load := trace.Load
	if cl.Changed("card") {
		load = func(path string) (*trace.Trace, error) { return trace.LoadCard(path, *card) }
	}
	t, err := load(paths[0])
	if err != nil {
		return err
	}
	timeline := t.Timeline()
	if fmt.Println(timeline); *output == "" {
		return nil
	}
	return timeline.Save(*output)
}

package main

import (
	"math"
	"os"

	"github.com/gpunb/gpunb/cmd/internal/compare"
)

func runCompare(args []string) error {
	cl := newCommandLine("compare A.ipynb B.ipynb [MORE.ipynb]... [--csv]",
		"Shows what differs between runs, and which results differ beyond noise. With more than two\n"+
			"notebooks, as from a sweep, it prints a row for each. The notebooks need provenance, from\n"+
			"`gpunb run -o` or %provenance; results are what bench and %timeit measured.")
	asCSV := cl.Bool("csv", false, "print a row for each run and result, as CSV")
	threshold := cl.Float64("threshold", 2, "the least change of a measured median that counts, in `percent`")
	paths, err := cl.parse(args, 1, math.MaxInt)
	if err != nil {
		return err
	}
	if *threshold < 0 || math.IsNaN(*threshold) {
		return cl.misuse("--threshold is a percentage from 0 up")
	}
	if len(paths) == 1 && !*asCSV {
		return cl.misuse("name at least two notebooks")
	}
	runs := make([]*compare.Run, len(paths))
	for i, path := range paths {
		if runs[i], err = compare.Load(path); err != nil {
			return err
		}
	}
	switch {
	case *asCSV:
		return compare.WriteCSV(os.Stdout, runs)
	case len(runs) == 2:
		return compare.WritePair(os.Stdout, runs[0], runs[1], *threshold/100)
	}
	return compare.WriteSweep(os.Stdout, runs, *threshold/100)
}

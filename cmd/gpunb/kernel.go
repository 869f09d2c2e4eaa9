package main

import (
	"context"

	"github.com/gpunb/gpunb/kernel"
	"github.com/gpunb/gpunb/kernel/provenance"
)

func runKernel(args []string) error {
	line := newCommandLine("kernel CONNECTION_FILE [--device D]",
		"Serves a Jupyter front end. Jupyter starts this itself, once `gpunb install` has run.")
	device := line.String("device", "", "the device that cells start with: auto, cuda[:N] or sim[:PROFILE]")
	// jupyter run and jupyter console pass their own arguments on to the kernel.
	line.ParseErrorsAllowlist.UnknownFlags = true
	files, err := line.parse(args, 1, len(args))
	if err != nil {
		return err
	}
	return kernel.Serve(context.Background(), files[0], kernel.Options{Device: *device, Version: provenance.Version()})
}

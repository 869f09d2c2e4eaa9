// Package notebooks holds the bundled course, which `gpunb examples` writes out.
package notebooks

import "embed"

// Files holds the lessons with their traces, the exercises and the configuration for running a class.
//
//go:embed *.ipynb exercises/*.ipynb class/*.py class/*.sh traces/*.gz
var Files embed.FS

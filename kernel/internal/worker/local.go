package worker

import (
	"fmt"

	"github.com/gpunb/gpunb/kernel/internal/native"
)

// editedPackages describes the packages of the notebook's module whose files have changed since they were imported.
// Each is news once, and then in each cell that may use it.
func (nb *notebook) editedPackages() (lines []string) {
	add := func(line string) {
		if _, seen := nb.kernels.told.LoadOrStore(line, true); !seen {
			lines = append(lines, line)
		}
	}
	for _, imported := range nb.run.LocalImports() {
		if nb.edited[imported.Path] && !imported.Used {
			continue
		}
		path := native.Outdated(imported.Path)
		if nb.edited[imported.Path] = path != ""; path != "" {
			add(fmt.Sprintf("%s has changed since it was imported, and cells still run the old code. Run %s again.", path, imported.Cell))
		}
	}
	for _, path := range native.Stuck() {
		add(path + " has changed, but another module has loaded it and still runs the old code. Restart the kernel.")
	}
	return lines
}

package kernel

import (
	"github.com/gpunb/gpunb/kernel/internal/export"
	"github.com/gpunb/gpunb/protocol"
)

// Export writes the notebook at path as a Go module in dir, and runs none of its
// cells. The notes say what it left out. Unless replace is set, it changes no file
// that is already there.
func Export(path, dir string, replace bool) (notes []string, err error) {
	nb, err := protocol.ReadNotebook(path)
	if err != nil {
		return nil, err
	}
	module, err := export.Notebook(nb, path)
	if err != nil {
		return nil, err
	}
	return module.Notes, module.Save(dir, replace)
}

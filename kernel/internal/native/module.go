package native

import (
	"go/types"

	"github.com/gpunb/gpunb/kernel/internal/hostlib"
)

// Types imports any package's types and runs none of its code. Only a package that is
// not linked needs the toolchain.
var Types types.Importer = importerFunc(func(path string) (pkg *types.Package, err error) {
	if hostlib.Linked(path) || path == hostlib.Module+"/gpu/hook" { // whose Site shows through the API
		return hostlib.Declared(path)
	}
	if err := hostlib.CheckPath(path); err != nil {
		return nil, err
	}
	err = withWorkspace(func(w *workspace) (err error) {
		pkg, err = w.importTypes(path)
		return err
	})
	return pkg, err
})

// Require makes later imports use the modules given as "path@version".
func Require(modules []string) error {
	if len(modules) == 0 {
		return nil
	}
	return withWorkspace(func(w *workspace) error { return w.require(modules) })
}

// Module returns a go.mod and a go.sum that settle the version of every package
// imported so far. They are nil if the toolchain has not been needed.
func Module() (mod, sum []byte) {
	shared.Lock()
	defer shared.Unlock()
	if shared.workspace == nil {
		return nil, nil
	}
	return shared.mod, shared.sum
}

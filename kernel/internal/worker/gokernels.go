package worker

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/cudac"
	"github.com/gpunb/gpunb/kernel/internal/front"
)

// GoKernels runs a %%kernel cell. Nothing is declared unless all of it compiles.
func (nb *notebook) GoKernels(code string, line int, unchecked bool) error {
	t, err := cudac.Translate(nb.session.Scope, code, nb.count, line, cudac.Options{Unchecked: unchecked, Hoist: os.Getenv("GPUNB_HOIST") != ""})
	if err != nil {
		return err
	}
	// A restore goes through every version of a cell, and only the last needs loading.
	m := host.CompileGo(t.Program, nb.restoring && !nb.recompiling)
	nb.kernels.uses = editions{}
	for _, name := range t.Uses {
		nb.kernels.uses[name] = nb.session.Edition(name)
	}
	if !nb.recompiling {
		if err := nb.session.Restore(t.Host, nb.count, line); err != nil {
			return err
		}
	}
	for warning := range strings.Lines(m.Log()) {
		if strings.Contains(warning, "the simulator") && !nb.restoring { // the others are about C that the user didn't write
			fmt.Fprintln(os.Stderr, strings.TrimSpace(warning))
		}
	}
	if len(m.Kernels()) == 0 && !nb.restoring {
		notice.Printf("The cell declares no kernel. That is a function with no results whose first parameter is a simt.Thread, as in func scale(t simt.Thread, x []float32).")
	}
	for _, k := range m.Kernels() {
		if err := nb.Define(k.Name(), k); err != nil {
			return err
		}
	}
	return nil
}

// editions are the declarations of earlier cells that went into some Go kernels, as they were then.
type editions map[string]front.Edition

// changed returns the names that now mean something else, and whether all of them come from the same cells as before.
func (e editions) changed(s *front.Scope) (names []string, edited bool) {
	edited = true
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if now := s.Edition(name); now.Meaning != e[name].Meaning {
			names, edited = append(names, name), edited && now.Cell == e[name].Cell
		}
	}
	return names, edited && len(names) > 0
}

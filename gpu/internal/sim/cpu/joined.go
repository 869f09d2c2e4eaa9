package cpu

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// needsJoining ends the error about a kernel that uses what its own file doesn't define.
const needsJoining = "device code in several files needs -rdc=true"

const joiningNote = "note: for -rdc, the simulator compiles the device code of all CUDA files as one text. " +
	"So headers need include guards, and the files' own names and macros must not clash\n"

// buildJoined stands in for linking device code: the first CUDA file's device side includes the other files.
func (w *wholeBuild) buildJoined() (*Executable, error) {
	for i, f := range w.Files {
		if f.Language == whole.CUDA {
			w.joined = append(w.joined, &unit{w, f, i})
		}
	}
	x, err := w.build()
	if err == nil {
		err = x.checkStaticVariables()
	}
	if refused, ok := errors.AsType[*driver.CompileError](err); ok {
		refused.Log = strings.Replace(refused.Log, needsJoining, "no CUDA file of the program defines it for the device", 1) + joiningNote
	}
	return x, err
}

// checkJoined refuses a joined text in which one file has changed what a line of another means.
func (b build) checkJoined() error {
	if b.unit.joined == nil {
		return nil
	}
	o, err1 := parseOptions(b.source.Options)
	text, _, _, err2 := b.preprocess(o, false)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	together, apart := instrument.Lines(text), *b.unit.wholeBuild
	apart.joined = nil
	for _, u := range b.unit.joined[1:] {
		b.unit = &unit{&apart, u.File, u.number}
		text, _, _, err := b.preprocess(o, false)
		if err != nil {
			return err
		}
		for at, words := range instrument.Lines(text) {
			if !strings.Contains(together[at], words) {
				return &failedBuild{log: at + ": error: a macro of an earlier file changes this line\n"}
			}
		}
	}
	return nil
}

// checkStaticVariables refuses a device variable that each file should have for itself.
func (x *Executable) checkStaticVariables() error {
	_, variables := x.Twins()
	for i, v := range variables {
		if slices.ContainsFunc(variables[:i], func(other Twin) bool { return other.Index == v.Index }) {
			name := x.Units[v.Unit].image.Globals[v.Index].Name
			return &driver.CompileError{Log: fmt.Sprintf("error: several files have a static device variable %s; declare it extern, and define it in one\n", name)}
		}
	}
	return nil
}

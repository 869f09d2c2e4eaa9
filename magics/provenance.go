package magics

import (
	"cmp"
	"fmt"
	"go/token"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/kernel/display"
	"github.com/gpunb/gpunb/kernel/provenance"
)

func provenanceMagic() Magic {
	return Magic{
		Name:    "provenance",
		Usage:   "%provenance [PARAMETER]...",
		Summary: "record in the notebook how its results were made",
		Doc: `Shows and stores the versions, host and device, each kernel's hash, the seeds of
gpu.Random, and the raw samples of everything that bench and %timeit have measured.
Name constants or variables to record their values as parameters.

Put it in the last cell and save; gpunb compare then reads the notebook.`,
	}.asLine(parseProvenance)
}

const maxParameterText = 1000

// Recorder returns the observer whose record %provenance shows. It ignores progress.
//
// Deprecated: Use [provenance.Observer].
func Recorder() hook.Observer { return provenance.Observer() }

func parseProvenance(c Call) (command, error) {
	names := strings.Fields(strings.ReplaceAll(c.Args, ",", " "))
	for _, name := range names {
		if !token.IsIdentifier(name) {
			return command{}, usagef("%%provenance takes the names of constants and variables, not %q", name)
		}
	}
	return command{
		run: func(h Host) error { return showProvenance(h, names, c.Line) },
		export: func(p Program) (_ string, err error) { // A program keeps no record, but a wrong name is still wrong.
			for _, name := range names {
				err = cmp.Or(err, p.Check(name, c.Line))
			}
			return "", err
		},
	}, nil
}

func showProvenance(h Host, names []string, line int) error {
	awaitCardChecks() // this ends a notebook, and every gpunb run
	parameters := map[string]string{}
	for _, name := range names {
		values, err := evaluate(h, name, line)
		if err != nil {
			return err
		}
		parameters[name] = fmt.Sprintf("%.*s", maxParameterText, fmt.Sprint(values...))
	}
	record := provenance.Collect(parameters)

	var rows [][]string
	for _, fact := range record.Facts() {
		rows = append(rows, []string{fact.Name, fact.Value})
	}
	if len(record.Results) > 0 {
		samples := 0
		for _, r := range record.Results {
			samples += len(r.Samples)
		}
		rows = append(rows, []string{"results", fmt.Sprintf("%d, with %d raw samples", len(record.Results), samples)})
	}
	bundle := display.TableOf([]string{"Provenance", record.Time}, rows)
	bundle.Data[provenance.MIME] = record
	display.Show(bundle)
	return nil
}

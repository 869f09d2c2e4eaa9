// Package compare sets the provenance of executed notebooks side by side.
package compare

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/provenance"
	"github.com/gpunb/gpunb/protocol"
)

// Run is one executed notebook.
type Run struct {
	Path    string
	facts   []provenance.Fact
	results []*result
	byName  map[string]*result
}

// Load reads the newest provenance record in a notebook.
func Load(path string) (*Run, error) {
	nb, err := protocol.ReadNotebook(path)
	if err != nil {
		return nil, err
	}
	ours, _ := nb.Metadata["gpunb"].(map[string]any)
	var stored []any
	for _, c := range nb.Cells {
		for _, o := range c.Outputs {
			data, _ := o["data"].(map[string]any)
			stored = append(stored, data[provenance.MIME])
		}
	}
	stored = append(stored, ours["provenance"])

	var newest *provenance.Record
	failure := ""
	for i, value := range stored {
		if value == nil {
			continue
		}
		data, _ := json.Marshal(value) // it was read from JSON
		record, err := provenance.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if newest == nil || record.Time >= newest.Time {
			if newest = record; i == len(stored)-1 {
				failure, _ = ours["failure"].(string)
			}
		}
	}
	if newest == nil {
		return nil, fmt.Errorf("%s has no provenance; execute it with `gpunb run NB.ipynb -o OUT.ipynb`, or end it with a %%provenance cell and save it", path)
	}
	run := newRun(path, newest)
	run.facts = append(run.facts, provenance.Fact{Name: "code", Value: codeHash(nb)})
	if failure != "" {
		run.facts = append(run.facts, provenance.Fact{Name: failedFact, Value: failure})
	}
	return run, nil
}

const failedFact = "failed"

func newRun(path string, record *provenance.Record) *Run {
	run := &Run{Path: path, facts: record.Facts(), byName: map[string]*result{}}
	for _, r := range record.Results {
		if len(r.Samples) > 0 {
			run.byName[r.Name] = newResult(r)
			run.results = append(run.results, run.byName[r.Name])
		}
	}
	return run
}

// codeHash identifies the code that ran, apart from overridden parameters and spacing.
func codeHash(nb *protocol.Notebook) string {
	h := sha256.New()
	for _, c := range nb.Cells {
		if c.Type == "code" && !c.HasTag("injected-parameters") {
			for word := range strings.FieldsSeq(c.Source) {
				fmt.Fprintln(h, word)
			}
		}
	}
	return fmt.Sprintf("%.6x", h.Sum(nil))
}

func (r *Run) fact(name string) string {
	if i := slices.IndexFunc(r.facts, func(f provenance.Fact) bool { return f.Name == name }); i >= 0 {
		return r.facts[i].Value
	}
	return "-"
}

// factNames returns the names of the facts that differ among the runs, and of those that don't.
func factNames(runs []*Run) (differ, same []string) {
	seen := map[string]bool{}
	for _, run := range runs {
		for _, f := range run.facts {
			if seen[f.Name] {
				continue
			}
			seen[f.Name] = true
			if slices.ContainsFunc(runs, func(other *Run) bool { return other.fact(f.Name) != f.Value }) || f.Name == failedFact {
				differ = append(differ, f.Name)
			} else {
				same = append(same, f.Name)
			}
		}
	}
	return differ, same
}

// resultNames returns every result's name once, in the order of measuring.
func resultNames(runs []*Run) (names []string) {
	seen := map[string]bool{}
	for _, run := range runs {
		for _, r := range run.results {
			if !seen[r.Name] {
				seen[r.Name], names = true, append(names, r.Name)
			}
		}
	}
	return names
}

package provenance

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Fact is one line of a record's environment and inputs, for people to read.
type Fact struct{ Name, Value string }

// Facts lists everything in the record but its time and its results.
func (r *Record) Facts() []Fact {
	facts := []Fact{
		{"gpunb", r.Version},
		{"go", r.Go},
		{"host", r.Host.Name},
		{"system", r.Host.System},
		{"cpu", r.Host.CPU + ", " + strconv.Itoa(r.Host.Cores) + " cores"},
	}
	if d := r.Device; d != nil {
		times := "measured"
		if d.Simulated {
			times = "simulated"
		}
		facts = append(facts, Fact{"device", d.Name}, Fact{"times", times},
			Fact{"profile", d.Profile}, Fact{"compute capability", d.Capability}, Fact{"driver", d.Driver}, Fact{"compiler", d.Compiler})
	}
	for _, name := range slices.Sorted(maps.Keys(r.Kernels)) {
		hash := r.Kernels[name]
		facts = append(facts, Fact{"kernel " + name, hash[:min(len(hash), 12)]})
	}
	facts = append(facts, Fact{"seeds", strings.Join(r.Seeds, ", ")})
	facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Value == "" })
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		facts = append(facts, Fact{"parameter " + name, r.Parameters[name]})
	}
	return facts
}

package trace

import "github.com/gpunb/gpunb/gpu/trace/internal/rule"

// Rules returns every name that a Finding's Rule can have.
func Rules() []string {
	return append(rule.Names(), "race")
}

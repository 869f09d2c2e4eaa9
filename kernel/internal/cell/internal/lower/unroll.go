package lower

import (
	"slices"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/script"
)

// In a short loop of plain arithmetic, a step that only polls would take a third
// of the time. Such a loop's body is repeated, so that it polls less often.
const (
	unrollTimes   = 8
	maxUnrollSize = 16 // statements
)

func (f *function) unroll() {
	var out []script.Statement
	all := f.code.Script.Statements
	for i, st := range all {
		if st.Form == script.Step && f.onlyPolls[st.N] != nil && all[i+1].Form == script.Goto {
			recent := out[max(len(out)-maxUnrollSize, 0):]
			if header := slices.Index(recent, script.Statement{Form: script.Label, N: all[i+1].N}); header >= 0 {
				body := slices.Clone(recent[header+1:])
				f.onlyPolls[st.N].Weight *= unrollTimes
				for range unrollTimes - 1 {
					out = append(out, f.relabelled(body)...)
				}
			}
		}
		out = append(out, st)
	}
	f.code.Script.Statements = out
}

// relabelled returns a copy of some statements that has labels of its own.
func (f *function) relabelled(body []script.Statement) []script.Statement {
	fresh := map[int]int{}
	for _, st := range body {
		if st.Form == script.Label {
			fresh[st.N], f.jumpsTo[f.labels] = f.labels, f.jumpsTo[st.N]
			f.labels++
		}
	}
	return each(body, func(st script.Statement) script.Statement {
		if n, ok := fresh[st.N]; ok && (st.Form == script.Label || st.Jumps()) {
			st.N = n
		}
		return st
	})
}

package rule

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu/internal/counts"
)

// spareWavefronts is how many wavefronts above the ideal a request must take.
const spareWavefronts = 0.9

// bankConflict blames lines whose warps ask one bank of shared memory for several words.
func bankConflict(l *Launch) []Finding {
	lines, spare := l.culprits(func(c *Line) float64 {
		return excess(c.SharedLoad, spareWavefronts) + excess(c.SharedStore, spareWavefronts)
	})
	if spare == 0 {
		return nil
	}
	after := l.demand()
	after.less(counts.L1, spare, l.cacheCycles())
	predicted, pays := l.predict(after, worthFor(lines[0].badAccess(true).Traffic))
	if !pays {
		return nil
	}
	return l.blame(lines, predicted, func(c *Line) Finding {
		a := c.badAccess(true)
		cause := fmt.Sprintf("%v asks one bank for several words%s. %s", a, a.apart(), a.cost("wavefronts"))
		return Finding{Cause: cause, Fix: l.spreadOverBanks(c, a), Access: a.request}
	})
}

func (l *Launch) spreadOverBanks(c *Line, a badAccess) string {
	const general = "Let neighbouring threads use neighbouring words, or keep them an odd number of words apart."
	const skew = "leave a word out after every 32, by using `i + i / 32` for each index i and making the array that much longer."
	if a.written == nil {
		return general
	}
	fn, index := c.Function, a.written.Index()
	if fix := l.padding(fn, a); fix != "" {
		return fix
	}
	if uses := c.tokens().Subscripts(); len(uses) > 1 && uses[0].Stored && uses[0].Array == uses[1].Array && len(fn.Around(c.Line)) > 1 {
		return l.halving(a.written.Array) + " Otherwise " + skew
	}
	if fn.Stretched(index) {
		return general + " If " + quote(a.written.Array) + " holds rows, make each one element longer, in its size and in every index."
	}
	return general + " Or " + skew
}

// halving is the cure for a reduction whose threads or addresses are interleaved.
func (l *Launch) halving(array string) string {
	return fmt.Sprintf("If this is a reduction, add the upper half to the lower at each step: `for %s` around %s and the barrier, where %s is `threadIdx.x`. Keep your own operation if it is no sum.",
		l.worded("(int h = blockDim.x / 2; h > 0; h /= 2)", "h := blockDim.x / 2; h > 0; h /= 2"),
		quote(fmt.Sprintf(l.worded("if (t < h) %s[t] += %[1]s[t + h];", "if i < h { %s[i] += %[1]s[i+h] }"), array)), l.worded("t", "i"))
}

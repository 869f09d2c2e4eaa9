package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/counters/internal/code"
	"github.com/gpunb/gpunb/gpu/internal/counts"
)

const (
	// A line diverges if fewer than this share of a warp's threads run it.
	divergent = 0.75
	// idleShare is the share of all the kernel's lanes that a branch must leave idle.
	idleShare = 0.25
	// Threads that are picked in order, as by if (t < h) or if (t == 0), cannot be packed any
	// closer. They are at fault only if most lanes idle, for so many instructions of each block.
	serialShare, serialLength = 0.6, 300
	// remainderShare is how much of a reduction's instructions go on a % by a variable.
	remainderShare = 0.5
)

// divergence blames the branch that leaves most lanes idle.
func divergence(l *Launch) []Finding {
	if found := interleaved(l); found != nil {
		return found
	}
	full := float64(l.Threads()) / float64(l.warpsPerBlock())
	lines, all := l.culprits(func(c *Line) float64 {
		if Active(c.Tally) >= divergent*full {
			return 0
		}
		return float64(c.Instructions) - float64(c.ThreadInstructions)/full
	})
	var scattered float64
	var worst split
	idlers := map[Place]float64{}
	for _, c := range lines {
		s := l.splitOf(c.Line)
		if s.scatters {
			scattered += c.waste
		}
		if idlers[s.at] += c.waste; worst.at == (Place{}) || s.scatters && !worst.scatters || s.scatters == worst.scatters && idlers[s.at] > idlers[worst.at] {
			worst = s
		}
	}
	instructions := float64(l.Instructions)
	switch {
	case all >= serialShare*instructions && all >= serialLength*float64(l.Blocks()):
	case scattered >= idleShare*instructions && scattered > 0:
		all = scattered
	default:
		return nil
	}
	after := l.demand()
	for _, u := range []counts.Unit{counts.Issue, counts.Double, counts.Special, counts.L1} {
		after.less(u, all, instructions)
	}
	predicted, pays := l.predict(after, worthwhile)
	if !pays {
		return nil
	}
	subject := "The code here"
	if worst.Keyword != "" {
		subject = quote(worst.Head)
	}
	return l.finding(worst.at, predicted, fmt.Sprintf("%s splits warps: line %d runs with %s of %s threads, and %s of the kernel's lanes are idle.",
		subject, lines[0].Line.Line, Mean(Active(lines[0].Tally)), Mean(full), Percent(all/instructions)), worst.fix())
}

// A split is the branch that keeps threads from a line. Its Keyword is empty if the source shows none.
type split struct {
	code.Branch
	at       Place
	spread   code.Spread
	scatters bool // the threads that run need not be neighbours
}

func (l *Launch) splitOf(c *Line) split {
	var inOrder, scattering *split
	consider := func(c *Line, branches []code.Branch) {
		for _, b := range branches {
			s := &split{at: Place{c.File, b.Line}, Branch: b, spread: c.Function.SpreadOf(b.Condition)}
			leaves := b.IsLoop() && b.Body.Has("break", "continue", "return")
			strides := b.IsLoop() && !leaves && c.Function.StepsBy(b, "blockDim", "gridDim", "32", "warpSize")
			cutsOnce := (b.Keyword == "if" || b.Keyword == "?") && !b.Body.Has("else") && !c.Function.Uses(b.Condition, "%", "&") // and not in every warp
			switch {
			case c.Function.IsLeader(b) && !b.Body.Has("else"):
				inOrder, scattering = s, nil
				return
			case s.spread == code.Uniform && !leaves:
			case s.spread == code.InOrder && (strides || cutsOnce):
				inOrder = s
			case scattering == nil:
				s.scatters, scattering = true, s
			}
		}
	}
	consider(c, c.Function.Around(c.Line))
	if inOrder == nil && scattering == nil { // a callee's line, or one after an early return
		consider(&l.Head, slices.DeleteFunc(slices.Clone(l.Head.Function.Branches), func(b code.Branch) bool {
			if c.Function == l.Head.Function {
				return b.Line > c.Line || !b.Body.Has("return")
			}
			return !b.Body.Has(c.Function.Name) && c.Code != nil
		}))
	}
	switch {
	case scattering != nil:
		return *scattering
	case inOrder != nil:
		return *inOrder
	}
	return split{at: c.Place, scatters: true}
}

func (s split) fix() string {
	switch {
	case !s.scatters:
		return "A few threads work while the rest wait. Share the work among all of them; for a sum, halve it in steps, or use `__shfl_down_sync`."
	case s.IsLoop():
		return "A warp stays in the loop until its slowest thread is done. Give neighbouring threads about as many turns, by sorting the work by length, or let a whole warp share each item."
	case s.spread == code.FromData:
		return "The choice depends on data. Group the elements that take the same way before this launch, or move what the ways have in common out of the branch."
	}
	return "Make the choice the same for all 32 threads of a warp: choose by `threadIdx.x / 32`, and deal the elements out so that each warp gets those of one kind."
}

// interleaved blames a reduction that picks its threads by a remainder. Its active threads don't
// show it, since the branch often shares a line with its body, and a card predicates so short a body.
func interleaved(l *Launch) []Finding {
	for i := range l.Source {
		c := &l.Source[i]
		requests := c.SharedLoad.Requests + c.SharedStore.Requests + c.Load.Requests + c.Store.Requests
		for _, b := range c.Function.Around(c.Line) {
			operator, warps := c.Function.Interleaves(b), float64(l.warpsPerBlock())
			if operator == "" || warps < 2 || float64(requests) < 4*l.warps() {
				continue
			}
			// Each warp works in five steps and some in later ones, where halving would soon leave one.
			spare := 1 - (warps+4)/(6*warps-1)
			after := l.demand()
			after.less(counts.L1, spare*float64(requests), l.cacheCycles())
			after.less(counts.Issue, spare*2*float64(requests), float64(l.Instructions))
			cause := fmt.Sprintf("%s leaves a few threads active in every warp, so all %.0f warps of a block run the first five steps", quote(b.Head), warps)
			if operator == "%" {
				after.less(counts.Issue, remainderShare*min(Per(float64(requests), l.cacheCycles()), 1), 1)
				after[counts.Special] *= 1 - remainderShare
				cause += ", and `%` by a variable takes about 20 instructions"
			}
			if cause += "."; Active(c.Tally) >= divergent*lanes {
				cause += " (In so short a branch the idle threads still count as active.)"
			}
			array := "s"
			if used := b.Body.Subscripts(); len(used) > 0 {
				array = used[0].Array
			}
			if predicted, pays := l.predict(after, worthwhile); pays {
				return l.finding(Place{c.File, b.Line}, predicted, cause, l.halving(array))
			}
		}
	}
	return nil
}

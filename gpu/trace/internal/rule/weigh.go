package rule

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// A change matters if it saves this share of the elapsed time, and this much at least.
const (
	leastShare = 0.1
	leastGain  = 20 * time.Microsecond
)

// candidate is a rule's proposals, and the best of them.
type candidate struct {
	proposals []proposal
	best      *proposal
	pays      bool
	in        bool // best is among the changes that others are tried with
}

// A weighing re-schedules a run with each proposal, alone and with others, to see which pay.
type weighing struct {
	run        *replay.Run
	candidates []*candidate
	least      time.Duration
}

// weigh returns the proposals that pay, largest gain first.
func weigh(r *replay.Run) []Finding {
	w := weighing{run: r, least: max(time.Duration(leastShare*float64(r.Log.Elapsed)), leastGain)}
	for _, rule := range rules {
		if proposals := rule.propose(r); len(proposals) > 0 {
			for i := range proposals {
				proposals[i].Rule = rule.name
			}
			w.candidates = append(w.candidates, &candidate{proposals: proposals, best: &proposals[len(proposals)-1]})
		}
	}
	w.weighAlone()
	w.weighTogether()
	w.dropLastResorts()

	var found []Finding
	for _, c := range w.candidates {
		if c.pays {
			found = append(found, c.best.Finding)
		}
	}
	slices.SortStableFunc(found, func(a, b Finding) int {
		// What pays only after another change comes after the changes that pay now.
		return cmp.Or(cmp.Compare(min(len(a.With), 1), min(len(b.With), 1)), cmp.Compare(b.Gain, a.Gain))
	})
	return found
}

// matters reports whether a change is worth reporting. One that follows others may
// save half as much as usual, if that is a good part of the time that they leave.
func (w *weighing) matters(before, after time.Duration) bool {
	gain := before - after
	return gain >= w.least || gain >= max(w.least/2, leastGain, before/3)
}

// predict returns the elapsed time with a proposal of c, or with none if that is nil,
// and with the best of each other candidate that is in.
func (w *weighing) predict(c *candidate, with *proposal) time.Duration {
	p, changed := w.run.Trial(), false
	for _, other := range w.candidates {
		if other == c && with != nil {
			changed = with.apply(p) || changed
		} else if other != c && other.in {
			changed = other.best.apply(p) || changed
		}
	}
	if !changed {
		return w.run.Log.Elapsed
	}
	return min(p.Predict(), w.run.Log.Elapsed)
}

// choose makes best the simplest proposal that no other clearly beats, given the
// time before the change and the time after each.
func (w *weighing) choose(c *candidate, before time.Duration, after []time.Duration) {
	c.pays = false
	for i := range c.proposals {
		p := &c.proposals[i]
		if w.matters(before, after[i]) && before-after[i] >= p.least && (!c.pays || c.best.Predicted-after[i] > c.best.Predicted/20) {
			c.best, c.pays = p, true
			p.Gain, p.Predicted = before-after[i], after[i]
		}
	}
}

func (w *weighing) weighAlone() {
	var jobs []func()
	after := make([][]time.Duration, len(w.candidates))
	for n, c := range w.candidates {
		after[n] = make([]time.Duration, len(c.proposals))
		for i := range c.proposals {
			jobs = append(jobs, func() { after[n][i] = w.predict(c, &c.proposals[i]) })
		}
	}
	inParallel(jobs)
	for n, c := range w.candidates {
		w.choose(c, w.run.Log.Elapsed, after[n])
	}
}

// weighTogether finds the faults that hide behind others: removing a sync gains
// nothing while all work is on one stream, and the reverse.
func (w *weighing) weighTogether() {
	var hidden []*candidate
	soonest := w.run.Log.Elapsed
	for _, c := range w.candidates {
		if c.pays {
			soonest = min(soonest, c.best.Predicted)
		} else if !c.best.lastResort {
			hidden = append(hidden, c)
		}
	}
	if len(hidden) == 0 || len(w.candidates) < 2 || soonest < w.least/2 {
		return
	}
	// Start from every change, and leave out one by one those that add too little.
	for _, c := range w.candidates {
		c.in = !c.best.lastResort
	}
	for _, c := range slices.Backward(hidden) {
		before := w.predict(c, nil)
		after := make([]time.Duration, len(c.proposals))
		var jobs []func()
		for i := range c.proposals {
			if after[i] = before; before > w.least/2 {
				jobs = append(jobs, func() { after[i] = w.predict(c, &c.proposals[i]) })
			}
		}
		inParallel(jobs)
		w.choose(c, before, after)
		c.in = c.pays
	}
	hidden = slices.DeleteFunc(hidden, func(c *candidate) bool { return !c.pays })
	if len(hidden) == 0 {
		return
	}
	all := w.predict(nil, nil)
	for _, c := range hidden {
		p := c.best
		p.Gain, p.Predicted = w.predict(c, nil)-all, all
		c.pays = w.matters(all+p.Gain, all)
	}
	for _, c := range hidden {
		for _, other := range w.candidates {
			if other != c && other.pays && other.in {
				c.best.With = append(c.best.With, other.best.Rule)
			}
		}
		if len(c.best.With) > 0 {
			c.best.Fix += " This pays only together with the change for " + strings.Join(c.best.With, " and ") + "."
		}
	}
}

func (w *weighing) dropLastResorts() {
	for _, c := range w.candidates {
		c.in = c.pays
	}
	for _, c := range w.candidates {
		if c.pays && c.best.lastResort {
			c.pays = w.predict(c, nil)-w.predict(c, c.best) >= w.least
			c.in = c.pays
		}
	}
}

// maxParallel bounds how many copies of a program are in memory at once.
const maxParallel = 4

func inParallel(jobs []func()) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), maxParallel))
	for _, job := range jobs {
		slots <- struct{}{}
		wg.Go(func() {
			job()
			<-slots
		})
	}
	wg.Wait()
}

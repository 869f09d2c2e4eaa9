package rule

import (
	"cmp"
	"runtime"
	"slices"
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
	paysAlone bool // so its Fix tells its own mends, which then hold in any company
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
	w := weighing{run: r, least: max(time.Duration(leastShare*float64(r.Log.Elapsed-oneOff(r))), leastGain)}
	for _, rule := range rules {
		if proposals := editable(r.Log, rule.propose(r)); len(proposals) > 0 {
			for i := range proposals {
				proposals[i].Rule = rule.name
			}
			w.candidates = append(w.candidates, &candidate{proposals: proposals, best: &proposals[len(proposals)-1]})
		}
	}
	w.weighAlone()
	w.weighTogether()
	w.dropLastResorts()

	found := slices.DeleteFunc(slices.Clone(w.candidates), func(c *candidate) bool { return !c.pays })
	slices.SortStableFunc(found, func(a, b *candidate) int {
		// What pays only after another change comes after the changes that pay now.
		return cmp.Or(cmp.Compare(min(len(a.best.With), 1), min(len(b.best.With), 1)), cmp.Compare(b.best.Gain, a.best.Gain))
	})
	return w.report(found)
}

// report checks the changes that pay on the whole run, where they were tried on an excerpt. Each is checked alone and
// after those listed before it, since two changes may each rely on an order that the other takes away.
func (w *weighing) report(found []*candidate) (findings []Finding) {
	var told []replay.Mend
	var listed []*proposal
	for n, c := range found {
		p := c.best
		var own []replay.Mend
		if len(p.With) == 0 {
			var ok bool
			if own, ok = w.mendsFor([]*proposal{p}, p.mends); !ok {
				continue
			}
		}
		told, listed = append(told, own...), append(listed, p)
		var joint string
		// Changes that need each other are made at once, so the last tells the mends for them all.
		if len(listed) > 1 && (len(p.With) == 0 || n == len(found)-1) {
			all, ok := w.mendsFor(listed, told)
			if !ok && len(p.With) > 0 {
				return slices.DeleteFunc(findings, func(f Finding) bool { return len(f.With) > 0 })
			}
			more := slices.DeleteFunc(all, func(m replay.Mend) bool { return slices.ContainsFunc(told, m.Same) })
			if told, joint = append(told, more...), tell(w.run.Log, more); !ok {
				joint = "Make only one of the changes at a time, and trace again."
			} else if joint != "" && len(p.With) == 0 {
				joint = "If you also make the changes listed above, more is needed. " + joint
			}
		}
		f := p.Finding
		if len(f.With) > 0 {
			joint = sentences("This pays only together with the change for "+list(f.With)+".", joint)
		}
		if p.inPipeline != "" {
			own = nil
		}
		f.Fix = sentences(f.Fix, tell(w.run.Log, own), joint, p.note)
		if guessedEvents(w.run.Log) {
			f.Fix += " The gain rests on the inferred links between streams."
		}
		findings = append(findings, f)
	}
	return findings
}

// mendsFor makes some changes to the whole run, in the order of the rules, and mends it.
func (w *weighing) mendsFor(changes []*proposal, given []replay.Mend) ([]replay.Mend, bool) {
	p := w.run.Checked()
	for _, c := range w.candidates {
		if slices.Contains(changes, c.best) {
			c.best.apply(p)
		}
	}
	return p.Mend(given)
}

// matters reports whether a change is worth reporting. One that follows others may
// save half as much as usual, if that is a good part of the time that they leave.
func (w *weighing) matters(before, after time.Duration) bool {
	gain := before - after
	return gain >= w.least || gain >= max(w.least/2, leastGain, before/3)
}

// predict returns the elapsed time with a proposal of c, or with none if that is nil,
// and with the best of each other candidate that is in. What cannot be mended gains nothing.
func (w *weighing) predict(c *candidate, with *proposal) time.Duration {
	took, _ := w.try(c, with)
	return took
}

func (w *weighing) try(c *candidate, with *proposal) (time.Duration, []replay.Mend) {
	p, changed := w.run.Trial(), false
	var given []replay.Mend
	for _, other := range w.candidates {
		change := with
		if other != c && other.in {
			change = other.best
		} else if other != c || with == nil {
			continue
		}
		if changed = change.apply(p) || changed; other.paysAlone && change == other.best {
			given = append(given, change.mends...)
		}
	}
	if changed {
		if mends, ok := p.Mend(given); ok {
			return min(p.Predict(), w.run.Log.Elapsed), mends
		}
	}
	return w.run.Log.Elapsed, nil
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
			jobs = append(jobs, func() { after[n][i], c.proposals[i].mends = w.try(c, &c.proposals[i]) })
		}
	}
	inParallel(jobs)
	for n, c := range w.candidates {
		w.choose(c, w.run.Log.Elapsed, after[n])
		c.paysAlone = c.pays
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

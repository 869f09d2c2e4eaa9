package rule

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/model"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/trace/internal/cause"
	"github.com/gpunb/gpunb/gpu/trace/internal/memory"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

const (
	// An engine is the limit if it was busy for the share saturated of a run, or for
	// pipelineLimit of one whose engines' times add up to overlapping times the device's.
	// From shortPipeline up to that, the run is a pipeline with too few pieces to fill it.
	saturated     = 0.7
	pipelineLimit = 0.6
	shortPipeline = 0.4
	overlapping   = 1.15
	// idleCard is the share of the multiprocessors below which kernels leave the card idle.
	idleCard = 0.5
	// tie is how close two engines' busy times are when the earlier stage gets the blame.
	tie = 0.93
)

// Verdict says in one sentence what limits a run that has these findings.
func Verdict(r *replay.Run, found []Finding) string {
	l := r.Log
	switch {
	case len(l.Ops) > 0 && len(l.Timed()) == 0 && l.Language != record.Go:
		return "The trace has no times for the device's work: the process may have ended before they were written."
	case len(l.Ops) > 0 && len(l.Timed()) == 0 && l.Method == "CUPTI":
		return "CUPTI gave no times for the device's work: trace it again, and events will take its place if it stays silent."
	case tooMuchLost(l):
		return "Too many records were lost to say what limits the run: trace a shorter one."
	case len(l.Ops) == 0:
		return "No work ran on the device."
	}
	raced := ""
	for _, f := range found {
		if f.Rule != raceRule {
			further, subject, setUp := "", "The run", oneOff(r)
			if float64(setUp) > leastShare*float64(l.Elapsed) && setUp < min(f.Predicted, found[len(found)-1].Predicted) {
				subject = "Apart from one-off set-up, the run"
			} else {
				setUp = 0
			}
			if last := found[len(found)-1]; len(f.With) == 0 && len(last.With) > 0 {
				further = "; with the other changes too, " + units.Duration(last.Predicted-setUp)
			}
			return fmt.Sprintf("%s took %s%s, and could take %s: see %s%s%s.",
				subject, units.Duration(l.Elapsed-setUp), raced, units.Duration(f.Predicted-setUp), strings.Join(append([]string{f.Rule}, f.With...), " and "), at(f.Site), further)
		}
		raced = ", has a race"
	}
	if raced != "" {
		raced = " has a race, and"
	}

	return "The run" + raced + " " + limit(r) + hint(r) + "."
}

// hint names a change that no finding can promise, for a run whose device is often idle.
func hint(r *replay.Run) string {
	l := r.Log
	if float64(r.Busy.Total()) > saturated*float64(l.Elapsed) {
		return ""
	}
	if shares := r.Causes.Shares; l.Language != record.Go && len(shares) > 0 && shares[0].Name == cause.Latency && shares[0].Time > leastLonePause {
		return "; queued work waited for something that the trace doesn't show, such as another process or card"
	}
	var tests tally
	for _, n := range r.Flow().Needs {
		if n.Why == memory.Result && n.Guessed {
			tests.add(l.Calls[n.Call].Place(), n.Call, 1)
		}
	}
	if sites := pipelines(l); len(sites) > 0 {
		return "; gpu.Tune finds the best number of chunks for the Pipeline" + at(sites[0])
	} else if len(tests.lines) > 0 && len(tests.worst()[0].members) > 2 {
		return "; it waits" + at(tests.worst()[0].site) + " to decide whether to go on, and " + testRarely.in(l)
	}
	return ""
}

// limit says what holds back a run that no change would speed up.
func limit(r *replay.Run) string {
	l, shares := r.Log, r.Causes.Shares
	engine, busy, all := busiest(l)
	share := float64(busy) / float64(max(l.Elapsed, 1))
	pipelined := float64(all) > overlapping*float64(r.Busy.Total())
	if share < saturated && len(shares) > 1 {
		a, b := shares[0], shares[1]
		switch {
		case onHost(a):
			return fmt.Sprintf("spent %s of its time on %s; the device's busiest engine worked for %s", percent(a.Time, l.Elapsed), a.Name, percent(busy, l.Elapsed))
		case !pipelined && onHost(b):
			return fmt.Sprintf("spent %s of its time on %s, and %s on %s", percent(a.Time, l.Elapsed), a.Name, percent(b.Time, l.Elapsed), b.Name)
		case !pipelined || share < shortPipeline:
			return fmt.Sprintf("is a chain of steps that wait for each other: %s take %s of its time, and %s %s",
				a.Name, percent(a.Time, l.Elapsed), b.Name, percent(b.Time, l.Elapsed))
		case share < pipelineLimit:
			return fmt.Sprintf("overlaps its stages, but the %s engine, its busiest, worked for only %s of the time: more chunks may fill the gaps", engine, percent(busy, l.Elapsed))
		}
	}
	switch engine {
	case model.Compute:
		return computeLimit(r, busy)
	case model.NoEngine:
		return fmt.Sprintf("waits for its callbacks, which ran on the host for %s of the time", percent(busy, l.Elapsed))
	}
	var bytes float64
	for op := range l.Ops {
		if o := &l.Ops[op]; o.Transfer() && !o.Untimed && l.Device.Engine(o.Kind) == engine {
			bytes += float64(o.Bytes)
		}
	}
	return fmt.Sprintf("is at the limit of the %s engine, which was busy for %s of the time at %s", engine, percent(busy, l.Elapsed), speed(bytes, busy))
}

func onHost(s cause.Share) bool {
	return s.Name == cause.HostWork || s.Name == cause.Calls || s.Name == cause.Latency
}

// computeLimit tells kernels that fill the card from kernels that only take long on a corner of it.
func computeLimit(r *replay.Run, busy time.Duration) string {
	l, all := r.Log, r.Card.Multiprocessors
	var occupied, threads float64    // multiprocessors and threads, times nanoseconds
	var moving, mapped time.Duration // in copies and memsets; in kernels that the link holds back
	var talking time.Duration        // in NCCL's kernels, on the critical path
	var lines tally
	crowded := record.None
	for _, op := range l.Timed() {
		o := &l.Ops[op]
		if l.Device.Engine(o.Kind) != model.Compute {
			continue
		}
		blocks := all
		if o.Kind == record.Kernel && o.Grid[0] > 0 {
			blocks = min(o.Blocks(), all)
		}
		if o.Kind != record.Kernel {
			moving += o.Duration()
		} else if linkBound(r, o) {
			mapped += o.Duration()
		}
		occupied += float64(blocks) * float64(o.Duration())
		threads += float64(blocks*o.Threads()) * float64(o.Duration())
		if r.Causes.Critical[op] {
			lines.add(l.Place(op), op, o.Duration())
		}
		if r.Causes.Critical[op] && strings.HasPrefix(o.Name, "nccl") {
			talking += o.Duration()
		}
		if w := r.Causes.Waits[op]; w.Reason == cause.Engine && o.Kind == record.Kernel && fillsCard(r, &l.Ops[w.Op]) &&
			(crowded == record.None || w.For > r.Causes.Waits[crowded].For) {
			crowded = op
		}
	}
	switch {
	case 3*talking > l.Elapsed:
		return fmt.Sprintf("waits for other cards: NCCL's kernels, which last until every rank has joined in, take %s of its time", percent(min(talking, busy), l.Elapsed))
	case 2*moving > busy && l.Device.CopyEngines > 0:
		return fmt.Sprintf("is at the limit of the device's memory, in which copies and memsets ran for %s of the time", percent(min(moving, busy), l.Elapsed))
	case 2*mapped > busy:
		return fmt.Sprintf("is at the limit of the link: kernels that use mapped host memory ran for %s of the time", percent(min(mapped, busy), l.Elapsed))
	}
	if mean := occupied / float64(max(busy, 1)); mean < idleCard*float64(all) && len(lines.lines) > 0 {
		return fmt.Sprintf("lasts as long as its kernels, chiefly %s, though the card is mostly idle: about %s ran at a time, on %.0f of its %d multiprocessors%s",
			theOp(l, lines.worst()[0].members[0]), count(int(math.Round(threads/float64(max(busy, 1)))), "thread", "threads"), max(mean, 1), all, lookInside(l, busy))
	}
	text := fmt.Sprintf("is at the limit of the compute engine, which was busy for %s of the time", percent(busy, l.Elapsed))
	if crowded != record.None {
		text += fmt.Sprintf(": %s waited because %s filled every multiprocessor", theOp(l, crowded), theOther(l, crowded, r.Causes.Waits[crowded].Op))
	}
	return text + lookInside(l, busy)
}

// lookInside ends the verdict of a run that only faster kernels would speed up.
// It names a kernel whose accesses are scattered, if that takes a good part of the busy time.
func lookInside(l *record.Log, busy time.Duration) string {
	pointer := insideKernels.in(l)
	const goodPart, shortestRow = 0.25, 128
	var worst *record.Op
	spent := map[string]time.Duration{}
	for _, op := range l.Timed() {
		if o := &l.Ops[op]; o.Scattered > 1 {
			if spent[o.Name] += o.Duration(); worst == nil || spent[o.Name] > spent[worst.Name] {
				worst = o
			}
		}
	}
	if worst == nil || float64(spent[worst.Name]) < goodPart*float64(busy) {
		return pointer
	}
	addresses := "scattered addresses"
	if worst.Apart >= shortestRow {
		addresses = "addresses a row apart (" + units.Count(int(worst.Apart)) + " bytes)"
	} else if worst.Apart > 0 {
		addresses = "addresses " + units.Count(int(worst.Apart)) + " bytes apart"
	}
	return fmt.Sprintf("; in %s neighbouring threads touch %s, so it moves %d times the memory that it needs%s", worst.Label(), addresses, worst.Scattered, pointer)
}

// linkBound reports whether passing once over a kernel's mapped memory would take a good part of its time.
func linkBound(r *replay.Run, o *record.Op) bool {
	var bytes float64
	for _, a := range o.Memory {
		if a.Buffer == record.Host {
			bytes += float64(a.Bytes)
		}
	}
	return 3*bytes/r.Card.Link.Mapped > o.Duration().Seconds()
}

func theOther(l *record.Log, op, other int) string {
	if l.Place(op) == l.Place(other) {
		return "the one before"
	}
	return theOp(l, other)
}

func fillsCard(r *replay.Run, o *record.Op) bool {
	return o.Kind == record.Kernel && o.Blocks() >= blocksPerSM(r, o)*r.Card.Multiprocessors
}

// busiest returns the engine that worked longest, for how long, and the sum for all engines.
func busiest(l *record.Log) (engine model.Engine, busy, all time.Duration) {
	for _, e := range record.InOrderOfUse {
		t := l.Busy(func(o *record.Op) bool { return l.Device.Engine(o.Kind) == e }).Total()
		if all += t; tie*float64(t) > float64(busy) {
			engine, busy = e, t
		}
	}
	return engine, busy, all
}

package check

import (
	"slices"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/counters"
	"github.com/gpunb/gpunb/gpu/trace"
)

// Overlap checks that a kernel was running for at least this share of the copy time, from 0 to 1.
func Overlap(t *trace.Trace, atLeast float64, hint ...string) {
	usable(t)
	if !(atLeast > 0 && atLeast <= 1) {
		fail(nil, "", "check.Overlap takes a share above 0 and up to 1, such as 0.8, not %v", atLeast)
	}
	if got := t.Overlap(); got < atLeast {
		fail(hint, advice(t), "copies overlap kernels for %.1f%% of their time%s, want at least %.1f%%", 100*got, mark(t), 100*atLeast)
	}
}

// Speedup checks that after is at least so many times as fast as before. Each is
// a *trace.Trace, a *counters.Report, a *bench.Result or a time.Duration.
func Speedup(before, after any, atLeast float64, hint ...string) {
	slow, fast := duration(before), duration(after)
	if !(atLeast > 0) {
		fail(nil, "", "check.Speedup takes a factor above 0, such as 1.5, not %v", atLeast)
	}
	if fast <= 0 {
		fail(hint, "", "the new version took no time, so it did no work")
	}
	if got := float64(slow) / float64(fast); got < atLeast {
		t, _ := after.(*trace.Trace)
		best := advice(t)
		if r, ok := after.(*counters.Report); ok {
			best = kernelAdvice(r, r.Kernels()[0])
		}
		fail(hint, best, "the speed-up is %.2f× (%v before, %v after%s), want at least %g×", got, slow, fast, mark(after), atLeast)
	}
}

// NoRace checks that all uses of the same memory are ordered, by streams, events or syncs.
// It fails on a trace that cannot show that, such as one from PyTorch.
func NoRace(t *trace.Trace, hint ...string) { NoFinding(t, "race", hint...) }

// NoFinding checks that a trace has no finding of a rule, such as "pageable-copy".
// The rule "any" stands for all of them.
func NoFinding(t *trace.Trace, rule string, hint ...string) {
	f, found := find(t, rule)
	switch {
	case found && f.Line == 0:
		fail(hint, f.Fix, "%s%s: %s", f.Rule, mark(t), f.Cause)
	case found:
		fail(hint, f.Fix, "%s at line %d%s: %s", f.Rule, f.Line, mark(t), f.Cause)
	case ruleAmong(trace.Rules(), rule) == "race" && t.Unsure() > 0:
		fail(nil, "A trace from the simulator shows what each kernel touched.", "races cannot be judged: the trace doesn't show what memory %d of its spans used", t.Unsure())
	}
}

// Finding checks that a trace has a finding of a rule: that a demonstration shows what it means to.
func Finding(t *trace.Trace, rule string, hint ...string) {
	if _, found := find(t, rule); !found {
		fail(hint, t.Verdict(), "the trace%s has no %s finding", mark(t), rule)
	}
}

func find(t *trace.Trace, rule string) (trace.Finding, bool) {
	usable(t)
	rule = ruleAmong(trace.Rules(), rule)
	for _, f := range t.Findings() {
		if f.Rule == rule || rule == "any" {
			return f, true
		}
	}
	return trace.Finding{}, false
}

// ruleAmong returns a rule's name as the rules spell it.
func ruleAmong(rules []string, rule string) string {
	rule = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(rule), "_", " ")), "-")
	if rule != "any" && !slices.Contains(rules, rule) {
		fail(nil, "", "there is no rule %q; the rules are %s, and \"any\"", rule, strings.Join(rules, ", "))
	}
	return rule
}

// usable fails on a trace of which any check would hold for lack of evidence.
func usable(t *trace.Trace) {
	switch {
	case t == nil:
		fail(nil, "Make one with gpu.Trace, or with %%timeline NAME.", "the trace is nil")
	case t.Dropped() > 0:
		fail(nil, "Trace a shorter run.", "the trace lost %d records", t.Dropped())
	case len(t.Spans()) == 0:
		fail(nil, "Issue the copies and kernels inside the traced function.", "the trace holds no GPU work")
	}
}

func duration(v any) time.Duration {
	switch v := v.(type) {
	case time.Duration:
		return v
	case *trace.Trace:
		usable(v)
		return v.Elapsed()
	case *counters.Report:
		counted(v)
		return v.Time()
	case interface{ Median() time.Duration }:
		return v.Median()
	}
	fail(nil, "", "check.Speedup compares traces, counters, bench results and durations, not %T", v)
	return 0
}

// advice is the best that a trace can say of itself.
func advice(t *trace.Trace) string {
	if t == nil {
		return ""
	}
	if findings := t.Findings(); len(findings) > 0 {
		return findings[0].Cause + " " + findings[0].Fix
	}
	return t.Verdict()
}

func mark(v any) string {
	if s, ok := v.(interface{ Simulated() bool }); ok && s.Simulated() {
		return " [simulated]"
	}
	return ""
}

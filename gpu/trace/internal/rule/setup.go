package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/replay"
)

// What calls are for, by their names in Go, CUDA's runtime and its driver.
var (
	allocating = regexp.MustCompile(`^(Alloc|Upload|Pinned|Mapped)$|^cu(da)?(Malloc|MemAlloc|(Mem)?Host(Alloc|Register))`)
	pooling    = regexp.MustCompile(`(Alloc|Malloc|Free|FromPool)Async`)
	bracketing = regexp.MustCompile(`^Capture$|Stream(Begin|End)Capture`)
	compiling  = regexp.MustCompile(`^Compile$|(Module|Library)Load`)
	releasing  = regexp.MustCompile(`^Close$|Destroy|Unregister`)
)

// allocates reports whether a call made device or pinned memory, outside the pool.
func allocates(c *record.Call) bool {
	return c.Kind == record.Other && allocating.MatchString(c.Name) && !pooling.MatchString(c.Name)
}

// setUp returns the calls that made or released what the work needed, and so belong outside it.
// The calls within a capture count under its line. The pool is meant for use within the work,
// and frees that hold work up are a matter for implicit-sync.
func setUp(r *replay.Run) (made tally) {
	frees, remade := churn(r)
	habitual, capturing := habits(r), map[int64]*record.Call{}
	for i := range r.Log.Calls {
		c := &r.Log.Calls[i]
		if c.Kind != record.Other && c.Kind != record.Free {
			continue
		}
		within := capturing[c.Goroutine]
		if bracketing.MatchString(c.Name) && within == nil {
			capturing[c.Goroutine] = c
		} else if bracketing.MatchString(c.Name) {
			delete(capturing, c.Goroutine)
		}
		if line := cmp.Or(within, c); !pooling.MatchString(c.Name) && !churns(c, &frees, &remade) && habitual(line) {
			made.add(line.Place(), i, r.Idle(c.Start, c.End))
		}
	}
	return made
}

// setUpFix says how to take some lines' calls out of the run.
func setUpFix(l *record.Log, lines []*blamedLine) string {
	if l.Language == record.PyTorch { // whose allocator makes these calls
		return keepMemory.in(l)
	}
	var before, after, notes []string
	note := func(text string) {
		if !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, line := range lines {
		turns, captured := map[string]int{}, false
		for _, call := range line.members {
			c := &l.Calls[call]
			switch turns[c.Name]++; {
			case turns[c.Name] == 2 && allocates(c):
				note("Make one for each turn, since turns that overlap cannot share memory; one for all will do only if each turn ends with a wait.")
			case turns[c.Name] > 1, captured:
			case compiling.MatchString(c.Name):
				note(loadKernel.in(l))
			case c.Kind == record.Free || releasing.MatchString(c.Name):
				after = append(after, theCall(l, c))
			case c.Name == "Upload":
				before = append(before, "the allocation of "+theCall(l, c))
				note("In place of gpu.Upload, fill a buffer from " + code("gpu.Alloc") + " with " + code("dev.Upload(host)") + ".")
			default:
				before = append(before, theCall(l, c))
			}
			captured = captured != bracketing.MatchString(c.Name)
		}
	}
	var moves []string
	if len(before) > 0 {
		moves = append(moves, list(before)+" "+beforehand.in(l))
	}
	if len(after) > 0 {
		moves = append(moves, list(after)+" "+afterwards.in(l))
	}
	if len(moves) > 0 {
		notes = slices.Insert(notes, 0, "Move "+strings.Join(moves, "; and ")+".")
	}
	return sentences(notes...)
}

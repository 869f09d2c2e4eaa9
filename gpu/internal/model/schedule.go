package model

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/profile"
)

// Schedule runs a program on an idle card and returns the timing of each call.
// Each thread makes its calls in the order given. The time taken is O(n log n).
func Schedule(p *profile.Profile, calls []Call) []Timing {
	card := New(p)
	ops := make([]*Op, len(calls))
	blockers := make([]int, len(calls))
	followers := make([][]int, len(calls))
	latest := map[int]int{} // by thread
	for i, call := range calls {
		wait := func(j int) {
			if j >= 0 && j < i {
				blockers[i]++
				followers[j] = append(followers[j], i)
			}
		}
		if j, ok := latest[call.Thread]; ok {
			wait(j)
		}
		for _, j := range call.After {
			wait(j)
		}
		latest[call.Thread] = i
	}

	var begin func(i int)
	begin = func(i int) {
		card.after(calls[i].Gap, func() {
			call := calls[i]
			call.Held = false // nobody could release it
			ops[i] = card.Issue(call, func(*Op) {
				for _, next := range followers[i] {
					if blockers[next]--; blockers[next] == 0 {
						begin(next)
					}
				}
			})
		})
	}
	for i := range calls {
		if blockers[i] == 0 {
			begin(i)
		}
	}
	for card.Step() {
	}

	timings := make([]Timing, len(calls))
	for i, op := range ops {
		timings[i] = op.Timing
	}
	return timings
}

// Elapsed returns when the last call returned or the last work ended.
func Elapsed(timings []Timing) time.Duration {
	var end time.Duration
	for _, t := range timings {
		end = max(end, t.Returned, t.End)
	}
	return end
}

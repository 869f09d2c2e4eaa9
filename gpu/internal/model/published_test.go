package model

import (
	"math"
	"testing"
	"time"
)

// The figures are from "How to Overlap Data Transfers in CUDA C/C++" (M. Harris,
// NVIDIA): 16 MiB up, a kernel and 16 MiB down, on four streams. The kernel is
// given what the sequential time leaves after the modelled copies.
func TestPublishedOverlap(t *testing.T) {
	for _, c := range []struct {
		card               string
		sequential, v1, v2 float64 // ms
	}{
		{"c1060", 12.92, 13.64, 8.85},
		{"c2050", 9.98, 5.74, 7.60},
		{"k20c", 7.10, 3.97, 3.97},
	} {
		p, bytes := card(c.card), int64(16<<20)
		kernel := time.Duration(c.sequential*1e6) - Alone(p, up(1, bytes)) - Alone(p, down(1, bytes))
		run := func(chunks int, byStage bool) float64 {
			return float64(Elapsed(Schedule(p, pipeline(bytes, kernel, chunks, byStage))))
		}
		sequential := run(1, false)
		v1, v2 := run(4, false)/sequential, run(4, true)/sequential
		want1, want2 := c.v1/c.sequential, c.v2/c.sequential
		t.Logf("%s: V1 %.3f (published %.3f, %+.1f%%), V2 %.3f (published %.3f, %+.1f%%)",
			c.card, v1, want1, 100*(v1/want1-1), v2, want2, 100*(v2/want2-1))
		if math.Abs(v1/want1-1) > 0.15 || math.Abs(v2/want2-1) > 0.15 {
			t.Errorf("%s: more than 15%% from the published ratios", c.card)
		}
		if verdict(v1, v2) != verdict(want1, want2) {
			t.Errorf("%s: %s, but published: %s", c.card, verdict(v1, v2), verdict(want1, want2))
		}
	}
}

func verdict(v1, v2 float64) string {
	switch {
	case v1 < 0.98*v2:
		return "V1 is faster"
	case v2 < 0.98*v1:
		return "V2 is faster"
	}
	return "equal"
}

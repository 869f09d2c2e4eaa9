package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// maxCandidates is far beyond any budget, and keeps their number in an int.
const maxCandidates = 1 << 50

// A search deals out the points of a space, each at most once, in the same order in every run that ranks them alike.
type search struct {
	axes  []Axis
	size  int
	order [][]int // all the points, or maxPoints of them, shuffled
	used  int     // of order
	dealt map[string]bool
}

func newSearch(axes []Axis) *search {
	if len(axes) == 0 {
		fail("Tune", `there are no axes; pass some, as in []bench.Axis{bench.Doubling("block", 32, 1024)}`)
	}
	s := &search{axes: slices.Clone(axes), size: 1, dealt: map[string]bool{}}
	for i, a := range axes {
		if a.check("Tune"); slices.ContainsFunc(axes[:i], func(b Axis) bool { return b.name == a.name }) {
			fail("Tune", "two axes are called %s; give each its own name", a.name)
		}
		if s.size > maxCandidates/len(a.values) {
			fail("Tune", "the axes span over 10¹⁵ candidates; use fewer axes or values")
		}
		s.size *= len(a.values)
	}
	random, drawn := rand.New(rand.NewPCG(1, 2)), map[int]bool{}
	for len(s.order) < min(s.size, maxPoints) {
		if n := random.IntN(s.size); !drawn[n] {
			drawn[n] = true
			at := make([]int, len(axes))
			for i, a := range axes {
				at[i], n = a.values[n%len(a.values)], n/len(a.values)
			}
			s.order = append(s.order, at)
		}
	}
	return s
}

// explored is how many points are drawn at random before any is improved on.
const explored = 8

// next returns n new points: first those one step from the best along an axis, and then any.
func (s *search) next(best []int, n int) (batch [][]int) {
	deal := func(at []int) {
		if key := fmt.Sprint(at); len(batch) < n && !s.dealt[key] {
			s.dealt[key], batch = true, append(batch, at)
		}
	}
	for i := 0; i < len(best) && len(s.dealt) >= explored; i++ {
		a := s.axes[i]
		here := slices.Index(a.values, best[i])
		for j, v := range a.values {
			if a.named || j == here-1 || j == here+1 { // labels have no order
				deal(slices.Replace(slices.Clone(best), i, i+1, v))
			}
		}
	}
	for ; len(batch) < n && s.used < len(s.order); s.used++ {
		deal(s.order[s.used])
	}
	return batch
}

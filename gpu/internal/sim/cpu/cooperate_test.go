package cpu

import (
	"fmt"
	"strings"
	"testing"
)

func TestBlocksWaitForTheirGrid(t *testing.T) {
	for _, workers := range []int{1, 3} {
		r := newRig(t, readSource(t, "cooperate.cu"), workers)
		for _, blocks := range []int{1, 20, 5} {
			const turns = 7
			x, xs := r.ints(96 * blocks)
			if result := r.run("rotate", blocks, 128, x, turns); len(result.Flaws) > 0 {
				t.Error(flawTexts(result))
			}
			for i, got := range xs {
				if want := (i + turns) % len(xs); int(got) != want {
					t.Fatalf("%d blocks on %d workers: element %d is %d, want %d", blocks, workers, i, got, want)
				}
			}
		}
	}
}

func TestMistakesInCooperation(t *testing.T) {
	r := newRig(t, readSource(t, "cooperate.cu"), 1)
	for _, c := range []struct {
		kernel string
		blocks int
		want   string
	}{
		{"oneBarrierShort", 3, "race on global memory"},
		{"oneBarrierShort", 65, "fits on the card"},
		{"blockLeaves", 3, "every block of a grid reaches its sync"},
		{"otherTile", 1, "race on shared memory"},
		{"arrivesOnly", 1, "race on shared memory"},
	} {
		x, _ := r.ints(128 * c.blocks)
		result, err := r.Run(r.launch(c.kernel, c.blocks, 128, x), nil)
		if got := fmt.Sprint(err, result.Warnings); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.kernel, got, c.want)
		}
	}
}

package cell_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/hot"
	"github.com/gpunb/gpunb/kernel/internal/progen"
)

var hotPrograms = flag.Int("hot-programs", 45, "how many generated programs to compare with go run while they are compiled")

// Each program runs twice. The first run picks two of its ticks, whose code is then built with that of
// other programs. In the second, the switch to that code comes at random ticks.
func TestGeneratedProgramsAgreeWithGoRunWhenHot(t *testing.T) {
	const batchSize = 100
	programs, switched, switches := *hotPrograms, 0, 0
	for done := 0; done < programs && !t.Failed(); done += batchSize {
		batch := make([]progen.Program, min(batchSize, programs-done))
		for i := range batch {
			batch[i] = progen.Generate(*cell.FirstSeed + done + i)
		}
		wanted := strings.Split(cell.GoRun(t, progen.File(batch), "-gcflags=-N -l"), progen.Separator)
		// Each calls run with a function that runs one program, and reports what it does at a tick.
		each := func(run func(random *rand.Rand, program func(atTick func(chain func() []*hot.Listing)))) {
			s := hotSession(t)
			if _, err := cell.Execute(s, 0, progen.Prelude); err != nil {
				t.Fatal(err)
			}
			for i, p := range batch {
				run(rand.New(rand.NewPCG(uint64(p.Seed), 2)), func(atTick func(func() []*hot.Listing)) {
					force(t, atTick)
					var err error
					got, _ := cell.Capture(t, func() {
						for n, code := range p.Forms()[p.Seed%3] {
							if _, err = cell.Execute(s, n+1, code); err != nil {
								return
							}
						}
					})
					if err != nil || got != wanted[i] {
						got, want := cell.FirstDifference(got, wanted[i])
						t.Errorf("seed %d: error %v\n got %s\nwant %s", p.Seed, err, got, want)
					}
				})
			}
		}

		var chains [][]*hot.Listing
		each(func(random *rand.Rand, program func(func(func() []*hot.Listing))) {
			var seen [][]*hot.Listing
			program(func(chain func() []*hot.Listing) { seen = append(seen, chain()) })
			if len(seen) > 0 { // the first has the statements, where those are a loop or a function
				chains = append(chains, seen[0], seen[random.IntN(len(seen))])
			}
		})
		if err := hot.Compile(chains...); err != nil {
			t.Fatalf("seeds from %d: %v", batch[0].Seed, err)
		}
		each(func(random *rand.Rand, program func(func(func() []*hot.Listing))) {
			before, ticks := switches, 0
			program(func(chain func() []*hot.Listing) {
				if ticks++; (ticks <= 2 && random.IntN(4) > 0 || random.IntN(2) == 0) && hot.Reuse(chain()) {
					switches++
				}
			})
			if switches > before {
				switched++
			}
		})
	}
	t.Logf("%d programs: %d of them switched to compiled code, %d times in all", programs, switched, switches)
	if switched < programs*2/3 {
		t.Error("too few have switched")
	}
}

package whole_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/stats"
)

// BenchmarkEditToOutput sets `gpunb run` on the simulator beside nvcc and a run on the card, after an edit that
// leaves nothing to the cache. It needs both programs on the path.
func BenchmarkEditToOutput(b *testing.B) {
	for _, name := range []string{"vector-add", "pageable-pipeline"} {
		b.Run(name, func(b *testing.B) {
			text, err := os.ReadFile(programs + name + ".cu")
			if err != nil {
				b.Fatal(err)
			}
			dir := b.TempDir()
			timed := func(script string) float64 {
				edited := fmt.Appendf(text, "\n__global__ void edited(long *x) { *x = %d; }\n", time.Now().UnixNano())
				if err := os.WriteFile(filepath.Join(dir, "a.cu"), edited, 0o600); err != nil {
					b.Fatal(err)
				}
				cmd, start := exec.Command("sh", "-c", script), time.Now()
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil {
					b.Skipf("%s: %v\n%s", script, err, out)
				}
				return time.Since(start).Seconds()
			}
			const simulate, card = "gpunb run a.cu --device sim", "nvcc -arch=native a.cu -o a && ./a"
			_, _ = timed(simulate), timed(card) // the first of each builds or reads what later ones reuse
			var ours, theirs []float64
			for b.Loop() {
				ours, theirs = append(ours, timed(simulate)), append(theirs, timed(card))
			}
			b.ReportMetric(stats.Median(ours, 0), "simulator-s")
			b.ReportMetric(stats.Median(theirs, 0), "nvcc-s")
			b.ReportMetric(stats.Median(ours, 0)/stats.Median(theirs, 0), "ratio")
		})
	}
}

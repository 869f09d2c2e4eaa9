package sim

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// The times are from "How to Overlap Data Transfers in CUDA C/C++" (M. Harris,
// NVIDIA): 16 MiB up, a kernel that adds sqrt(sin² + cos²) of each index, and
// 16 MiB down, in one piece and on four streams.
func TestPublishedOverlap(t *testing.T) {
	const elements, text = 4 << 20, `
__global__ void addOne(float *data, int first) {
  int at = first + blockIdx.x * blockDim.x + threadIdx.x;
  float sine = sinf(at * 1.0f), cosine = cosf(at * 1.0f);
  data[at] += sqrtf(sine * sine + cosine * cosine);
}`
	for _, c := range []struct {
		card               string
		sequential, v1, v2 float64 // ms
	}{
		{"c1060", 12.92, 13.64, 8.85},
		{"c2050", 9.98, 5.74, 7.60},
		{"k20c", 7.10, 3.97, 3.97},
	} {
		r := newRig(t, c.card)
		m, err := r.Compile(driver.Source{Name: "overlap.cu", Line: 1, Text: text, Kernels: []string{"addOne"}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		r.kernels = map[string]driver.Function{"addOne": m.Kernels[0].Function}
		host, dev := make([]byte, 4*elements), r.alloc(4*elements)
		streams := []driver.Stream{r.newStream(), r.newStream(), r.newStream(), r.newStream()}
		run := func(chunks int, byStage bool) float64 {
			return 1e3 * r.time(func() {
				for i := range 3 * chunks {
					stage, chunk, n := i%3, i/3, elements/chunks
					if byStage {
						stage, chunk = i/chunks, i%chunks
					}
					s, part, at := streams[chunk], host[4*chunk*n:][:4*n], dev+driver.Ptr(4*chunk*n)
					switch stage {
					case 0:
						r.up(s, at, part)
					case 1:
						r.launch(s, "addOne", uint32(n/256), 256, dev, chunk*n)
					default:
						r.down(s, part, at)
					}
				}
			}).Seconds()
		}
		sequential := run(1, false)
		v1, v2 := run(4, false)/sequential, run(4, true)/sequential
		want1, want2 := c.v1/c.sequential, c.v2/c.sequential
		t.Logf("%s: sequential %.2f ms (published %.2f), V1 %.3f (%.3f, %+.1f%%), V2 %.3f (%.3f, %+.1f%%)",
			c.card, sequential, c.sequential, v1, want1, 100*(v1/want1-1), v2, want2, 100*(v2/want2-1))
		if math.Abs(v1/want1-1) > 0.15 || math.Abs(v2/want2-1) > 0.15 {
			t.Errorf("%s: more than 15%% from the published ratios", c.card)
		}
		if verdict(v1, v2) != verdict(want1, want2) {
			t.Errorf("%s: %s, but published: %s", c.card, verdict(v1, v2), verdict(want1, want2))
		}
		if last := math.Float32frombits(binary.LittleEndian.Uint32(host[len(host)-4:])); math.Abs(float64(last)-3) > 1e-5 {
			t.Errorf("%s: three runs left %g", c.card, last)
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

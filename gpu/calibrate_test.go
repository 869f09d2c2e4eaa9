package gpu_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestCalibratedProfileOpensAsTheSameCard(t *testing.T) {
	if before := gpu.Opened(); before != nil {
		t.Cleanup(func() { _, _ = gpu.Open(before.Name()) })
	}
	card, err := gpu.Open("cuda")
	if err != nil && !strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
		t.Skip("needs a card: ", err)
	} else if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "lab.profile")
	gpu.Calibrate(path)
	k := gpu.Compile("__global__ void k(float *x) { x[0] = 1; }").Kernel("k")
	want := k.Occupancy(96, 20000)

	simulated, err := gpu.Open("sim:" + path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = simulated.Close() })
	if got := k.Occupancy(96, 20000); simulated.Properties().Name != card.Properties().Name || got.Blocks != want.Blocks || got.Limiter != want.Limiter {
		t.Errorf("%v gives %v, but %v gives %v", simulated, got, card, want)
	}
}

func ExampleKernel_Occupancy() {
	if before := gpu.Opened(); before != nil {
		defer gpu.Open(before.Name()) //nolint:errcheck // it is open already
	}
	d, err := gpu.Open("sim:a100")
	if err != nil {
		panic(err)
	}
	defer d.Close() //nolint:errcheck // nothing is in flight

	k := gpu.Compile("__global__ void k(float *x) { x[0] = 1; }").Kernel("k")
	fmt.Println(k.Occupancy(32, 0))
	fmt.Println(k.Occupancy(256, 48<<10))
	// Output:
	// 50% (32 of 64 warps), limited by block slots
	// 38% (24 of 64 warps), limited by shared memory
}

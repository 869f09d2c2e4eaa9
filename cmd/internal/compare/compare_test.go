package compare

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/kernel/provenance"
)

func noisy(rng *rand.Rand, center, spread float64, n int) *result {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = center * (1 + spread*rng.NormFloat64())
	}
	return newResult(provenance.Result{Unit: "s", Samples: samples})
}

func simulated(v float64) *result {
	return newResult(provenance.Result{Unit: "s", Simulated: true, Samples: []float64{v}})
}

func TestVerdict(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		a, b    *result
		want    string
		differs bool
	}{
		{noisy(rng, 1, 0.01, 50), noisy(rng, 1.2, 0.01, 50), "slower", true},
		{noisy(rng, 1, 0.01, 50), noisy(rng, 0.8, 0.01, 50), "faster", true},
		{noisy(rng, 1, 1e-5, 50), noisy(rng, 1.01, 1e-5, 50), "within noise", false},
		{noisy(rng, 1, 0.3, 10), noisy(rng, 1.05, 0.3, 10), "within noise", false},
		{noisy(rng, 1, 0.01, 2), noisy(rng, 2, 0.01, 2), "too few samples", false},
		{simulated(1), simulated(1), "same", false},
		{simulated(1), simulated(1.01), "+1.0% slower", true},
		{simulated(1), noisy(rng, 1.5, 0.01, 50), "slower", true},
		{noisy(rng, 1.05, 0.3, 10), simulated(1), "within noise", false},
		{simulated(1), nil, "one run only", false},
	} {
		if got, differs := verdict(c.a, c.b, 0.02); !strings.Contains(got, c.want) || differs != c.differs {
			t.Errorf("%v against %v: got %q, %v; want %q, %v", c.b, c.a, got, differs, c.want, c.differs)
		}
	}
}

func TestNoiseIsRarelyCalledADifference(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	flagged := 0
	for range 300 {
		if _, differs := verdict(noisy(rng, 1, 0.2, 60), noisy(rng, 1, 0.2, 60), 0.02); differs {
			flagged++
		}
	}
	if flagged > 9 {
		t.Errorf("%d of 300 pairs of equals were flagged; about 3 should be", flagged)
	}
}

func sweepRun(chunks, name string, seconds float64) *Run {
	return newRun(chunks+".ipynb", &provenance.Record{
		Version:    "v1",
		Parameters: map[string]string{"chunks": chunks},
		Results:    []provenance.Result{{Name: name, Unit: "s", Simulated: true, Samples: []float64{seconds}}},
	})
}

func TestSweepIsInOrderOfItsParameters(t *testing.T) {
	var out strings.Builder
	if err := WriteSweep(&out, []*Run{sweepRun("16", "p", 0.001), sweepRun("2", "p", 0.004), sweepRun("4", "p", 0.002)}, 0); err != nil {
		t.Fatal(err)
	}
	want := "2.ipynb 2 4 ms simulated 4.ipynb 4 2 ms simulated -50.0% faster 16.ipynb 16 1 ms simulated -75.0% faster"
	if got := strings.Join(strings.Fields(out.String()), " "); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", &out)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	var out strings.Builder
	if err := WriteCSV(&out, []*Run{sweepRun("1", "=SUM(A1)", 0.5), sweepRun("2", "a,b", 0.25)}); err != nil {
		t.Fatal(err)
	}
	want := "notebook,parameter chunks,result,unit,simulated,samples,median,low,high\n" +
		"1.ipynb,1,'=SUM(A1),s,true,1,0.5,,\n2.ipynb,2,\"a,b\",s,true,1,0.25,,\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

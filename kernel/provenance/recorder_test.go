package provenance

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRecorderKeepsEveryResultWithinItsLimit(t *testing.T) {
	r := newRecorder()
	r.Seeded(math.MaxUint64)
	r.Seeded(math.MaxUint64)
	r.Measured("a", "s", []float64{1, math.NaN(), 2})
	r.Measured("a", "s", make([]float64, 2*maxRecordedSamples))
	r.Measured("b", "s", make([]float64, 100))
	record := r.record(nil)
	if _, err := json.Marshal(record); err != nil {
		t.Fatal(err)
	}
	got := map[string][2]int{}
	for _, result := range record.Results {
		got[result.Name] = [2]int{len(result.Samples), result.Omitted}
	}
	want := map[string][2]int{"a": {2, 1}, "a #2": {maxRecordedSamples - 2, maxRecordedSamples + 2}, "b": {20, 80}}
	if diff := cmp.Diff(want, got) + cmp.Diff([]string{"18446744073709551615"}, record.Seeds); diff != "" {
		t.Error(diff)
	}
}

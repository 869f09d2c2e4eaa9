package provenance_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/kernel/provenance"
)

func TestFormat1IsReadWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	record, err := provenance.Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	again, _ := json.Marshal(record)
	var want, got any
	if json.Unmarshal(stored, &want) != nil || json.Unmarshal(again, &got) != nil {
		t.Fatal("not JSON")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                           "no format version",
		`{"format": 99}`:               "upgrade gpunb",
		`[1]`:                          "damaged",
		`{"format": 1, "results": 12}`: "damaged",
	} {
		if _, err := provenance.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func ExampleDecode() {
	record, err := provenance.Decode([]byte(`{"format": 1, "results": [{"name": "upload", "unit": "s", "samples": [0.25, 0.5]}]}`))
	fmt.Println(record.Results[0].Name, record.Results[0].Samples, err)
	// Output: upload [0.25 0.5] <nil>
}

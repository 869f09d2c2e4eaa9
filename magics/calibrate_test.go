package magics

import (
	"os"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

func TestCalibrateRefusesBeforeMeasuring(t *testing.T) {
	t.Chdir(t.TempDir())
	d, err := gpu.Open("sim:t4")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.Close() })
	if err := os.WriteFile("my notes", []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir("l4", 0o700); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"":                    "sim:t4 is simulated",
		"A100":                "built-in profile",
		"rtx4090":             "sim:t4 is simulated",
		"l4":                  "exists and is not a valid profile",
		"nowhere/lab.profile": "no folder nowhere",
		`"my notes"`:          "exists and is not a valid profile",
	} {
		if err := calibrateMagic().Line(nil, Call{Args: args}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

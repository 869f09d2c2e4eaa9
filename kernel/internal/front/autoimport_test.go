package front_test

import (
	"strings"
	"testing"

	"github.com/gpunb/gpunb/kernel/internal/library"
)

func TestAutoImport(t *testing.T) {
	for use, want := range map[string]string{
		"fmt Println":        "fmt",
		"rand":               "math/rand/v2",
		"rand IntN Float64":  "math/rand/v2",
		"rand Intn":          "math/rand",
		"rand New NewSource": "math/rand",
		"rand Reader":        "crypto/rand",
		"rand Read":          "crypto/rand",
		"rand Read Seed":     "math/rand",
		"rand Missing":       "math/rand/v2",
		"template New":       "text/template",
		"template New HTML":  "html/template",
		"display Show":       library.Module + "/kernel/display",
		"trace":              library.Module + "/gpu/trace",
		"trace StartRegion":  "runtime/trace",
		"v2":                 "",
		"hook":               "",
	} {
		words := strings.Fields(use)
		if got, ok := newScope().AutoImport(words[0], words[1:]...); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, want %q", use, got, want)
		}
	}
}

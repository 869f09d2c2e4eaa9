package inject

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/nvcc"
)

var LineOf = lineOf

// OnCard skips a test unless there is a card with CUPTI and nvcc, and fails it if GPUNB_DEVICE asks for one.
// It returns CUPTI's path.
func OnCard(t testing.TB) string {
	t.Helper()
	cupti, err := cuda.CUPTI()
	if err == nil {
		_, _, err = nvcc.Find()
	}
	if err != nil && strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return cupti
}

// Build returns a program for the first card.
func Build(t testing.TB, source string, options ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if _, err := nvcc.Build([]string{source}, append(options, "-arch=native"), 0, 0, program, nil); err != nil {
		t.Fatal(err)
	}
	return program
}

package main

import (
	"strings"
	"testing"
)

func TestOwnFilesAreUpToDate(t *testing.T) {
	root, err := moduleRoot()
	if err != nil {
		t.Fatal(err)
	}
	out, err := generateOwn(root, nil)
	if err != nil {
		t.Fatal(err)
	}
	if stale := out.stale(root); len(stale) > 0 {
		t.Errorf("%s: out of date; run `go run ./%s/gen`", strings.Join(stale, ", "), libraryDir)
	}
}

func TestUnknownPackageIsNamed(t *testing.T) {
	if _, err := generateOwn(t.TempDir(), []string{"gup"}); err == nil || !strings.Contains(err.Error(), `"gup"`) {
		t.Errorf("got %v", err)
	}
}

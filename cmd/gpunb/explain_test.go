package main

import (
	"path/filepath"
	"strings"
	"testing"
)

const traces = "../../gpu/trace/testdata/"

func TestExplain(t *testing.T) {
	page := filepath.Join(t.TempDir(), "my run.html")
	gpunb(t, "explain", traces+"pytorch/pageable.json.gz", "-o", page).expect(t, 0, "and could take", "pageable-copy", "pin_memory", "races cannot be judged")
	if html := readFile(t, page); !strings.HasPrefix(html, "<!doctype html>") || !strings.Contains(html, "pin_memory") {
		t.Errorf("the page starts %.100q", html)
	}
	gpunb(t, "explain", traces+"pytorch/good.json.gz", "--card", "0").expect(t, 0, "at the limit of the upload engine")
	gpunb(t, "explain", traces+"h100/race-faulty.trace.gz").expect(t, 0, "has a race", ".Wait(done)")
}

func TestExplainMistakes(t *testing.T) {
	good, cut := traces+"pytorch/good.json.gz", filepath.Join(t.TempDir(), "cut.txt")
	writeFile(t, cut, readFile(t, good)[:3000])
	gpunb(t, "explain", cut).expect(t, 1, "cut.txt", "cut short")
	gpunb(t, "explain", cut, "-o", cut).expect(t, 2, "the trace itself")
	gpunb(t, "explain", good, "-o", "run.gif").expect(t, 2, ".html")
	gpunb(t, "explain", good, "--card", "1").expect(t, 1, "card 1 did no work")
	gpunb(t, "explain", good, "-o", filepath.Join(cut, "run.html")).expect(t, 1, "cannot save")
}

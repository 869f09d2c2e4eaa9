package protocol_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/gpunb/gpunb/protocol"
)

func savedNotebooks(t testing.TB) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob("testdata/notebooks/*")
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = data
	}
	if len(files) == 0 {
		t.Fatal("no notebooks in testdata")
	}
	return files
}

func cellSummaries(nb *protocol.Notebook) (out []string) {
	for _, c := range nb.Cells {
		kind := c.Type
		if c.HasTag("parameters") {
			kind += " parameters"
		}
		out = append(out, kind+": "+c.Source)
	}
	return out
}

func TestNotebookReadsAsEachToolSavesIt(t *testing.T) {
	want := []string{
		"markdown: # Größe <b>\n\n```go\nnot a cell\n```",
		"code parameters: n := 4\n\n\nm := 2",
		"code: %%cuda\n__global__ void k() {}",
		"raw: raw",
		"code: %device sim\n!ls\n// %time x\nfmt.Println(n)",
	}
	forms := map[string]func([]byte) []byte{
		"clean":       bytes.Clone,
		"bom":         func(b []byte) []byte { return append([]byte("\ufeff"), b...) },
		"crlf":        func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"blank lines": func(b []byte) []byte { return []byte("\n\n" + string(b) + "\n \n") },
		"typed by hand": func(b []byte) []byte {
			return []byte(strings.NewReplacer(`"cell_type": "code"`, `"cell_type": "Code "`, `"nbformat": 4`, `"nbformat": "4"`).Replace(string(b)))
		},
		"utf-16": func(b []byte) []byte {
			out, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b)
			return out
		},
	}
	for name, data := range savedNotebooks(t) {
		for form, change := range forms {
			nb, err := protocol.ParseNotebook(change(data))
			if err != nil {
				t.Errorf("%s, %s: %v", name, form, err)
			} else if diff := cmp.Diff(want, cellSummaries(nb)); diff != "" {
				t.Errorf("%s, %s:\n%s", name, form, diff)
			}
		}
	}
}

func TestNotebookIsWrittenBackByteForByte(t *testing.T) {
	nb, err := protocol.ReadNotebook("testdata/notebooks/jupyterlab.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	target, link := filepath.Join(dir, "real.ipynb"), filepath.Join(dir, "link.ipynb")
	if err := os.WriteFile(target, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	if err := nb.WriteFile(link); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(target)
	if diff := cmp.Diff(string(savedNotebooks(t)["jupyterlab.ipynb"]), string(got)); diff != "" {
		t.Error(diff)
	}
	if info, _ := os.Stat(target); info.Mode().Perm() != 0o600 {
		t.Errorf("permissions became %v", info.Mode())
	}
	if err := nb.WriteFile(dir); err == nil {
		t.Error("saved over a directory")
	}
}

func TestNotebookCellIDsFollowItsVersion(t *testing.T) {
	for name, wantIDs := range map[string]int{"jupyterlab.ipynb": 6, "jupytext.md": 6, "vscode.ipynb": 0} {
		nb, err := protocol.ParseNotebook(savedNotebooks(t)[name])
		if err != nil {
			t.Fatal(err)
		}
		nb.Cells = append(nb.Cells, nb.Cells[1])
		data, _ := nb.Encode()
		ids := map[string]bool{}
		for line := range strings.Lines(string(data)) {
			if strings.HasPrefix(line, `   "id": `) {
				ids[line] = true
			}
		}
		if len(ids) != wantIDs {
			t.Errorf("%s has %d distinct cell ids, want %d", name, len(ids), wantIDs)
		}
	}
}

func TestNotebookErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                               "empty",
		"{\n\"cells\": [,]}":                "line 2",
		`{"cells": [`:                       "cut short",
		"{\n<<<<<<< HEAD\n}":                "line 2: the notebook has an unresolved merge conflict",
		`{"a": 1}`:                          "not a notebook",
		`{"nbformat": 3}`:                   "format 3",
		`{"nbformat": 4}`:                   `"cells"`,
		`{"nbformat": 4, "cells": []} {}`:   "text follows",
		`{"nbformat": 4, "cells": [{}]}`:    `cell 1: it has no "cell_type"`,
		"<!DOCTYPE html><html>":             "web page",
		"caf\xe9":                           "UTF-8",
		"# Title\n```go\nx := 1":            "line 2: the block that starts here is never closed",
		"```{code-cell}\nx\n```":            "jupytext --to ipynb",
		"// %% tags=[parameters]\nx := 1":   "line 1: the cell's option tags",
		`{"a":` + strings.Repeat("[", 20e3): "depth",
		`{"nbformat": 4, "cells": [{"cell_type": "cde", "source": ""}]}`: `its type is "cde"`,
		`{"nbformat": 4, "cells": [{"cell_type": "code", "source": 3}]}`: `"source"`,
	} {
		if _, err := protocol.ParseNotebook([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzNotebookSurvivesSaving(f *testing.F) {
	for _, data := range savedNotebooks(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		nb, err := protocol.ParseNotebook(data)
		if err != nil {
			return
		}
		saved, err := nb.Encode()
		if err != nil {
			t.Fatal(err)
		}
		again, err := protocol.ParseNotebook(saved)
		if err != nil || len(again.Cells) != len(nb.Cells) {
			t.Fatalf("what was saved doesn't read back: %v", err)
		}
	})
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/protocol"
)

// TestMain lets the test binary stand in for the program: a copy named gpunb, on
// the PATH, runs main.
func TestMain(m *testing.M) {
	self, err := os.Executable()
	if err == nil && filepath.Base(self) == "gpunb" {
		main()
		return
	}
	dir, _ := os.MkdirTemp("", "gpunb-test")
	if err := errors.Join(err, exec.Command("cp", self, filepath.Join(dir, "gpunb")).Run(),
		os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

type outcome struct {
	stdout, stderr string
	code           int
}

func outcomeOf(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func gpunb(t testing.TB, args ...string) outcome {
	t.Helper()
	return outcomeOf(t, exec.Command("gpunb", args...))
}

// expect checks the exit status, and that the output holds each text.
func (o outcome) expect(t testing.TB, code int, texts ...string) outcome {
	t.Helper()
	if o.code != code {
		t.Fatalf("exit status %d, want %d\n%s%s", o.code, code, o.stdout, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("the output lacks %q:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

// need skips a test whose tools are missing, except in CI, which installs them.
func need(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// writeNotebook saves code cells. A first line such as "#parameters" becomes the cell's tag.
func writeNotebook(t *testing.T, cells ...string) string {
	t.Helper()
	nb := new(protocol.Notebook)
	for _, source := range cells {
		c := &protocol.NotebookCell{Type: "code", Source: source}
		if tag, rest, _ := strings.Cut(source, "\n"); strings.HasPrefix(tag, "#") {
			c.Source, c.Metadata = rest, map[string]any{"tags": []any{tag[1:]}}
		}
		nb.Cells = append(nb.Cells, c)
	}
	path := filepath.Join(t.TempDir(), "my notebook.ipynb")
	if err := nb.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func readNotebook(t testing.TB, path string) *protocol.Notebook {
	t.Helper()
	nb, err := protocol.ReadNotebook(path)
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestHelpAndVersion(t *testing.T) {
	gpunb(t, "--version").expect(t, 0, "gpunb ", "go1.")
	for _, c := range commands() {
		gpunb(t, "--help").expect(t, 0, c.summary)
		gpunb(t, c.name, "--help").expect(t, 0, "gpunb "+c.name)
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		"":                             "Commands:",
		"frobnicate":                   "unknown command",
		"a.ipynb":                      "gpunb run a.ipynb",
		"run":                          "missing",
		"run a b":                      `unexpected argument "b"`,
		"run a --colour":               "--colour",
		"run a -p n":                   "NAME=VALUE",
		"run a --timeout soon":         "90s",
		"run a --device gpu":           "auto, cuda[:N] or sim[:PROFILE]",
		"compare a":                    "two notebooks",
		"install --user --prefix here": "choose one",
		"install --name ../up":         "letters, digits",
	} {
		gpunb(t, strings.Fields(args)...).expect(t, 2, want)
	}
}

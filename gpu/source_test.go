package gpu

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/header"
)

func TestOptionsAreRespelled(t *testing.T) {
	got := header.JoinOptions([]string{"-I", "a b", " -I c", "--include-path=d", "-D", "N=4", "-DM=1 + 2", "", "--define-macro", "X", "-G", "-I"})
	if want := []string{"-Ia b", "-Ic", "-Id", "-DN=4", "-DM=1 + 2", "-DX", "-G", "-I"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestHashCoversOptionsAndIncludesButNotLineEnds(t *testing.T) {
	t.Chdir(t.TempDir())
	hash := func(header, text string, options ...string) string {
		if err := os.WriteFile("a.h", []byte(header+"\n#include \"a.h\""), 0o600); err != nil {
			t.Fatal(err)
		}
		return newSource("cell", 1, text, options).hash
	}
	const text = "#include \"a.h\"\n"
	base := hash("1", text)
	if hash("2", text) == base || hash("1", text, "-DX") == base || hash("1", text+"x") == base {
		t.Error("a change left the hash alone")
	}
	if hash("\ufeff1", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")) != base {
		t.Error("a byte order mark or CRLF changed the hash")
	}
}

func FuzzSource(f *testing.F) {
	f.Add("__global__ void k() {}", "-I", "cell:1: error: x\ncell:99999999999999999999: error: y")
	f.Fuzz(func(t *testing.T, text, option, log string) {
		if strings.Contains(text, "include") {
			t.Skip("it would read this machine's files")
		}
		_ = Try(func() {
			if got := newSource("cell", 1, text, []string{option}).quoted(log); len(got) < len(strings.TrimSpace(log)) && !strings.Contains(log, "__gpunb") {
				t.Errorf("the log shrank to %q", got)
			}
		})
	})
}

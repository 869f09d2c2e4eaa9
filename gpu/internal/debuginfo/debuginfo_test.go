package debuginfo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var sources = map[string]string{
	"where.c": "#include <stdio.h>\nvoid where(void) { printf(\"%lu\", (unsigned long)__builtin_return_address(0)); }\n",
	"main.c": `void where(void);
void unused(void) { where(); }
static inline __attribute__((always_inline)) void inner(void) { where(); }
static inline __attribute__((always_inline)) void outer(void) { inner(); }
#line 7 "In[3]"
int main(void) { outer(); return 0; }
`,
}

func TestLines(t *testing.T) {
	dir := t.TempDir()
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const chain = "main.c:3 inner, main.c:4 outer, In[3]:7 main"
	for flags, want := range map[string]string{
		"-g1 -O2 -ffunction-sections -Wl,--gc-sections": chain,
		"-gdwarf-4 -O0": chain,
		"-g0":           "",
	} {
		build := exec.Command("cc", append(strings.Fields(flags), "-no-pie", "where.c", "main.c")...)
		build.Dir = dir
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		program := filepath.Join(dir, "a.out")
		out, _ := exec.Command(program).Output()
		pc, err := strconv.ParseUint(string(out), 10, 64)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, l := range Open(program).Lines(pc - 1) {
			got = append(got, fmt.Sprintf("%s:%d %s", strings.TrimPrefix(l.File, l.Folder+"/"), l.Line, l.Function))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", flags, got, want)
		}
	}
	if Open(filepath.Join(dir, "absent")).Lines(4096) != nil || Parse([]byte("\x7fELF cut")).Lines(4096) != nil {
		t.Error("a file that is missing or damaged has lines")
	}
}

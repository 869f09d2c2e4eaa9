package nvcc

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
	return path
}

// standIn makes a shell script the nvcc that is found first.
func standIn(t *testing.T, script string) {
	home := t.TempDir()
	write(t, filepath.Join(home, "bin/nvcc"), "#!/bin/sh\n[ \"$1\" != --version ] || exec echo release 12.0, V12.0.1\n"+script)
	t.Setenv("CUDA_HOME", home)
}

func TestMessagesNameTheirLines(t *testing.T) {
	for said, want := range map[string]string{
		"In[3](4): error: identifier \"x\" is undefined\n\n1 error detected in the compilation of \"a.cu\".":                     `In[3]:4: error: identifier "x" is undefined`,
		"In[3]:2:10: fatal error: no.h: No such file or directory\ncompilation terminated.":                                      "In[3]:2:10: error: no.h: No such file or directory",
		"/usr/bin/ld: /tmp/x.o: in function main:\n/a/In[3]:5:(.text+0x9): undefined reference to f()\ncollect2: error: ld fail": "In[3]:5: error: undefined reference to f()",
		"nvcc fatal   : Unknown option -zz": "error: Unknown option -zz",
	} {
		standIn(t, "cat <<'END'\n"+said+"\nEND\nexit 1")
		_, err := Build([]string{"a.cu"}, nil, 9, 0, "a", nil)
		if e := (*driver.CompileError)(nil); !errors.As(err, &e) || e.Log != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	standIn(t, "")
	if _, err := Build([]string{"$(true).cu"}, nil, 9, 0, "a", nil); err == nil || !strings.Contains(err.Error(), "'$'") {
		t.Errorf("got %v", err)
	}
}

func TestCancelEndsWhatNVCCStarted(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "pid")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	standIn(t, "sleep 600 &\necho $! >"+strconv.Quote(fifo)+"\nwait")
	cancel := make(chan struct{})
	go func() {
		_, _ = os.ReadFile(fifo) // only waits for the child
		close(cancel)
	}()
	// Build returns only once the child has let go of its output.
	if _, err := Build([]string{"a.cu"}, nil, 9, 0, "a", cancel); !errors.Is(err, driver.ErrCancelled) {
		t.Errorf("got %v", err)
	}
}

func TestBuildsWithTheRealNVCC(t *testing.T) {
	if _, _, err := Find(); err != nil {
		t.Skip(err)
	}
	dir := filepath.Join(t.TempDir(), "a folder")
	files := []string{
		write(t, filepath.Join(dir, "main.cu"), `#line 2 "In[3]"
#include <nvToolsExt.h>
#include <nvtx3/nvToolsExt.h>
__device__ int twice(int);
extern "C" int status(void);
__global__ void k(int *x) { *x = twice(N); }
int main() { int unused; nvtxRangePushA("all"); nvtxRangePop(); return status(); }`),
		write(t, filepath.Join(dir, "twice.cu"), "__device__ int twice(int x) { return 2 * x; }"),
		write(t, filepath.Join(dir, "status.c"), "int status(void) { return 0; }"),
	}
	log, err := Build(files, []string{"-DN=1", "-lnvToolsExt"}, 8, 0, filepath.Join(dir, "program"), nil)
	if err != nil || !strings.HasPrefix(log, "In[3]:7: warning: ") {
		t.Errorf("got %v, and the log\n%s", err, log)
	}
	_, err = Build(files[:1], []string{"-DN=1", "-D", "twice(x)=f1()"}, 8, 0, filepath.Join(dir, "program"), nil)
	if err == nil || !strings.HasPrefix(err.Error(), "In[3]:") {
		t.Errorf("got %v", err)
	}
}

package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernel/internal/goversion"
)

// toolchain is a go command that compiles as the one that built the binary did.
type toolchain struct {
	command  string
	env      []string
	modCache string
	execute  func(*exec.Cmd) error
}

func findToolchain(b binary, execute func(*exec.Cmd) error) (*toolchain, error) {
	release := goversion.Toolchain()
	if !b.cgo {
		return nil, errors.New("this gpunb was built without cgo, so it cannot load compiled code; rebuild it with CGO_ENABLED=1")
	}
	command, err := exec.LookPath("go")
	if err != nil {
		return nil, fmt.Errorf("there is no Go toolchain on the PATH; install %s, which built this gpunb", release)
	}
	t := &toolchain{command: command, execute: execute, env: append([]string{"GOWORK=off", "GO111MODULE=on", "GOFLAGS=-buildvcs=false"}, b.env...)}
	var env struct{ GOVERSION, GOTOOLCHAIN, GOMODCACHE, CC string }
	out, err := t.run(os.TempDir(), nil, "env", "-json", "GOVERSION", "GOTOOLCHAIN", "GOMODCACHE", "CC")
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not work: %w", command, err)
	}
	if found, _, _ := strings.Cut(env.GOVERSION+" ", " "); found != release && !strings.HasPrefix(found, release+"-") {
		t.env = append(t.env, "GOTOOLCHAIN="+release)
		// GOTOOLCHAIN=local forbids a download, but make may have fetched the toolchain already.
		if env.GOTOOLCHAIN == "local" {
			if _, err := t.run(os.TempDir(), []string{"GOPROXY=off"}, "version"); err != nil {
				return nil, fmt.Errorf("%s is %s but %s built this gpunb; rebuild gpunb with `make install`, or set GOTOOLCHAIN=auto so that go fetches %[3]s",
					command, env.GOVERSION, release)
			}
		}
	}
	if cc := strings.Fields(env.CC); len(cc) > 0 {
		if _, err := exec.LookPath(cc[0]); err != nil {
			return nil, fmt.Errorf("the C compiler %s, which links compiled code, is not on the PATH; install it, or set CC", cc[0])
		}
	}
	t.modCache = env.GOMODCACHE
	return t, nil
}

// run runs the go command and returns its output.
func (t *toolchain) run(dir string, env []string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(t.command, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = slices.Concat(cmd.Environ(), t.env, env)
	err := t.execute(cmd)
	if err != nil && !errors.Is(err, interrupt.Err) && stderr.Len() > 0 {
		err = &commandError{stderr.String()}
	}
	return stdout.Bytes(), err
}

// patience is how long a command runs before the user is told why.
const patience = 5 * time.Second

// forCell runs a command that a cell waits for. An interrupt of the cell ends it.
func forCell(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	slow := time.After(patience)
	for {
		select {
		case <-slow:
			notice.Printf("Go is still compiling. The first use of a package takes longest.")
		case <-interrupt.Done():
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the group may have ended by itself
			<-done
			return interrupt.Err
		case err := <-done:
			return err
		}
	}
}

// commandError is what a failed go command printed.
type commandError struct{ output string }

// Error leaves out the lines that report progress, and repeats.
func (e *commandError) Error() string {
	var b strings.Builder
	for _, line := range slices.Compact(slices.Collect(strings.Lines(e.output))) {
		if !slices.ContainsFunc([]string{"# ", "go: downloading ", "go: finding "}, func(p string) bool { return strings.HasPrefix(line, p) }) {
			b.WriteString(line)
		}
	}
	return strings.TrimSpace(b.String())
}

type download struct{ Dir, Sum, GoModSum, Error string }

// download finds a module in the module cache, or fetches it again. The sum in the
// binary takes the place of the checksum database, which a private module is not in.
func (t *toolchain) download(m debug.Module) (d download, err error) {
	out, err := t.run(os.TempDir(), []string{"GOSUMDB=off"}, "mod", "download", "-json", m.Path+"@"+m.Version)
	if json.Unmarshal(out, &d) == nil && d.Error != "" {
		err = errors.New(d.Error)
	}
	if err == nil && d.Sum != m.Sum {
		err = fmt.Errorf("its sum is %s, not %s", d.Sum, m.Sum)
	}
	if err != nil {
		return download{}, fmt.Errorf("the source of %s@%s cannot be had: %w", m.Path, m.Version, err)
	}
	return d, nil
}

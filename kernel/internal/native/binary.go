package native

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/kernel/internal/library"
)

// SourceVariable names the environment variable that says where gpunb's source is.
const SourceVariable = "GPUNB_SOURCE"

// binary says how the running program was built.
type binary struct {
	flags, env []string
	cgo        bool
	self       debug.Module    // gpunb; it has a Sum if it was downloaded
	deps       []*debug.Module // the other modules
}

// thisBinary describes the running program.
func thisBinary() (binary, error) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return binary{}, errors.New("this gpunb does not record how it was built; build it with go build")
	}
	return describeBinary(info), nil
}

func describeBinary(info *debug.BuildInfo) binary {
	b := binary{flags: []string{"-trimpath=false"}, env: []string{"GOEXPERIMENT="}, self: info.Main}
	for _, dep := range info.Deps {
		if dep.Path == library.Module {
			b.self = *dep
		} else {
			b.deps = append(b.deps, dep)
		}
	}
	for _, s := range info.Settings {
		switch s.Key {
		case "-trimpath", "-race", "-asan", "-msan", "-tags", "-gcflags", "-asmflags", "-pgo":
			b.flags = append(b.flags, s.Key+"="+s.Value)
		case "CGO_ENABLED":
			b.cgo = s.Value == "1"
		}
		if strings.HasPrefix(s.Key, "GO") || strings.HasPrefix(s.Key, "CGO_") {
			b.env = append(b.env, s.Key+"="+s.Value)
		}
	}
	return b
}

// errNoSource is the error of findSource.
var errNoSource = errors.New("gpunb's source is not where the binary was built, nor in src/ beside it; " +
	"set " + SourceVariable + " to the folder of the very source that the binary was built from")

// findSource returns the root of gpunb's module, for a binary that was built in a checkout.
func findSource() (string, error) {
	if dir := os.Getenv(SourceVariable); dir != "" {
		if !isSource(dir) {
			return "", fmt.Errorf("%s=%s is not the root of the module %s", SourceVariable, dir, library.Module)
		}
		return filepath.Abs(dir)
	}
	// The path of a compiled file is absolute unless the build trimmed it.
	pc := reflect.ValueOf(interrupt.Begin).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	candidates := []string{filepath.Join(file, "../../../..")}
	if exe, err := os.Executable(); err == nil {
		for _, relative := range []string{"src", "../src", "../share/gpunb/src", ".", ".."} {
			candidates = append(candidates, filepath.Join(filepath.Dir(exe), relative))
		}
	}
	for _, dir := range candidates {
		if filepath.IsAbs(dir) && isSource(dir) {
			return dir, nil
		}
	}
	return "", errNoSource
}

func isSource(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	return err == nil && modfile.ModulePath(text) == library.Module
}

// Source returns the root of the module that the running binary was built from. For
// one from go install, that is in the module cache.
func Source() (string, error) {
	b, err := thisBinary()
	if err != nil {
		return findSource()
	}
	dir, err := findSource()
	if err == nil || b.self.Sum == "" {
		return dir, err
	}
	t, err := findToolchain(b, forCell)
	if err != nil {
		return "", err
	}
	downloaded, err := t.download(b.self)
	return downloaded.Dir, err
}

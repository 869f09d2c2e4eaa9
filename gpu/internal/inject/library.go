package inject

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
)

//go:embed library
var embedded embed.FS

var flags = strings.Fields("-x c -std=gnu11 -O2 -g0 -shared -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -pthread")

// compiler returns a command that compiles C, as C++ compilers do too.
func compiler() ([]string, error) {
	for _, choice := range []string{os.Getenv("CC"), "cc", "gcc", "clang", os.Getenv("CXX"), "g++", "clang++"} {
		if command := strings.Fields(choice); len(command) > 0 {
			if path, err := exec.LookPath(command[0]); err == nil {
				return append([]string{path}, command[1:]...), nil
			}
		}
	}
	return nil, errors.New("that needs a C compiler, and none of cc, gcc and clang is on PATH: install gcc (apt install gcc, dnf install gcc, or conda install -c conda-forge gcc), or set CC to it")
}

// build returns the path of the library.
func build() (string, error) {
	cc, err := compiler()
	if err != nil {
		return "", err
	}
	folder, err := cache.Open("inject")
	if err != nil {
		return "", err
	}
	sources := map[string]string{"api.h": cuda.Declarations}
	entries, _ := embedded.ReadDir("library")
	for _, e := range entries {
		text, _ := embedded.ReadFile("library/" + e.Name())
		sources[e.Name()] = string(text)
	}
	dir, err := folder.Unpack(sources)
	if err != nil {
		return "", err
	}
	run := func(args ...string) ([]byte, error) {
		return exec.Command(cc[0], slices.Concat(cc[1:], args)...).CombinedOutput()
	}
	version, _ := run("--version") // machines that share a home folder may differ
	return folder.File(cache.Digest(slices.Concat(cc, flags, []string{dir, string(version), runtime.GOARCH})...)+".so", func(path string) error {
		if log, err := run(append(slices.Clone(flags), filepath.Join(dir, "main.c"), "-o", path, "-ldl")...); err != nil {
			return fmt.Errorf("%s could not build the library that records it (set CC to another compiler): %w\n%s", cc[0], err, log)
		}
		return nil
	})
}

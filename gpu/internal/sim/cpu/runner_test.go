package cpu

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/header"
)

// includesBelow follows the includes of the last file in path, and adds what it reaches to seen.
// It returns a path that leads back into itself, or nil.
func includesBelow(files map[string]string, seen map[string]bool, path ...string) (cycle []string) {
	file := path[len(path)-1]
	if slices.Contains(path[:len(path)-1], file) {
		return path
	} else if seen[file] {
		return nil
	}
	seen[file] = true
	for _, include := range header.Includes(files[file]) {
		if include.Quoted && cycle == nil {
			cycle = includesBelow(files, seen, append(slices.Clip(path), "runner/"+include.Name)...)
		}
	}
	return cycle
}

func TestRunnerHeadersFormNoCycle(t *testing.T) {
	circular := map[string]string{"runner/a.h": `#include "b.h"`, "runner/b.h": `#include "a.h"`}
	if includesBelow(circular, map[string]bool{}, "runner/a.h") == nil {
		t.Fatal("the search misses a cycle")
	}
	seen := map[string]bool{}
	if cycle := includesBelow(sources(), seen, "runner/main.cc"); cycle != nil {
		t.Fatalf("a cycle: %s", strings.Join(cycle, " includes "))
	}
	for file := range sources() {
		if strings.HasPrefix(file, "runner/") && !seen[file] {
			t.Errorf("nothing includes %s, so its hooks are not in the runner", file)
		}
	}
}

// Linking too finds a header that declares what only a later one defines, which is a cycle in disguise.
// With "used", the inline functions that nothing calls yet are linked as well.
func TestEachRunnerHeaderBuildsAlone(t *testing.T) {
	tools, err := findToolchain()
	if err != nil {
		t.Fatal(err)
	}
	headers, _ := fs.Glob(embedded, "runner/*.h")
	for _, name := range headers {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			_, log, err := tools.run(nil, `#include "`+name+`"`, "-std=gnu++17", "-fno-exceptions", "-Werror", "-Dalways_inline=used", "-I"+tools.sources,
				"-shared", "-fPIC", "-pthread", "-Wl,-z,defs", "-o", filepath.Join(t.TempDir(), "alone.so"), "-xc++", "-", "-ldl")
			if err != nil {
				t.Errorf("%v\n%s", err, log)
			}
		})
	}
}

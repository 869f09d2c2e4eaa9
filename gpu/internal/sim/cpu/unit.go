package cpu

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// A unit is one file of a whole program.
type unit struct {
	*wholeBuild
	whole.File
	number int
}

// unitName is the file name under which a unit's local symbols are listed.
const unitName = "gpunb unit "

func (u *unit) onDisk() bool { return u.Line == 0 }

// text returns what is preprocessed for a build, which is for the host if it has no architecture.
func (u *unit) text(b *build, directives string) (string, instrument.Side) {
	own := b.source.Numbered()
	if u.onDisk() {
		own = `#include "` + u.Name + "\"\n"
	}
	if u.joined != nil && b.arch != 0 {
		for _, other := range u.joined[1:] {
			own += `#include "` + other.Name + "\"\n"
		}
	}
	switch start := "#include <gpunb/prelude.h>\n#include <cuda_runtime.h>\n"; {
	case u.Language != whole.CUDA:
		return directives + own, instrument.Host
	case b.arch == 0:
		return start + "#include <gpunb/launch.h>\n" + directives + own, instrument.Host
	default:
		probe := strings.NewReplacer("__global__", "", "__device__", "").Replace(b.probe.Source()) // it is no kernel of the program's
		return start + probe + "#include <gpunb/launch.h>\n" + directives + own + "#include <gpunb/epilogue.h>\n", instrument.Device
	}
}

func (u *unit) preprocessorFlags() []string {
	flags := []string{"-D__GPUNB_PROGRAM", "-isystem", filepath.Join(u.headers, "include")}
	if u.OpenMP {
		flags = append(flags, "-fopenmp")
	}
	return flags
}

// deviceFlags lets the device's side hold host code. Without a unit there are none.
func (u *unit) deviceFlags() []string {
	if u == nil {
		return nil
	}
	flags := []string{"-fexceptions", "-frtti", "-Wno-return-type", "-Wno-unused-result"}
	if !u.tools.clang {
		// That spares compiling it, but a variable that only it changes must not become a constant.
		flags = append(flags, "-fwhole-program", "-fno-ipa-reference-addressable")
	} else if u.OpenMP { // clang's omp.h makes sense only with its pragmas
		flags = append(flags, "-fopenmp")
	}
	return flags
}

// An object is the host's side of a unit.
type object struct {
	Key, Log string
	Code     []byte
	Dropped  map[Line]string // as droppedCalls gives it
}

// Line is a line of a source.
type Line struct {
	File   string
	Number int
}

var droppedResult = regexp.MustCompile(`(?m)^(.+?):(\d+):(?:\d+:)? warning: ignoring return value (?:.*? (cuda\w+)\()?.*warn_unused_result.*\n`)

// droppedCalls returns the lines that ignore the result of a call of CUDA, each with its words but for the names
// of those calls. Only g++ says which they are; under clang a line keeps no words.
func droppedCalls(log, text string) map[Line]string {
	dropped, words := map[Line]string{}, sync.OnceValue(func() map[string]string { return instrument.Lines(text) })
	for _, m := range droppedResult.FindAllStringSubmatch(log, -1) {
		n, _ := strconv.Atoi(m[2])
		rest, seen := dropped[Line{m[1], n}]
		if !seen && m[3] != "" {
			rest = words()[m[1]+":"+m[2]]
		}
		dropped[Line{m[1], n}] = strings.ReplaceAll(rest, " "+m[3]+" ", "")
	}
	return dropped
}

func (u *unit) compileForHost(b build) (*object, error) {
	options, err := parseOptions(b.source.Options)
	if err != nil {
		return nil, err
	}
	b.arch = 0
	rewritten, log, err := b.rewrite(options, false)
	if err != nil {
		return nil, err
	}
	flags := []string{"-xc++-cpp-output", options.standard, "-Wno-narrowing", "-Wno-register"}
	if u.Language == whole.C {
		flags = []string{"-xcpp-output"}
	}
	// Every call keeps its frame, which is how the runtime finds its line.
	flags = slices.Concat(flags, u.HostFlags, []string{
		"-c", "-pipe", "-g1", "-gdwarf-4", "-gz=none", "-fno-pie", "-fno-optimize-sibling-calls", "-ffunction-sections", "-fdata-sections", "-pthread",
		"-Wno-attributes", "-Wno-psabi", "-Wunused-result", "-Wformat", "-fno-show-column", "-fdiagnostics-color=never",
		map[bool]string{false: "-fno-diagnostics-show-caret", true: "-fno-caret-diagnostics"}[u.tools.clang],
	})
	text := fmt.Sprintf("# 1 \"%s%d\"\n%s", unitName, u.number, rewritten.Text)
	key := cache.Digest(append(flags, u.tools.version, text)...)
	o, err := cache.Value(u.tools.cache, key, func(dir string) (*object, error) {
		path := filepath.Join(dir, "host.o")
		_, log, err := b.tool(text, false, append(flags, "-o", path, "-")...)
		if err != nil {
			return nil, err
		}
		o := &object{Key: key, Log: droppedResult.ReplaceAllString(log, ""), Dropped: droppedCalls(log, text)}
		o.Code, err = os.ReadFile(path)
		return o, err
	})
	if failed, ok := err.(*failedBuild); ok { //nolint:errorlint // it is never wrapped
		failed.log = droppedResult.ReplaceAllString(failed.log, "")
	} else if err == nil {
		o.Log = log + o.Log
	}
	return o, err
}

// Package header says what an #include means in device code, so that the simulator
// and a card accept the same sources. A header is one of these:
//
//   - a stand-in, such as <math.h>, which declares what a kernel can use of the real one;
//   - for the host only, such as <iostream> or <cublas_v2.h>, and so empty;
//   - another library's, such as <mma.h> or <map>, which is left out where it doesn't compile;
//   - the user's own.
package header

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

//go:embed include
var embedded embed.FS

// aliases lists, for the text of a stand-in, the names that it goes by.
var aliases = map[string]string{
	"#include <stdlib.h>\n": "stdio.h cstdio cstdlib string.h cstring",
	"#include <math.h>\n":   "cmath",
	"#include <assert.h>\n": "cassert",
	"":                      "cuda.h cuda_runtime.h device_launch_parameters.h " + hostOnly,
}

const hostOnly = `iostream iomanip fstream sstream string vector chrono random numeric memory time.h ctime unistd.h sys/time.h
	bitset complex condition_variable filesystem functional future ios istream iterator mutex ostream queue regex stdexcept
	thread valarray pthread.h malloc.h
	cublas.h cublas_v2.h cublasLt.h cufft.h curand.h cusparse.h cusolverDn.h cudnn.h nccl.h cuda_profiler_api.h`

// StandIns returns the text of each header that is the same on both back ends, by
// name, with those of one back end: the files below the include folder of own.
func StandIns(own fs.FS) map[string]string {
	files := map[string]string{}
	for text, names := range aliases {
		for name := range strings.FieldsSeq(names) {
			files[name] = text
		}
	}
	for _, tree := range []fs.FS{embedded, own} {
		// Reading embedded files cannot fail.
		_ = fs.WalkDir(tree, "include", func(path string, _ fs.DirEntry, _ error) error {
			if text, err := fs.ReadFile(tree, path); err == nil {
				files[strings.TrimPrefix(path, "include/")] = string(text)
			}
			return nil
		})
	}
	return files
}

// IsHostOnly reports whether a header is empty unless the user has a file of that name.
func IsHostOnly(name string) bool { return slices.Contains(strings.Fields(hostOnly), name) }

// CommonNames includes the C library's commonest names, which code written for nvcc uses without
// including anything. It is added only when one is missed, since other code defines them itself.
const CommonNames = "#define __GPUNB_USUAL\n#include <cstdint>\n#include <cfloat>\n#include <climits>\n#include <cmath>\n#include <cstdlib>\n"

// MissesCommonName matches an error that CommonNames may cure.
var MissesCommonName = regexp.MustCompile(`error: (.*['"](std|u?int(\d+|ptr)_t|uint|ushort|ulong|[A-Z0-9]+_(MAX|MIN|EPSILON)|CHAR_BIT|INFINITY|NAN|M_[A-Z0-9_]+)['"]|name followed by "::")`)

// An Include is an #include line.
type Include struct {
	Name   string
	Quoted bool
}

// Includes returns the #include lines of a text, once each, under whatever condition they stand.
func Includes(text string) (all []Include) {
	seen := map[Include]bool{}
	for t := range cxx.Tokens(text) {
		if len(t.Args) < 2 || t.Args[1].Kind != cxx.Header {
			continue
		}
		if i := (Include{strings.Trim(t.Arg(1), `<">`), t.Arg(1)[0] == '"'}); !seen[i] {
			all, seen[i] = append(all, i), true
		}
	}
	return all
}

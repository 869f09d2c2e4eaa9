package cuda

import (
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
)

//go:embed include
var embedded embed.FS

// fromLibcudacxx lists the C++ headers whose names come from NVIDIA's libcu++. That takes
// long to compile, so they are empty until a source has missed one of its names.
const fromLibcudacxx = "array limits tuple type_traits utility"

// standIns returns the headers that NVRTC lacks, having no C or C++ library.
var standIns = sync.OnceValue(func() map[string]string {
	files := header.StandIns(embedded)
	files["assert.h"], files["initializer_list"] = "", "" // NVRTC has both built in
	for _, name := range []string{"stdint", "limits", "float", "stddef"} {
		files["c"+name] = "#include <" + name + ".h>\n"
	}
	for name := range strings.FieldsSeq(fromLibcudacxx) {
		files[name] = fmt.Sprintf("#ifdef __GPUNB_LIBCUDACXX\n#include <cuda/std/%s>\nnamespace std { using namespace ::cuda::std; }\n#endif\n", name)
	}
	return files
})

// standInOptions returns the options that put the stand-ins, and empty files for omitted headers,
// before all others. They lie on disk: in NVRTC's memory, they would also answer the includes
// among the files of an older libcu++, which have the same names.
func standInOptions(omitted []string) ([]string, error) {
	folder, err := cache.Open("nvrtc")
	if err != nil {
		return nil, err
	}
	dir, err1 := folder.Unpack(standIns())
	options, err2 := header.Omitting(folder, omitted)
	return append(options, "-I"+dir), errors.Join(err1, err2)
}

// A cure is text to put before a source, if its errors followed by its text show a sign.
// None can be there always: each would clash with, or slow down, the sources that don't need it.
type cure struct {
	sign *regexp.Regexp
	text string
}

const (
	wideIntegers = "#define __GPUNB_INT64 long long\n"
	libcudacxx   = "#define __GPUNB_LIBCUDACXX\n" // no cure for the toolkit's own headers
)

// cures are in the order in which their texts must come.
var cures = []cure{
	{regexp.MustCompile(`redeclaration of type name "u?int(64|ptr|max)_t"`), wideIntegers},
	{header.MissesCommonName, header.CommonNames},
	{regexp.MustCompile(`namespace "std" has no member|(?s:(is undefined|is not a template).*using\s+namespace\s+std\b)`), libcudacxx},
}

var widensIntegers = regexp.MustCompile(`^(cooperative_groups|cub/|thrust/|cuda/)`)

// firstCures has a place for each cure, and fills the one that would otherwise take a slow compilation to find.
func firstCures(src driver.Source) []string {
	applied := make([]string, len(cures))
	if slices.ContainsFunc(src.Libraries, func(name string) bool { return widensIntegers.MatchString(name) && !slices.Contains(src.Omitted, name) }) {
		applied[0] = wideIntegers
	}
	return applied
}

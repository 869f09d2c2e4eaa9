package header

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// standard names the headers of C, C++ and POSIX that a stand-in doesn't replace on both back ends.
var standard = strings.Fields(`any array atomic barrier bit cctype cerrno cfenv charconv cinttypes clocale codecvt compare concepts csetjmp csignal
	cstdarg cstdbool cwchar cwctype deque exception execution format forward_list iosfwd latch list locale map
	memory_resource new numbers optional ranges ratio scoped_allocator semaphore set shared_mutex source_location span stack
	streambuf string_view system_error tuple typeindex typeinfo unordered_map unordered_set variant version complex.h
	ctype.h dirent.h dlfcn.h err.h errno.h fcntl.h fenv.h getopt.h immintrin.h inttypes.h libgen.h locale.h memory.h omp.h
	sched.h semaphore.h setjmp.h signal.h stdarg.h stdbool.h strings.h wchar.h x86intrin.h sys/mman.h sys/resource.h
	sys/stat.h sys/timeb.h sys/times.h sys/types.h sys/wait.h`)

// cuda matches the headers of NVIDIA's toolkit, of its libraries and of its samples.
var cuda = regexp.MustCompile(`^(` + strings.Join([]string{
	`(cub|thrust|nvtx3|cooperative_groups|crt)(/\w+)+\.(h|hpp|cuh)`, `cuda(/\w+)+`, `nvfunctional`, `nv/target`,
	`(mma|cooperative_groups|cuComplex|math_constants|math_functions|host_defines|channel_descriptor|cudaTypedefs|cudaProfiler|nvToolsExt\w*|nvml|nvrtc|npp\w*|nvjpeg|cupti)\.h`,
	`cuda_(runtime_api|device_runtime_api|fp\d+|bf16|pipeline\w*|awbarrier\w*|gl_interop|occupancy|stdint|(texture|surface)_types)\.h`,
	`(device|vector|texture|surface|builtin|driver|library)_(types|(\w+_)?functions)\.h`, `sm_\d+_\w+\.h`,
	`(curand_(kernel|mtgp32\w*)|cublas(Xt|_api)|cufft(Xt|w)|cusparse_v2|cusolverSp)\.h`,
	`helper_(cuda|functions|math|string|timer|image)\.h`,
}, "|") + `)$`)

// IsLibrary reports whether a header is a well-known one that a back end may be unable to compile.
func IsLibrary(name string) bool { return slices.Contains(standard, name) || cuda.MatchString(name) }

var missing = regexp.MustCompile(`(?:cannot|could not) open source file "([^"]+)"|(\S+): No such file or directory|'([^']+)' file not found`)

// Missing returns the file that a compiler's message says isn't there, or "".
func Missing(message string) string {
	if m := missing.FindStringSubmatch(message); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// FirstError returns the first line of a log that reports an error.
func FirstError(log string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error: ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// LeavingOut compiles a source without those of its libraries that compile refuses by
// themselves. If the source then fails, perhaps for want of one, its log says why each went.
func LeavingOut[P any](src driver.Source, compile func(driver.Source) (P, error)) (P, error) {
	untried, notes := slices.Clone(src.Libraries), ""
	for {
		p, err := compile(src)
		bad, ok := errors.AsType[*driver.CompileError](err)
		if !ok {
			return p, err
		}
		var suspects []string
		if i := slices.Index(untried, Missing(bad.Log)); i >= 0 { // which spares compiling the others
			suspects = []string{untried[i]}
			untried = slices.Delete(untried, i, i+1)
		} else if bad.InHeader {
			suspects, untried = untried, nil
		}
		omitted := len(src.Omitted)
		for _, name := range suspects {
			_, err := compile(driver.Source{Name: src.Name, Line: 1, Text: "#include <" + name + ">", Options: src.Options, Headers: src.Headers})
			if alone, ok := errors.AsType[*driver.CompileError](err); ok {
				_, why, _ := strings.Cut(FirstError(alone.Log), "error: ")
				src.Omitted, notes = append(src.Omitted, name), notes+fmt.Sprintf("\nnote: <%s> was left out: %s", name, why)
			} else if err != nil {
				return p, err
			}
		}
		if len(src.Omitted) == omitted {
			return p, &driver.CompileError{Log: strings.TrimSpace(bad.Log) + notes}
		}
	}
}

// Omitting returns the options that put empty files in the place of some headers. They must precede other folders.
func Omitting(folder cache.Folder, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	files := map[string]string{}
	for _, name := range names {
		files[name] = ""
	}
	dir, err := folder.Unpack(files)
	return []string{"-I" + dir}, err
}

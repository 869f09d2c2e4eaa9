package cpu

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

//go:embed include runner
var embedded embed.FS

// aliases lists, for the text of a header, the names that it goes by. Headers that
// declare no functions, such as <cstdint>, <cfloat> and <type_traits>, are the host's own.
var aliases = map[string]string{
	"": "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h device_atomic_functions.h " +
		"vector_types.h vector_functions.h builtin_types.h driver_types.h host_defines.h cuda_profiler_api.h " +
		"sm_20_atomic_functions.h sm_30_intrinsics.h " +
		"iostream iomanip fstream sstream string vector chrono random numeric memory time.h ctime unistd.h sys/time.h",
	"#include <stdlib.h>\n": "stdio.h cstdio cstdlib string.h cstring",
	"#include <math.h>\n":   "cmath math_functions.h",
	"#include <assert.h>\n": "cassert",
}

// Code written for nvcc uses the C library's commonest names without including
// anything. They are supplied only when missed, since other code defines them itself.
const standardHeaders = "#include <cstdint>\n#include <cfloat>\n#include <climits>\n#include <cmath>\n#include <cstdlib>\n"

var standardName = regexp.MustCompile(`error: .*'(std|u?int(\d+|ptr)_t|uint|ushort|ulong|[A-Z0-9]+_(MAX|MIN|EPSILON)|CHAR_BIT|INFINITY|NAN|M_[A-Z0-9_]+)'`)

// cudaStd lists the headers that <cuda/std/...> forwards to.
const cudaStd = "cassert cfloat climits cmath cstddef cstdint cstdlib limits type_traits utility"

// sources returns every file that the compiler needs from us, by path.
var sources = sync.OnceValue(func() map[string]string {
	files := map[string]string{}
	// Reading embedded files cannot fail.
	_ = fs.WalkDir(embedded, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := embedded.ReadFile(path); err == nil {
			files[path] = string(text)
		}
		return nil
	})
	for text, names := range aliases {
		for _, name := range strings.Fields(names) {
			files["include/"+name] = text
		}
	}
	for _, name := range strings.Fields(cudaStd) {
		files["include/cuda/std/"+name] = "#include <" + name + ">\nnamespace std {}\nnamespace cuda::std { using namespace ::std; }\n"
	}
	return files
})

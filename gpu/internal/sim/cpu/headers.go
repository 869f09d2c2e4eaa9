package cpu

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/header"
)

//go:embed include runner
var embedded embed.FS

// builtIn lists the toolkit's headers whose contents are in the prelude. Headers that
// declare no functions, such as <cstdint>, <cfloat> and <type_traits>, are the host's own.
const builtIn = `cuda_runtime_api.h device_functions.h device_atomic_functions.h vector_types.h vector_functions.h
	builtin_types.h driver_types.h host_defines.h sm_20_atomic_functions.h sm_30_intrinsics.h`

// cudaStd lists the headers that <cuda/std/...> forwards to.
const cudaStd = "cassert cfloat climits cmath cstddef cstdint cstdlib limits type_traits utility array tuple"

// sources returns every file that the compiler needs from us, by path.
var sources = sync.OnceValue(func() map[string]string {
	files := map[string]string{"include/math_functions.h": "#include <math.h>\n"}
	runner, _ := fs.Glob(embedded, "runner/*") // reading embedded files cannot fail
	for _, path := range runner {
		text, _ := embedded.ReadFile(path)
		files[path] = string(text)
	}
	for name, text := range header.StandIns(embedded) {
		files["include/"+name] = text
	}
	for name := range strings.FieldsSeq(builtIn) {
		files["include/"+name] = ""
	}
	for name := range strings.FieldsSeq(cudaStd) {
		files["include/cuda/std/"+name] = "#include <" + name + ">\nnamespace std {}\nnamespace cuda::std { using namespace ::std; }\n"
	}
	return files
})

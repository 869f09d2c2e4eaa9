package cudart

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/internal/profile"
	"github.com/gpunb/gpunb/gpu/internal/sim"
)

var (
	declaredFunction = regexp.MustCompile(`(?m)^(?:__GPUNB_API |cudaError_t |const char \*)(cuda\w+)\((.*)\);`)
	declaredEnum     = regexp.MustCompile(`enum (\w+) \{([^}#]*)\}`)
	declaredMacro    = regexp.MustCompile(`(?m)^#define (cuda\w+) [\d(]|^__GPUNB_\w+\(\d+, (\w+),`)
	declaredStruct   = regexp.MustCompile(`(?:struct|union) (\w+) \{([^}]*)\}`)
	declaredType     = regexp.MustCompile(`(?m)^typedef .*?(cuda\w+)(?:;|\)\()`)
	declaredField    = regexp.MustCompile(`(\w+)(?:\[\d+\])?[,;]`)
)

// survey returns statements that print the value or the type of everything that our headers declare.
func survey() string {
	files := runtimeFiles()
	types := files["include/gpunb/types.h"] + files["include/gpunb/errors.h"] + files["include/gpunb/attributes.h"]
	var b strings.Builder
	value := func(name string) { fmt.Fprintf(&b, "printf(\"%s = %%ld\\n\", (long)%[1]s);\n", name) }
	typeOf := func(name string) { fmt.Fprintf(&b, "printf(\"%s is %%s\\n\", typeid(%[1]s).name());\n", name) }
	for _, m := range declaredFunction.FindAllStringSubmatch(files["include/gpunb/functions.h"], -1) {
		if !strings.HasPrefix(m[1], "cudaProfiler") { // whose header is in a package of its own
			typeOf(m[1])
		}
	}
	for _, m := range declaredEnum.FindAllStringSubmatch(types, -1) {
		for _, name := range regexp.MustCompile(`cuda\w+`).FindAllString(m[2], -1) {
			value(name)
			typeOf(name)
		}
	}
	for _, m := range declaredMacro.FindAllStringSubmatch(types, -1) {
		value(m[1] + m[2])
	}
	for _, m := range declaredType.FindAllStringSubmatch(types, -1) {
		typeOf(m[1])
	}
	for _, m := range declaredStruct.FindAllStringSubmatch(types, -1) {
		for _, field := range declaredField.FindAllStringSubmatch(m[2], -1) {
			typeOf("decltype(" + m[1] + "::" + field[1] + ")")
		}
	}
	return b.String()
}

func runSurvey(t *testing.T, start string, flags ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "survey")
	cmd := exec.Command("c++", append(flags, "-w", "-xc++", "-", "-o", path)...)
	cmd.Stdin = strings.NewReader("#include <stdio.h>\n#include <typeinfo>\n" + start + "\nint main() {\n" + survey() + "}")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.3000s", err, out)
	}
	out, err := exec.Command(path).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(out), "\n")
}

func TestDeclarationsMatchNVIDIAsHeaders(t *testing.T) {
	home := cmp.Or(os.Getenv("CUDA_HOME"), "/usr/local/cuda")
	found, _ := filepath.Glob(home + "/targets/*/include/cuda_runtime_api.h")
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("CUDA_HOME has no cuda_runtime_api.h")
	} else if len(found) == 0 {
		t.Skip("set CUDA_HOME to a toolkit of CUDA 12")
	}
	theirs := runSurvey(t, "#include <cuda_runtime_api.h>", "-I"+filepath.Dir(found[0]))
	ours := runSurvey(t, "struct dim3 { unsigned x, y, z; };\n#include <gpunb/types.h>\n#include <gpunb/functions.h>", "-Iclient/include")
	if len(ours) < 600 {
		t.Fatalf("only %d declarations were found", len(ours))
	}
	for i := range ours {
		if ours[i] != theirs[i] {
			t.Errorf("here %s, and for NVIDIA %s", ours[i], theirs[i])
		}
	}
}

// A forwarded function's words are cut to its handler's parameters, which must therefore have the sizes of the declared ones.
func TestHandlersTakeWhatIsDeclared(t *testing.T) {
	declared := map[string][]string{}
	for _, m := range declaredFunction.FindAllStringSubmatch(runtimeFiles()["include/gpunb/functions.h"], -1) {
		declared[m[1]] = strings.Split(m[2], ",")
	}
	wide := regexp.MustCompile(`\*|_t\b|long`)
	for _, f := range functions {
		params, ok := declared[f.name]
		if delete(declared, f.name); !ok && !strings.HasPrefix(f.name, "gpunb") {
			t.Errorf("%s is not declared", f.name)
		}
		handler := reflect.TypeOf(f.handler)
		for i := 1; i < handler.NumIn() && f.traits&wrapped == 0; i++ {
			if i > len(params) || wide.MatchString(params[i-1]) != (handler.In(i).Size() == 8) {
				t.Errorf("parameter %d of %s%q is taken as %v", i, f.name, params, handler.In(i))
			}
		}
	}
	if left := slices.Sorted(maps.Keys(declared)); !slices.Equal(left, []string{"cudaGetErrorName", "cudaGetErrorString"}) {
		t.Errorf("these have no handler: %v", left)
	}
}

func TestEveryAttributeIsDeclared(t *testing.T) {
	p, err := profile.Load("h100")
	if err != nil {
		t.Fatal(err)
	}
	d, err := sim.New(p)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close() //nolint:errcheck // it did nothing
	header := runtimeFiles()["include/gpunb/attributes.h"]
	for number := range attributes(d.Properties()) {
		if !strings.Contains(header, fmt.Sprintf("(%d, ", number)) {
			t.Errorf("attribute %d is not in the header", number)
		}
	}
	if last := header[strings.LastIndex(header, "("):]; !strings.HasPrefix(last, fmt.Sprintf("(%d, ", lastAttribute)) {
		t.Errorf("lastAttribute is %d, and the header ends with %s", lastAttribute, last)
	}
}

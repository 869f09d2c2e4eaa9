package host_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

// A program that was exported with one release is built with later ones, and so with their gpunb/go.h.
func TestExportedKernelsOfVersion1(t *testing.T) {
	var files []string
	for _, name := range []string{"cell2.json", "cell2-0.cu", "cell2-1.cu", "cell2-2.cu"} {
		data, err := os.ReadFile("testdata/kernels-v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, string(data))
	}
	m := host.CompileExported(files[0], files[1:]...)
	bytes, pairs := gpu.Alloc[uint8](2), gpu.Upload([][2]int32{{1, 0}, {2, 0}})
	gpu.Launch(m.Kernel("fill"), gpu.Grid(1, 2), bytes, 7)
	gpu.Launch(m.Kernel("twice"), gpu.Grid(1, 1), pairs)
	got := fmt.Sprintf("%v %d %d", gpu.Try(gpu.Sync), bytes.Download(), pairs.Download())
	if !strings.Contains(got, "at In[2]:4, block (0,0,0), thread (0,0,0): panic: runtime error: index out of range [2]") || !strings.HasSuffix(got, "[7 7] [[1 2] [2 4]]") {
		t.Errorf("got %s", got)
	}
	later := strings.Replace(files[0], `"Version": 1`, `"Version": 1000`, 1)
	if err := gpu.Try(func() { host.CompileExported(later, files[1:]...) }); err == nil || !strings.Contains(err.Error(), "version 1000") {
		t.Errorf("a later version gave %v", err)
	}
}

func TestFaultInTranslatedC(t *testing.T) {
	instance := host.GoKernel{Name: "f[int]", Symbol: "f", Unit: 1}
	m := host.CompileGo(&host.GoProgram{
		Name: "In[1]", Line: 1,
		Kernels: []host.GoKernel{{Name: "f", Instances: []host.GoKernel{instance}}},
		Units:   []string{"", "// unrelated\n#line 1 \"In[1]\"\n__global__ void f() { missing(); }\n"},
	}, false)
	got := fmt.Sprint(gpu.Try(func() { m.Kernel(instance.Name) }))
	if !strings.Contains(got, "missing") || strings.Contains(got, "unrelated") {
		t.Errorf("want the compiler's error, and no line of C quoted as Go's: %s", got)
	}
}

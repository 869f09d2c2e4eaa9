package whole

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

type list = []string

var commandLines = map[string]Simulated{
	"-arch=sm_75 -gencode arch=compute_70,code=sm_70 -m64 -o x -lcudart -lineinfo --ptxas-options=-v -v --keep -link": {},
	"-O3 -Xcompiler -Wall,-march=native -lm -Wextra --compiler-options '-fPIC' -Xcompiler=-std=c++14": {
		HostFlags: list{"-O3", "-march=native"}, LinkFlags: list{"-lm"},
	},
	"-DN=4 -D M --undefine-macro=K -I a,b -Xcompiler -Ic -std c++20": {DeviceOptions: list{"-DN=4", "-DM", "-UK", "-Ia", "-Ib", "-Ic", "--std=c++20"}},
	"-fopenmp -Llib":                 {OpenMP: true, LinksLibraries: true, HostFlags: list{"-fopenmp"}, LinkFlags: list{"-fopenmp", "-Llib"}},
	"--relocatable-device-code true": {Relocatable: true},
	"-rdc=false":                     {},
	"--default-stream per-thread":    {StreamPerThread: true},
	"-ptx -c":                        {Unsupported: "-ptx"},
	"-fplugin=x":                     {Unsupported: "-fplugin=x"},
	"-Xcompiler -Wall,-B/x":          {Unsupported: "-Xcompiler -Wall,-B/x"},
}

func TestOptions(t *testing.T) {
	for line, want := range commandLines {
		var s Source
		files, _, err := s.parse(strings.Fields("a.cu " + line + " b.c"))
		if err != nil || !reflect.DeepEqual(s.Simulated, want) || !slices.Equal(files, list{"a.cu", "b.c"}) || slices.Contains(s.Options, "-o") {
			t.Errorf("%s: got %+v, %q, %v", line, s, files, err)
		}
	}
	for line, want := range map[string]string{"a.cu -I": "needs a value", "a.cu 100": "go after --", "a.h": "headers need only -I"} {
		if _, _, err := new(Source).parse(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func FuzzOnlyHarmlessOptionsReachTheCompiler(f *testing.F) {
	for line := range commandLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		var s Source
		if _, _, err := s.parse(strings.Split(line, " ")); err != nil {
			return
		}
		for _, flag := range slices.Concat(s.HostFlags, s.LinkFlags) {
			if len(flag) < 2 || flag[0] != '-' || !strings.Contains("OmflL", flag[1:2]) || flag[1] == 'f' && strings.Contains(flag, "=") {
				t.Errorf("%q is passed on", flag)
			}
		}
	})
}

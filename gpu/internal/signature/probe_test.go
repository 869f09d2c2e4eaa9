package signature

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// spell writes a type as kind, size and parts, such as "*const f4" or "{0:i4 8:f8}16".
func spell(t Type) string {
	s := ""
	if t.Const {
		s = "const "
	}
	switch t.Kind {
	case Pointer:
		if t.Elem == nil {
			return s + "*"
		}
		return s + "*" + spell(*t.Elem)
	case Array:
		return fmt.Sprintf("%s[%d]%s", s, t.Size/t.Elem.Size, spell(*t.Elem))
	case Struct:
		var fields []string
		for _, f := range t.Fields {
			fields = append(fields, fmt.Sprintf("%d:%s", f.Offset, spell(f.Type)))
		}
		return fmt.Sprintf("%s{%s}%d", s, strings.Join(fields, " "), t.Size)
	}
	return fmt.Sprintf("%s%c%d", s, "?vbiucf"[t.Kind], t.Size)
}

const probed = `
struct P { float x; double y; char tag[3]; };
struct Node { Node *next; P p; };
struct Hidden;
union U { int i; float f; };
class C { int a; public: C(int); };
struct __attribute__((packed)) Packed { char c; int i; };
struct Bits { int a : 3, b : 5; };
enum class E : unsigned char { A };
__global__ void none() {}
extern "C" __global__ void scalars(bool, char, signed char, unsigned short, int, unsigned long, float, double, E) {}
__global__ void pointers(const float *__restrict__, volatile int *, void *, const void *, Hidden *, float **, float (*)[4]) {}
__global__ void structs(P, const Node *, U, C, Packed, Bits) {}
namespace ns { template <class T, int N> __global__ void sum(T *) {} }
__device__ const float table[2][3] = {};
__device__ P one;
`

func TestProbeUnderHostCompiler(t *testing.T) {
	if _, err := exec.LookPath("g++"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	const p = "{0:f4 8:f8 16:[3]c1}24"
	want := []string{
		"",
		"b1 c1 i1 u2 i4 u8 f4 f8 u1",
		"*const f4 *i4 *v0 *const v0 *?0 **f4 *[4]f4",
		p + " *const {0:* 8:" + p + "}32 ?4 ?4 ?5 ?4",
		"*f8",
		"const [2][3]f4",
		p,
	}
	probe := Probe{Kernels: []string{"none", "scalars", "pointers", "structs", "ns::sum<double, 4>"}, Symbols: []string{"table", "one"}}
	src := probed + probe.Source()
	for i, e := range probe.Expressions() {
		src += fmt.Sprintf("void (*keep%d)() = &%s;\n", i, e)
	}
	object := filepath.Join(t.TempDir(), "probe.o")
	cmd := exec.Command("g++", "-std=c++17", "-D__global__=", "-D__device__=", "-D__host__=", "-xc++", "-c", "-o", object, "-")
	cmd.Stdin = strings.NewReader(src)
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := exec.Command("nm", object).Output()
	if err != nil {
		t.Fatal(err)
	}
	var mangled []string
	for _, word := range strings.Fields(string(out)) {
		if IsProbe(word) {
			mangled = append(mangled, word)
		}
	}
	kernels, symbols, err := probe.Parse(mangled)
	if err != nil {
		t.Fatal(err)
	}
	for i, types := range append(kernels, symbols[:1], symbols[1:]) {
		var got []string
		for _, typ := range types {
			got = append(got, spell(typ))
		}
		if got := strings.Join(got, " "); got != want[i] {
			t.Errorf("%s:\n got %s\nwant %s", probe.Expressions()[i], got, want[i])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("_Z13__gpunb_probeILi0EN7__gpunb6__listIJNS0_6__typeIfLi6ELm4ELm4ELb0ENS1_IJEEEEEEEEvv")
	f.Add("_Z13__gpunb_probeILi7EiEvv")
	f.Fuzz(func(t *testing.T, mangled string) {
		kernels, _, err := Probe{Kernels: []string{"k"}}.Parse([]string{mangled})
		if err == nil && len(kernels) != 1 {
			t.Errorf("%d kernels", len(kernels))
		}
	})
}

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestRunAProgram(t *testing.T) {
	t.Chdir(t.TempDir())
	// As Windows saves it.
	writeFile(t, "My Sum.CU", "\ufeff"+strings.ReplaceAll(`#include <stdio.h>
int offset();
__global__ void add(int *x) { x[0] += BY; }
int main(int argc, char **argv) {
  static int host[1 << 22], *dev;
  if (scanf("%d", host) != 1) for (;;) {}
  cudaMalloc(&dev, sizeof host);
  cudaMemcpy(dev, host, sizeof host, cudaMemcpyHostToDevice);
  add<<<1, 1>>>(dev);
  cudaMemcpy(host, dev, sizeof host, cudaMemcpyDeviceToHost);
  printf("%s %d\n", argv[argc - 1], host[0] + offset());
  return argc - 1;
}`, "\n", "\r\n"))
	writeFile(t, "offset.cpp", "int offset() { return 100; }")
	run := func(input string, args ...string) outcome {
		cmd := exec.Command("gpunb", append([]string{"run", "-D", "BY=2", "My Sum.CU", "offset.cpp", "--device", "sim", "-O2", "-arch=sm_75"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		return outcomeOf(t, cmd)
	}
	if o := run("5", "--", "--trace", "a b").expect(t, 2); o.stdout != "a b 107\n" || o.stderr != "" {
		t.Errorf("got %+v", o)
	}
	run("1", "--trace", "run.trace").expect(t, 0, "./My Sum 103", "gpunb explain run.trace")
	gpunb(t, "explain", "run.trace").expect(t, 0, "pageable-copy", "My Sum.CU:8", "cudaMallocHost")
	run("1", "--counters").expect(t, 0, "x[0] += BY")
	run("", "--timeout", "0.5").expect(t, 1, "stopped after 500ms")

	run("", "--trace", "offset.cpp").expect(t, 2, "would overwrite")
	run("", "notes.txt").expect(t, 1, `"notes.txt" is neither an option nor`)
	run("", "absent.cu").expect(t, 1, "absent.cu: no such file")
	gpunb(t, "offset.cpp").expect(t, 2, "gpunb run offset.cpp")
	gpunb(t, "run", "--help").expect(t, 0, "NB.ipynb", "FILE.cu")
}

func TestProgramsCostTheNotebookNothing(t *testing.T) {
	path := writeNotebook(t,
		"x := gpu.Upload([]int32{7})",
		"%%writefile twice.cpp\nint twice(int n) { return 2 * n; }",
		"%%cu twice.cpp -DN=3 -- 'one word'\nint twice(int);\nint main(int, char **argv) { printf(\"%s %d\\n\", argv[1], twice(N)); }",
		"%%cuda\nint main() {\n  int *d;\n  cudaMalloc(&d, 4), cudaDeviceReset(), cudaMalloc(&d, 4);\n  return *d;\n}",
		"%%cuda\n#include <vector>\n__global__ void more(int *x) { *x += 1; }\nvoid launch(std::vector<int> &v) { more<<<1, 1>>>(v.data()); cudaDeviceSynchronize(); }",
		"gpu.Launch(more, gpu.Grid(1, 1), x)\nx.Download()")
	nb := readNotebook(t, path)
	nb.Cells[3].Metadata["tags"] = []any{"raises-exception"}
	if err := nb.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	o := gpunb(t, "run", path, "-o", path, "--device", "sim").expect(t, 0, "one word 6", "[8]")
	if saved := readFile(t, path); !strings.Contains(saved, "ProgramError: In[4]:5: the program crashed: host code touched device memory") || !strings.Contains(saved, "|  return *d;") {
		t.Errorf("the crash is not explained:\n%s", saved)
	}
	if strings.Contains(o.stdout+o.stderr, "a card would refuse") {
		t.Errorf("host code beside a kernel earned a warning:\n%s%s", o.stdout, o.stderr)
	}
}

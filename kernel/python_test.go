package kernel

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// python returns a command that runs a script of testdata with a kernel named
// gpunb-test in Jupyter's path. It needs the given modules.
func python(t testing.TB, program, modules, script string, args ...string) *exec.Cmd {
	t.Helper()
	if out, err := exec.Command("python3", "-c", "import "+modules).CombinedOutput(); err != nil {
		missing(t, "python3 with "+modules+": "+err.Error()+"\n"+string(out))
	}
	path, err := filepath.Abs(filepath.Join("testdata", script))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("python3", append([]string{"-B", path}, args...)...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+installKernel(t, program), "JUPYTER_RUNTIME_DIR="+cmd.Dir, "IPYTHONDIR="+cmd.Dir)
	return cmd
}

// missing skips a test that lacks a tool, except in CI, which must have them all.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("needs " + what)
	}
	t.Skip("needs " + what)
}

// installKernel returns a directory for JUPYTER_PATH.
func installKernel(t testing.TB, program string) string {
	t.Helper()
	root := t.TempDir()
	dir := filepath.Join(root, "kernels", "gpunb-test")
	spec, err := json.Marshal(object{
		"argv": []string{program, "kernel", "{connection_file}"}, "display_name": "gpunb", "language": "go",
		"interrupt_mode": "message", "env": object{"GPUNB_DEVICE": "sim"},
	})
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "kernel.json"), spec, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestJupyterKernelTest(t *testing.T) {
	t.Parallel()
	if out, err := python(t, self(t), "jupyter_kernel_test", "conformance.py").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// BenchmarkBesideIpykernel reports gpunb's times as shares of ipykernel's. Run it with -benchtime 1x.
func BenchmarkBesideIpykernel(b *testing.B) {
	program := filepath.Join(b.TempDir(), "gpunb")
	cmd := python(b, program, "ipykernel", "beside_ipykernel.py", "gpunb-test")
	if out, err := exec.Command("go", "build", "-o", program, "../cmd/gpunb").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	targets := map[string]string{"start": "0.3", "trivial-cell": "0.4", "completion": "0.4", "100000-lines": "1"}
	for line := range bytes.Lines(out) {
		var m struct {
			Name             string
			Gpunb, Ipykernel float64
		}
		if err := json.Unmarshal(line, &m); err != nil {
			b.Fatal(err)
		}
		target := ""
		if targets[m.Name] != "" {
			target = "  (target " + targets[m.Name] + "×)"
		}
		b.Logf("%-21s gpunb %8.2f ms  ipykernel %8.2f ms  %.2f×%s", m.Name, 1e3*m.Gpunb, 1e3*m.Ipykernel, m.Gpunb/m.Ipykernel, target)
		b.ReportMetric(m.Gpunb/m.Ipykernel, m.Name+"/ipykernel")
	}
	b.ReportMetric(0, "ns/op")
}

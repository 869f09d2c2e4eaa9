package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/host"
)

func TestDoctor(t *testing.T) {
	gpunb(t, "doctor", "--device", "sim").expect(t, 0, "NVRTC", "CUPTI", "nvcc", "C++ compiler", "A test kernel ran on", "simulated")

	bare := exec.Command("gpunb", "doctor", "--device", "sim")
	bare.Env = []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()}
	outcomeOf(t, bare).expect(t, 1, "g++", "pip install jupyterlab", "a test kernel didn't run")
}

func TestDoctorFindsTheKernelspec(t *testing.T) {
	need(t, "jupyter")
	prefix := t.TempDir()
	gpunb(t, "install", "--prefix", prefix).expect(t, 0)
	cmd := exec.Command("gpunb", "doctor", "--device", "sim")
	cmd.Env = append(os.Environ(), "JUPYTER_PATH="+prefix+"/share/jupyter")
	outcomeOf(t, cmd).expect(t, 0, prefix+"/share/jupyter/kernels/gpunb starts", "jupyterlab-manager")
}

func TestDoctorSaysHowToGetSliders(t *testing.T) {
	jupyter := filepath.Join(t.TempDir(), "jupyter")
	if err := os.WriteFile(jupyter, []byte("#!/bin/sh\necho '{\"data\": [\"/none\"]}'"), 0o700); err != nil {
		t.Fatal(err)
	}
	if p := slidersPart(jupyter); p.found != "" || !strings.Contains(p.advice, "pip install jupyterlab_widgets") {
		t.Errorf("%+v", p)
	}
}

func TestDoctorsAdviceMendsAStaleKernelspec(t *testing.T) {
	need(t, "jupyter")
	prefix := filepath.Join(t.TempDir(), "it's mine")
	t.Setenv("JUPYTER_PATH", prefix+"/share/jupyter")
	gpunb(t, "install", "--prefix", prefix).expect(t, 0)
	writeFile(t, prefix+"/share/jupyter/kernels/gpunb/kernel.json", `{"argv": ["/gone"], "display_name": "Go", "language": "go"}`)
	_, advice, _ := strings.Cut(gpunb(t, "doctor", "--device", "sim").stdout, "is gone; run `")
	advice, _, _ = strings.Cut(advice, "`")
	outcomeOf(t, exec.Command("sh", "-c", advice)).expect(t, 0, prefix)
	if spec := readFile(t, prefix+"/share/jupyter/kernels/gpunb/kernel.json"); strings.Contains(spec, "/gone") {
		t.Errorf("after %s: %s", advice, spec)
	}
}

func TestUnknownGoRelease(t *testing.T) {
	self, _ := exec.LookPath("gpunb")
	program := filepath.Join(t.TempDir(), "gpunb")
	future := "go1.99" + runtime.Version()[len("go1.99"):]
	// The advice names a release too, which must stay.
	patch := strings.NewReplacer("="+runtime.Version(), "="+runtime.Version(), runtime.Version(), future)
	t.Setenv("GOPROXY", "off")
	if err := os.WriteFile(program, []byte(patch.Replace(readFile(t, self))), 0o700); err != nil {
		t.Fatal(err)
	}
	prefix := t.TempDir()
	for _, args := range [][]string{{"doctor"}, {"install", "--prefix", prefix}, {"run", writeNotebook(t, "1 + 1")}} {
		outcomeOf(t, exec.Command(program, args...)).expect(t, 1, future, "GOTOOLCHAIN=go1.27.3 make install")
	}
	if left, _ := os.ReadDir(prefix); len(left) > 0 {
		t.Errorf("install wrote %v", left)
	}
}

// standInDriver returns the folder of a driver whose kernels compute nothing.
func standInDriver(t *testing.T) string {
	dir := t.TempDir()
	outcomeOf(t, exec.Command("../../gpu/internal/cuda/testdata/standin/build", dir)).expect(t, 0)
	return dir
}

func TestDoctorNoticesWrongResultsAndAFailingCUPTI(t *testing.T) {
	if host.Libraries()[1].Problem != "" && os.Getenv("CI") != "true" {
		t.Skip("needs NVRTC")
	}
	dir := standInDriver(t)
	cmd := exec.Command("gpunb", "doctor", "--device", "cuda")
	cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+dir, "GPUNB_CUPTI="+dir+"/cupti", "STANDIN_SUBSCRIBE=39")
	report := outcomeOf(t, cmd).expect(t, 1, `a test kernel gave "[21]", not "[42]"`)
	if !regexp.MustCompile(`missing +CUPTI .*outside Nsight`).MatchString(report.stdout) || strings.Contains(report.stderr, "trace") {
		t.Errorf("%s%s", report.stdout, report.stderr)
	}
}

// The machine has JupyterLab without sliders and an nvcc that does not run, but no nvidia-smi; its card is older than its driver's CUDA.
func TestLabGetsWhatTheCardLacks(t *testing.T) {
	script, _ := filepath.Abs("../scripts/get-tools")
	self, _ := exec.LookPath("gpunb")
	driver := standInDriver(t)
	for cards, want := range map[string]string{"0": "jupyterlab_widgets", "1": "jupyterlab_widgets cuda-nvrtc libcublas cuda-nvcc cuda-version<=12.9"} {
		dir := t.TempDir()
		tools := filepath.Join(dir, "bin")
		if err := errors.Join(os.Mkdir(tools, 0o700), os.Symlink(self, tools+"/gpunb"),
			os.WriteFile(tools+"/jupyter", []byte("#!/bin/sh\n"), 0o700), os.WriteFile(tools+"/nvcc", nil, 0o700),
			os.WriteFile(tools+"/micromamba", []byte("#!/bin/sh\nmkdir -p \"$ENV\"; echo asked for \"$@\"\n"), 0o700)); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(script, "lab")
		cmd.Dir, cmd.Env = dir, []string{"ENV=" + dir + "/env", "HOME=" + os.Getenv("HOME"), "PATH=" + tools + ":/usr/bin:/bin",
			"LD_LIBRARY_PATH=" + driver, "STANDIN_CARDS=" + cards, "STANDIN_DRIVER=13000", "STANDIN_ARCH=61"}
		_, asked, _ := strings.Cut(outcomeOf(t, cmd).expect(t, 0).stdout, "asked for")
		if cards == "1" && !strings.Contains(asked, "cuda-nvrtc") && os.Getenv("CI") != "true" {
			t.Skip("this machine has a toolkit in a standard place")
		}
		for word := range strings.FieldsSeq(want) {
			if !strings.Contains(asked, word) {
				t.Errorf("asked for %s, not %s", asked, word)
			}
		}
		if slices.Contains(strings.Fields(asked), "jupyterlab") || cards == "0" && strings.Contains(asked, "cuda") {
			t.Errorf("with %s cards, asked for %s", cards, asked)
		}
	}
}

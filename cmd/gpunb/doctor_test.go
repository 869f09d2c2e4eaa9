package main

import (
	"os"
	"os/exec"
	"testing"
)

func TestDoctor(t *testing.T) {
	gpunb(t, "doctor", "--device", "sim").expect(t, 0, "NVRTC", "CUPTI", "C++ compiler", "A test kernel ran on", "simulated")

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
	outcomeOf(t, cmd).expect(t, 0, prefix+"/share/jupyter/kernels/gpunb starts")
}

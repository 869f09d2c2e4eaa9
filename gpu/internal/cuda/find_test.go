package cuda

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes empty files below a new folder, and hides this machine's own settings.
func tree(t *testing.T, files ...string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [env]")
	for _, file := range files {
		path := filepath.Join(root, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	for _, variable := range strings.Fields("CUDA_HOME CUDA_PATH CONDA_PREFIX VIRTUAL_ENV PYTHONPATH PATH GPUNB_NVRTC GPUNB_CUPTI") {
		t.Setenv(variable, "")
	}
	return root
}

func TestLibrariesAreFoundInEachKindOfInstallation(t *testing.T) {
	const wheels = "lib/python3.12/site-packages/nvidia/"
	for _, test := range []struct {
		name, variable, folder string
		nvrtc, cupti           string
		includes               []string
	}{
		{"toolkit 12", "CUDA_HOME", "", "lib64/libnvrtc.so.12", "extras/CUPTI/lib64/libcupti.so.12", []string{"include"}},
		{"toolkit 13", "CUDA_PATH", "", "targets/x86_64-linux/lib/libnvrtc.so.13", "targets/x86_64-linux/lib/libcupti.so.13",
			[]string{"targets/x86_64-linux/include", "targets/x86_64-linux/include/cccl"}},
		{"conda", "CONDA_PREFIX", "", "lib/libnvrtc.so.12", "lib/libcupti.so.12", []string{"targets/x86_64-linux/include"}},
		{"wheels 12", "VIRTUAL_ENV", "", wheels + "cuda_nvrtc/lib/libnvrtc.so.12", wheels + "cuda_cupti/lib/libcupti.so.12",
			[]string{wheels + "cuda_runtime/include", wheels + "cuda_cccl/include"}},
		{"wheels 13 beside jupyter", "PATH", "bin", wheels + "cu13/lib/libnvrtc.so.13", wheels + "cu13/lib/libcupti.so.13", []string{wheels + "cu13/include"}},
		{"pip --target", "PYTHONPATH", "", "nvidia/cu13/lib/libnvrtc.so.13", "nvidia/cu13/lib/libcupti.so.13", []string{"nvidia/cu13/include"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			root := tree(t, test.nvrtc, test.cupti, "bin/jupyter", test.includes[0]+"/cuda_fp16.h", test.includes[len(test.includes)-1]+"/other.h")
			t.Setenv(test.variable, filepath.Join(root, test.folder))
			for p, file := range map[part]string{nvrtcPart: test.nvrtc, cuptiPart: test.cupti} {
				if got := p.candidates(); !slices.Contains(got, filepath.Join(root, file)) {
					t.Errorf("%s: %q", p.name, got)
				}
			}
			got := headerFolders(filepath.Join(root, test.nvrtc))
			if !slices.EqualFunc(got, test.includes, func(got, want string) bool { return got == filepath.Join(root, want) }) {
				t.Errorf("headers: %q", got)
			}
		})
	}
}

func TestOverrideEndsTheSearch(t *testing.T) {
	root := tree(t, "lib/libnvrtc.so.13", "own/libnvrtc.so.12")
	t.Setenv("CUDA_HOME", root)
	file := filepath.Join(root, "own/libnvrtc.so.12")
	for _, choice := range []string{file, filepath.Dir(file)} {
		t.Setenv("GPUNB_NVRTC", choice)
		if got := nvrtcPart.candidates(); !slices.Equal(got, []string{file}) {
			t.Errorf("with %s: %q", choice, got)
		}
	}
}

func TestAdviceSuitsTheDriver(t *testing.T) {
	tree(t)
	for version, want := range map[int]string{12040: "`pip install nvidia-cuda-nvrtc-cu12`", 13000: "`pip install nvidia-cuda-nvrtc`"} {
		if got := nvrtcPart.missing(version, nil); !strings.Contains(got, want) {
			t.Errorf("got %s", got)
		}
	}
}

func TestCompilerNewerThanTheDriverIsPassedOver(t *testing.T) {
	if _, err := tryCompiler(realCompiler(t).path, 11080, 0); err == nil || !strings.Contains(err.Error(), "supports only 11.8") {
		t.Errorf("got %v", err)
	}
}

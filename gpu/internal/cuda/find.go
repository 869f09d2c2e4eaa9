package cuda

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A part is a library that doesn't come with the driver.
type part struct {
	name, use string
	stem      string // of its file name
	variable  string // names its file or folder, in place of the search
	pkg       string // what conda calls it; pip's name has "nvidia-" in front
}

var (
	nvrtcPart = part{"NVRTC", "which compiles kernels for a card", "libnvrtc.so", "GPUNB_NVRTC", "cuda-nvrtc"}
	cuptiPart = part{"CUPTI", "which makes traces exact and cheap", "libcupti.so", "GPUNB_CUPTI", "cuda-cupti"}
)

var majors = []string{"13", "12"}

const missingHeaders = "the toolkit's headers, such as cuda_fp16.h, were not found near NVRTC; install them (conda: cuda-cudart-dev, pip: nvidia-cuda-runtime) or set CUDA_HOME"

// libraryFolders are where a toolkit, a conda environment, a Python environment or a
// folder of Python packages keeps libraries.
var libraryFolders = []string{
	"lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64",
	"lib*/python3*/*-packages/nvidia/*/lib", "nvidia/*/lib",
}

// candidates returns files to try, the most deliberate choice first. A bare name is left to the loader.
func (p part) candidates() []string {
	if choice := strings.TrimSpace(os.Getenv(p.variable)); choice != "" {
		if found := p.under(choice, append([]string{"."}, libraryFolders...)); len(found) > 0 {
			return found
		}
		if abs, err := filepath.Abs(choice); err == nil {
			choice = abs
		}
		return []string{choice}
	}
	var files []string
	for _, root := range chosenRoots() {
		files = append(files, p.under(root, libraryFolders)...)
	}
	for _, major := range majors {
		files = append(files, p.stem+"."+major)
	}
	for _, root := range usualRoots() {
		files = append(files, p.under(root, libraryFolders)...)
	}
	return distinct(files)
}

func (p part) under(root string, folders []string) []string {
	var files []string
	for _, major := range majors {
		for _, folder := range folders {
			files = append(files, glob(root, folder+"/"+p.stem+"."+major)...)
		}
	}
	return files
}

// glob matches a pattern below a folder whose own name is taken literally.
func glob(root, pattern string) []string {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil
	}
	escape := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	found, _ := filepath.Glob(filepath.Join(escape.Replace(root), pattern))
	return found
}

func distinct(files []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(file string) bool {
		if target, err := filepath.EvalSymlinks(file); err == nil && filepath.IsAbs(file) {
			file = target
		}
		repeated := seen[file]
		seen[file] = true
		return repeated
	})
}

// chosenRoots are those that the environment names.
func chosenRoots() []string {
	var roots []string
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH"} {
		roots = append(roots, filepath.SplitList(os.Getenv(variable))...)
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}

// usualRoots are those of the Jupyter that started us, of tools on the path, and the standard places.
func usualRoots() []string {
	var programs, roots []string
	if parent := os.Getenv("JPY_PARENT_PID"); parent != "" {
		command, _ := os.ReadFile(filepath.Join("/proc", parent, "cmdline"))
		program, _, _ := strings.Cut(string(command), "\x00")
		programs = append(programs, program)
	}
	for _, tool := range []string{"jupyter", "python3", "nvcc"} {
		program, _ := exec.LookPath(tool)
		programs = append(programs, program)
	}
	for _, program := range programs {
		if filepath.IsAbs(program) {
			roots = append(roots, filepath.Dir(filepath.Dir(program)))
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		roots = append(roots, filepath.Join(home, ".local"))
	}
	versioned := glob("/usr/local", "cuda-1[23]*")
	slices.Reverse(versioned)
	return slices.Concat(roots, []string{"/usr/local/cuda", "/opt/cuda"}, versioned, []string{"/usr/local"})
}

// refuse adds the reason why a candidate failed, unless it is only that the loader has no such library.
func (p part) refuse(reasons []string, file string, err error) []string {
	if strings.HasPrefix(err.Error(), file+": cannot open") && !filepath.IsAbs(file) {
		return reasons
	}
	return append(reasons, err.Error())
}

// missing says that no candidate would do, and how to get one.
func (p part) missing(driverVersion int, reasons []string) string {
	major, pip := 12, "nvidia-"+p.pkg+"-cu12"
	if driverVersion >= 13000 {
		major, pip = 13, "nvidia-"+p.pkg
	}
	text := fmt.Sprintf("%s, %s, was not found", p.name, p.use)
	if len(reasons) > 0 {
		text += " (" + strings.Join(reasons, "; ") + ")"
	}
	if os.Getenv(p.variable) != "" {
		return fmt.Sprintf("%s. Set %s to the library or its folder, or unset it to search the usual places", text, p.variable)
	}
	return fmt.Sprintf("%s. Install the CUDA toolkit, or run `pip install %s` or `conda install -c conda-forge %s cuda-version=%d`, or set %s to the library",
		text, pip, p.pkg, major, p.variable)
}

// headerFolders returns the toolkit's include folders, preferring those beside the given NVRTC.
func headerFolders(library string) []string {
	folder := filepath.Dir(library)
	roots := []string{filepath.Dir(folder), filepath.Dir(filepath.Dir(folder))}
	for _, root := range slices.Concat(roots, chosenRoots(), []string{"/usr/local/cuda"}) {
		for _, pattern := range []string{"include", "targets/*/include", "cuda_runtime/include"} {
			if found := glob(root, pattern+"/cuda_fp16.h"); len(found) > 0 {
				include := filepath.Dir(found[0])
				// CUDA 13 keeps CUB and libcu++ in a folder of their own, and CUDA 12's wheels in other packages.
				return slices.Concat([]string{include}, glob(include, "cccl"), glob(root, "cuda_cccl/include"), glob(root, "cuda_nvcc/include"))
			}
		}
	}
	return nil
}

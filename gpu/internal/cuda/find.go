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
	pkg       pkg
}

var (
	nvrtcPart  = part{"NVRTC", "which compiles kernels for a card", "libnvrtc.so", "GPUNB_NVRTC", pkg{"cuda-nvrtc", "cuda-nvrtc", "cuda-nvrtc"}}
	cublasPart = part{"cuBLAS", "which blas.MatMul calls", "libcublas.so", "GPUNB_CUBLAS", pkg{"libcublas", "cublas", "cublas"}}
	cuptiPart  = part{"CUPTI", "which makes traces exact and cheap, and reads counters", "libcupti.so", "GPUNB_CUPTI", pkg{"cuda-cupti", "cuda-cupti", "cuda-cupti"}}
)

var majors = []string{"13", "12"}

// driverFolders are where the driver's libraries lie outside the loader's search: on Colab,
// under WSL, in containers and on NixOS.
var driverFolders = []string{"/usr/lib64-nvidia", "/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/run/opengl-driver/lib"}

// driverFiles returns the candidates for one of the driver's own libraries.
func driverFiles(name string) []string {
	files := []string{name}
	for _, folder := range driverFolders {
		files = append(files, glob(folder, name)...)
	}
	return files
}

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
		roots = slices.Concat(roots, []string{filepath.Join(home, ".local")}, glob(home, ".pyenv/versions/*"))
	}
	versioned := glob("/usr/local", "cuda-1[23]*")
	slices.Reverse(versioned)
	return slices.Concat(roots, []string{"/usr/local/cuda", "/opt/cuda"}, versioned, []string{"/usr/local"})
}

// refuse adds the reason why a candidate failed, unless it is only that the loader has no such library.
func (p part) refuse(reasons []string, file string, err error) []string {
	if isAbsent(file, err) && !filepath.IsAbs(file) || slices.Contains(reasons, err.Error()) {
		return reasons
	}
	return append(reasons, err.Error())
}

// missing says that no candidate would do, and how to get one.
func (p part) missing(n needs, reasons []string) string {
	text := fmt.Sprintf("%s, %s, was not found", p.name, p.use)
	if len(reasons) > 0 {
		text += " (" + strings.Join(reasons, "; ") + ")"
	}
	if os.Getenv(p.variable) != "" {
		return fmt.Sprintf("%s. Set %s to the library or its folder, or unset it to search the usual places", text, p.variable)
	}
	return fmt.Sprintf("%s. %s, or set %s to the library", text, installing(n.newest(), p.pkg), p.variable)
}

// A headerSet is one of the packages that the toolkit's headers come in.
type headerSet struct {
	sample, name string
	pkg          pkg
}

var headerSets = []headerSet{
	{"cuda_fp16.h", "the runtime's (cuda_fp16.h, cooperative_groups.h)", pkg{"cuda-cudart-dev", "cuda-runtime", "cuda-runtime"}},
	{"cuda/std/type_traits", "CCCL (which cooperative_groups.h and <type_traits> need)", pkg{"cuda-cccl", "cuda-cccl", "cuda-cccl"}},
	{"crt/mma.h", "crt (which mma.h needs)", pkg{"cuda-crt", "cuda-nvcc", "cuda-crt"}},
}

const lackOfHeaders = "some of the toolkit's headers were not found"

// missingHeaders says how to get the sets that some folders lack, for a version of CUDA. It is "" if they lack none.
func missingHeaders(folders []string, version int) string {
	var lacking []string
	var packages []pkg
	for _, set := range headerSets {
		if !slices.ContainsFunc(folders, func(folder string) bool { return len(glob(folder, set.sample)) > 0 }) {
			lacking, packages = append(lacking, set.name), append(packages, set.pkg)
		}
	}
	if len(lacking) == 0 {
		return ""
	}
	return fmt.Sprintf("%s: %s. %s, or set CUDA_HOME to a toolkit", lackOfHeaders,
		strings.Join(lacking, ", "), installing(version, packages...))
}

// systemRoots hold the headers of NVIDIA's installer, and of Debian's and Ubuntu's packages.
var systemRoots = []string{"/usr/local/cuda", "/usr"}

// headerFolders returns the toolkit's include folders, preferring those beside the given NVRTC.
// Each set is looked for by itself, since pip and conda may have put them in different places.
func headerFolders(library string) (folders []string) {
	var roots []string
	if folder := filepath.Dir(library); library != "" {
		roots = []string{filepath.Dir(folder), filepath.Dir(filepath.Dir(folder))}
	}
	roots = slices.Concat(roots, chosenRoots(), systemRoots, usualRoots())
	for _, set := range headerSets {
		if folder := folderWith(set.sample, roots); folder != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// includeFolders are where a root keeps headers. CUDA 13 keeps CUB and libcu++ one level further down.
var includeFolders = []string{
	"include", "targets/*/include", "cuda_*/include", "lib*/python3*/*-packages/nvidia/*/include", "nvidia/*/include",
}

func folderWith(file string, roots []string) string {
	for _, root := range roots {
		for _, folder := range includeFolders {
			if found := slices.Concat(glob(root, folder+"/"+file), glob(root, folder+"/cccl/"+file)); len(found) > 0 {
				return strings.TrimSuffix(found[0], "/"+file)
			}
		}
	}
	return ""
}

package cuda

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// programFolders are where a toolkit, a conda environment or Python's packages keep programs.
var programFolders = []string{"bin", "lib*/python3*/*-packages/nvidia/*/bin", "nvidia/*/bin"}

var nvccRelease = regexp.MustCompile(`release ((\d+)\.\d+)`)

// NVCC finds the first nvcc that suits the driver and the first card.
func NVCC() Library {
	n := firstCard()
	var refusals []string
	for _, file := range nvccCandidates() {
		out, _ := exec.Command(file, "--version").Output() // its words tell
		err := fmt.Errorf("%s does not run as nvcc", file)
		if release := nvccRelease.FindStringSubmatch(string(out)); release != nil {
			major, _ := strconv.Atoi(release[2])
			if err = n.refuse(file, major); err == nil {
				return Library{Name: "nvcc", Path: file, Version: release[1]}
			}
		}
		refusals = append(refusals, err.Error())
	}
	problem := "nvcc, which builds whole CUDA programs for a card, was not found"
	if len(refusals) > 0 {
		problem += " (" + strings.Join(refusals, "; ") + ")"
	}
	// The wheels of CUDA 12 have no nvcc, and neither's bring the host's compiler.
	return Library{Name: "nvcc", Problem: fmt.Sprintf("%s. Run `conda install -c conda-forge cuda-nvcc cuda-nvtx-dev cuda-profiler-api 'cuda-version<=%s'`, "+
		"or set CUDA_HOME to a toolkit. The device sim runs programs without it", problem, versionText(n.newest()))}
}

func nvccCandidates() (files []string) {
	under := func(roots []string) {
		for _, root := range roots {
			for _, folder := range programFolders {
				files = append(files, glob(root, folder+"/nvcc")...)
			}
		}
	}
	under(chosenRoots())
	if file, err := exec.LookPath("nvcc"); err == nil {
		files = append(files, file)
	}
	under(usualRoots())
	return distinct(files)
}

// ToolkitFolders returns the folder of NVTX's headers that suits an nvcc, or "", and those of its libraries.
func ToolkitFolders(nvcc string) (nvtx string, libraries []string) {
	if target, err := filepath.EvalSymlinks(nvcc); err == nil {
		nvcc = target
	}
	root := filepath.Dir(filepath.Dir(nvcc))
	for _, folder := range libraryFolders {
		for _, runtime := range glob(root, folder+"/libcudart_static.a") {
			libraries = append(libraries, filepath.Dir(runtime))
		}
	}
	return folderWith("nvtx3/nvToolsExt.h", slices.Concat([]string{root}, chosenRoots(), systemRoots, usualRoots())), distinct(libraries)
}

// Declarations is api.h, for C that is built elsewhere.
//
//go:embed api.h
var Declarations string

// CUPTI returns the library that suits the driver and the first card, or says why there is none.
func CUPTI() (path string, err error) {
	if _, err := loadDriver(); err != nil {
		return "", err
	}
	return needCUPTI(firstCard(), "records other processes")
}

// Package nvcc builds whole CUDA programs for a card, with NVIDIA's compiler.
package nvcc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// Find returns the nvcc that Build uses, or an error that says how to get one.
func Find() (path, version string, err error) {
	found := cuda.NVCC()
	if found.Path == "" {
		return "", "", errors.New(found.Problem)
	}
	return found.Path, found.Version, nil
}

var (
	choosesArch = regexp.MustCompile(`^--?(arch|gpu-architecture|gencode|generate-code)\b`)
	debugsCode  = regexp.MustCompile(`^(-G|--device-debug)$`)
	needsRDC    = regexp.MustCompile(`Unresolved extern function|requires separate compilation mode`)
)

// Build compiles .cu, .cpp and .c files for a compute capability, with line information for host and
// device, and links them into the program out. It returns nvcc's warnings. A fault in the sources or
// the options is a [*driver.CompileError]. A cancel kills all that it started, and gives [driver.ErrCancelled].
func Build(files, options []string, major, minor int, out string, cancel <-chan struct{}) (log string, err error) {
	path, _, err := Find()
	if err != nil {
		return "", err
	}
	// Every call keeps its frame, so that a trace finds its line.
	args := []string{"-g", "-Xcompiler", "-fno-optimize-sibling-calls", "-o", out}
	for _, file := range files {
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		args = append(args, file)
	}
	if err := plainText(args, `"\`); err != nil {
		return "", err
	}
	if err := plainText(options, ""); err != nil {
		return "", err
	}
	// NVTX is all headers now, so its library is gone and its old header lies one folder down.
	args = append(args, slices.DeleteFunc(slices.Clone(options), func(o string) bool { return o == "-lnvToolsExt" })...)
	nvtx, libraries := cuda.ToolkitFolders(path)
	if nvtx != "" {
		args = append(args, "-I"+nvtx+"/nvtx3", "-isystem", nvtx)
	}
	for _, folder := range libraries {
		if plainText([]string{folder}, `"\ ,'`) == nil {
			args = append(args, "-L"+folder, "-Xlinker", "-rpath="+folder)
		}
	}
	if !slices.ContainsFunc(options, debugsCode.MatchString) {
		args = append(args, "-lineinfo")
	}
	args = append(args, "-ldl", "-Wno-deprecated-gpu-targets")
	var arch []string
	if !slices.ContainsFunc(options, choosesArch.MatchString) {
		arch = []string{fmt.Sprintf("-arch=sm_%d%d", major, minor)}
	}

	log, err = run(path, slices.Concat(args, arch), cancel)
	if err != nil && arch != nil && strings.Contains(log, "Unsupported gpu architecture") {
		arch = nil // the card is newer than nvcc, and its driver compiles the PTX of an older one
		log, err = run(path, args, cancel)
	}
	if err != nil && needsRDC.MatchString(log) {
		log, err = run(path, slices.Concat(args, arch, []string{"-rdc=true"}), cancel)
	}
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		if log = tidy(log); log == "" {
			return "", fmt.Errorf("%s failed and said nothing: %w", path, err)
		}
		return "", &driver.CompileError{Log: log}
	}
	return tidy(log), err
}

// plainText refuses what would not stay text: nvcc runs its steps through a shell, with arguments in double quotes.
func plainText(args []string, more string) error {
	for _, arg := range args {
		if i := strings.IndexAny(arg, "$`\n"+more); i >= 0 {
			return &driver.CompileError{Log: fmt.Sprintf("error: nvcc would let a shell read the %q in %q; do without that character", arg[i], arg)}
		}
	}
	return nil
}

func run(path string, args []string, cancel <-chan struct{}) (log string, err error) {
	scratch, err := os.MkdirTemp("", "gpunb-nvcc")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only temporary files
	var out bytes.Buffer
	cmd := exec.Command(path, args...)
	cmd.Stdout, cmd.Stderr = &out, &out
	cmd.Env = append(os.Environ(), "LC_ALL=C", "TMPDIR="+scratch)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err = <-done:
		return out.String(), err
	case <-cancel:
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if it has just ended
		<-done
		return "", driver.ErrCancelled
	}
}

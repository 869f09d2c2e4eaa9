package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/gpunb/gpunb/kernel"
)

// kernelSpec is Jupyter's kernel.json.
type kernelSpec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Env           map[string]string `json:"env,omitempty"`
}

var kernelName = regexp.MustCompile(`^[a-z0-9_][a-z0-9._-]*$`)

func runInstall(args []string) error {
	cl := newCommandLine("install [--user | --sys-prefix | --prefix DIR] [--name NAME] [--device DEVICE] [--warm]",
		"Writes the kernelspec that tells Jupyter to start this program. Run it again if the program moves.")
	user := cl.Bool("user", false, "install for this user (the default)")
	sysPrefix := cl.Bool("sys-prefix", false, "install into the active conda or Python environment")
	prefix := cl.String("prefix", "", "install under `DIR`/share/jupyter")
	name := cl.String("name", "gpunb", "the kernel's name")
	device := deviceFlag(cl)
	warm := cl.Bool("warm", false, "compile now what the first hot loop would wait some seconds for")
	if _, err := cl.parse(args, 0, 0); err != nil {
		return err
	}
	if *user && *sysPrefix || *prefix != "" && (*user || *sysPrefix) {
		return cl.misuse("choose one of --user, --sys-prefix and --prefix")
	}
	*name = strings.ToLower(strings.TrimSpace(*name))
	if !kernelName.MatchString(*name) {
		return cl.misuse(fmt.Sprintf("Jupyter allows only letters, digits, '.', '_' and '-' in a kernel's name, not %q", *name))
	}

	if err := kernel.CellsAvailable(); err != nil {
		return err
	}
	dataDir, err := jupyterDataDir(*prefix, *sysPrefix)
	if err != nil {
		return err
	}
	dir := filepath.Join(dataDir, "kernels", *name)
	if err := writeKernelSpec(dir, *name, string(*device)); err != nil {
		return fmt.Errorf("installing the kernel: %w", err)
	}
	fmt.Printf("Installed the kernel %s in %s\n", *name, dir)
	if *warm {
		if err := kernel.Warm(); err != nil {
			fmt.Println("Hot loops will stay interpreted:", err)
		}
	}
	return nil
}

func writeKernelSpec(dir, name, device string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if strings.HasPrefix(self, filepath.Join(os.TempDir(), "go-build")) {
		return errors.New("`go run` deletes this program when it ends; build it with `make build` or `go install`")
	}
	spec := kernelSpec{
		Argv:          []string{self, "kernel", "{connection_file}"},
		DisplayName:   "Go (" + name + ")",
		Language:      "go",
		InterruptMode: "message",
	}
	if device != "" {
		spec.Env = map[string]string{"GPUNB_DEVICE": device}
	}
	data, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, logo := range logos() {
		if err := renameio.WriteFile(filepath.Join(dir, name), logo, 0o644, renameio.WithTempDir(dir)); err != nil {
			return err
		}
	}
	return renameio.WriteFile(filepath.Join(dir, "kernel.json"), append(data, '\n'), 0o644, renameio.WithTempDir(dir))
}

// jupyterDataDir returns where Jupyter looks for the kernels of an environment, or else of this user.
func jupyterDataDir(prefix string, sysPrefix bool) (dir string, err error) {
	if sysPrefix {
		prefix, err = environmentPrefix()
	}
	if sysPrefix || prefix != "" {
		return filepath.Join(prefix, "share", "jupyter"), err
	}
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "jupyter"), err
}

// environmentPrefix returns Python's sys.prefix for the Jupyter that the user runs.
func environmentPrefix() (string, error) {
	if dir := cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")); dir != "" {
		return dir, nil
	}
	pythons := []string{"python3"}
	if jupyter, err := exec.LookPath("jupyter"); err == nil {
		pythons = []string{filepath.Join(filepath.Dir(jupyter), "python3"), "python3"}
	}
	for _, python := range pythons {
		if out, err := exec.Command(python, "-c", "import sys; print(sys.prefix)").Output(); err == nil {
			return strings.TrimSpace(string(out)), nil
		}
	}
	return "", errors.New("--sys-prefix found no active environment and no python3; use --prefix DIR or --user")
}

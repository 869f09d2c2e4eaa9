package main

import (
	"bytes"
	"fmt"
	"go/build"
	"go/importer"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/kernel/internal/goversion"
	"github.com/gpunb/gpunb/kernel/internal/library/stub"
)

// unlinked packages change the process merely by being linked, or have no Go API.
// Cells reach them through the compiler.
var unlinked = []string{"expvar", "net/http/pprof", "runtime/cgo", "runtime/race", "time/tzdata", "unsafe"}

// The API of the machine packages differs between the supported architectures.
var (
	machinePackages = []string{"runtime", "syscall"}
	architectures   = []string{"amd64", "arm64"}
)

// generateStd describes the standard library of the Go release that runs it. The oldest
// supported release is described whole, and a later one by what differs from that.
func generateStd(root string) (output, error) {
	list, err := exec.Command("go", "list", "std").Output()
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(strings.Fields(string(list)), func(path string) bool {
		return strings.Contains(path, "internal") || strings.HasPrefix(path, "vendor/") || slices.Contains(unlinked, path)
	})
	roots, err := load("", paths)
	if err != nil {
		return nil, err
	}
	set := stub.Collect(roots...)
	var portable []described
	for _, pkg := range set.Packages() {
		if !slices.Contains(machinePackages, pkg.Path()) {
			portable = append(portable, described{pkg, set.Source(pkg), slices.Contains(roots, pkg)})
		}
	}
	out := output{}
	if err := out.addStd(root, "std", "", portable); err != nil {
		return nil, err
	}
	for _, arch := range architectures {
		machine, err := describeMachine(arch)
		if err == nil {
			err = out.addStd(root, arch, "_linux_"+arch, machine)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

type described struct {
	*types.Package
	source []byte
	linked bool // cells can import it; otherwise only its types show
}

// describeMachine reads source, which spares compiling the library for arch.
func describeMachine(arch string) (list []described, err error) {
	defer func(saved build.Context) { build.Default = saved }(build.Default)
	build.Default.GOOS, build.Default.GOARCH, build.Default.CgoEnabled = "linux", arch, false
	from := importer.ForCompiler(token.NewFileSet(), "source", nil)
	for _, path := range machinePackages {
		pkg, err := from.Import(path)
		if err != nil {
			return nil, err
		}
		list = append(list, described{pkg, stub.Collect(pkg).Source(pkg), true})
	}
	return list, nil
}

// addStd adds an archive of declarations, and the Go file that embeds it and lists its symbols.
func (out output) addStd(root, name, platform string, list []described) (err error) {
	oldest, release, constraint := map[string]string{}, "", ""
	if tag := goversion.Language(); tag != goversion.Supported[0] {
		archive, err := os.ReadFile(filepath.Join(root, libraryDir, "stdapi", name+".txt"))
		if err != nil {
			return err
		}
		oldest, release, constraint = stub.Sections(string(archive)), "_"+stub.Identifier(tag), "//go:build "+tag+"\n\n"
	}
	text, t, register := bytes.NewBufferString(stub.Header), stub.NewTable(), ""
	for _, pkg := range list {
		before := oldest[pkg.Path()]
		if strings.TrimSpace(before) == strings.TrimSpace(string(pkg.source)) {
			continue
		}
		text.Write(section(pkg.Path(), pkg.source))
		added := slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool {
			return !token.IsExported(name) || regexp.MustCompile(`(?m)^\w+ `+name+`\b`).MatchString(before)
		})
		if pkg.linked && len(added) > 0 {
			symbols := stub.Identifier(pkg.Path()) + "Symbols" + stub.Identifier(release)
			t.Symbols(symbols, pkg.Package, added, false)
			register += fmt.Sprintf("link(%q, %s)\n", pkg.Path(), symbols)
		}
	}
	if text.Len() == len(stub.Header) {
		return nil
	}
	variable, file := name+stub.Identifier(release), name+release+".txt"
	t.ImportBlank("embed")
	t.Printf("//go:embed %s\nvar %s string\n\nfunc init() {\narchives[%[1]q] = %[2]s\n%s}\n", file, variable, register)
	code, err := t.Source("stdapi")
	out["stdapi/"+file], out["stdapi/tables"+release+platform+".go"] = text.Bytes(), append([]byte(constraint), code...)
	return err
}

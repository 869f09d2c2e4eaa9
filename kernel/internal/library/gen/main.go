// Command gen writes the declarations and symbol tables that package library embeds.
//
//	go run ./kernel/internal/library/gen          gpunb's own packages
//	go run ./kernel/internal/library/gen gpu      only the named ones
//	go run ./kernel/internal/library/gen -std     the standard library; run it under each supported Go release
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

const module = "github.com/gpunb/gpunb"

// output maps paths below the library folder to their contents.
type output map[string][]byte

func main() {
	std := flag.Bool("std", false, "describe the standard library instead of gpunb's packages")
	flag.Parse()
	if err := run(*std, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func run(std bool, only []string) error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	var out output
	if std {
		out, err = generateStd(root)
	} else {
		out, err = generateOwn(root, only)
	}
	if err != nil {
		return err
	}
	for _, name := range out.stale(root) {
		if err := renameio.WriteFile(filepath.Join(root, libraryDir, name), out[name], 0o644); err != nil {
			return err
		}
		fmt.Println("wrote", filepath.Join(libraryDir, name))
	}
	return nil
}

const libraryDir = "kernel/internal/library"

// stale lists the files whose contents on disk differ from out.
func (out output) stale(root string) (names []string) {
	for name, want := range out {
		if got, err := os.ReadFile(filepath.Join(root, libraryDir, name)); err != nil || !bytes.Equal(got, want) {
			names = append(names, name)
		}
	}
	return names
}

func moduleRoot() (string, error) {
	out, err := exec.Command("go", "list", "-f", "{{.Dir}}", "-m", module).Output()
	if err != nil {
		return "", fmt.Errorf("run this inside the gpunb module: %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

package cpu

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// Executable is a whole program, built for the simulator.
type Executable struct {
	Log   string     // warnings
	Image []byte     // the host's side, which runs at the addresses that it names
	Units []*Program // the device's side of each file; nil for one that isn't CUDA

	source  *whole.Source
	joined  bool // one of Units has the device code of all files
	dropped map[Line]string
	debug   *debuginfo.File
	symbols []hostSymbol // by address
}

type hostSymbol struct {
	elf.Symbol
	unit int // -1 if it isn't local to one
}

func (w *wholeBuild) compileRuntime() (*object, error) {
	args := []string{"-c", "-O1", "-std=gnu++17", "-pipe", "-fno-pie", "-pthread", "-fno-optimize-sibling-calls", "-U_FORTIFY_SOURCE",
		"-isystem", filepath.Join(w.headers, "include"), filepath.Join(w.headers, "runtime.cc")}
	key := cache.Digest(append(args, w.tools.version)...)
	return cache.Value(w.tools.cache, key, func(dir string) (o *object, err error) {
		path := filepath.Join(dir, "runtime.o")
		if _, log, err := w.tools.run(w.cancel, "", append(args, "-o", path)...); err != nil {
			return nil, fmt.Errorf("building the simulator's CUDA runtime with %s: %w\n%s", w.tools.command[0], err, log)
		}
		o = &object{Key: key}
		o.Code, err = os.ReadFile(path)
		return o, err
	})
}

func (x *Executable) link(w *wholeBuild, objects []*object) (err error) {
	flags := slices.Concat([]string{"-no-pie", "-pthread", "-Wl,--gc-sections"}, w.LinkFlags, []string{"-ldl"})
	key := slices.Clone(flags)
	for _, o := range objects {
		key = append(key, o.Key)
	}
	link := func(dir string) ([]byte, error) {
		args := []string{"-o", filepath.Join(dir, "program")}
		for i, o := range objects {
			path := filepath.Join(dir, strconv.Itoa(i)+".o")
			if err := os.WriteFile(path, o.Code, 0o600); err != nil {
				return nil, err
			}
			args = append(append(args, path), withoutDevice(o)...)
		}
		if _, _, err := (&build{tools: w.tools, cancel: w.cancel}).tool("", false, append(args, flags...)...); err != nil {
			return nil, err
		}
		return os.ReadFile(args[1])
	}
	if w.LinksLibraries { // which may have changed
		key = append(key, time.Now().String())
	}
	x.Image, err = cache.Value(w.tools.cache, cache.Digest(key...), link)
	if failed, ok := errors.AsType[*failedBuild](err); ok {
		return &driver.CompileError{Log: x.explainLinker(failed.log)}
	} else if err != nil {
		return err
	}
	x.debug = debuginfo.Parse(x.Image)
	return x.readSymbols()
}

// withoutDevice returns the flags that lead the calls of device code in an object to the runtime's complaint.
// The linker keeps such code if it is virtual, or if host code calls it by mistake.
func withoutDevice(o *object) (flags []string) {
	f, err := elf.NewFile(bytes.NewReader(o.Code))
	if err != nil {
		return nil // the linker will say why
	}
	symbols, _ := f.Symbols()
	for _, s := range symbols {
		if s.Section == elf.SHN_UNDEF && elf.ST_TYPE(s.Info) != elf.STT_TLS && (strings.HasPrefix(s.Name, "__gpunb_") || strings.HasPrefix(s.Name, "__tsan_")) {
			flags = append(flags, "-Wl,--defsym="+s.Name+"=gpunbDeviceOnly")
		}
	}
	return flags
}

var linkerMessage = regexp.MustCompile("(?m)(?:([^:\n]+):(\\d+):)?[^\n]*?(undefined reference to|multiple definition of|cannot find) `?([^'\n:]+(?:::[^'\n:]+)*)")

func (x *Executable) explainLinker(log string) string {
	var lines []string
	for _, m := range linkerMessage.FindAllStringSubmatch(log, 20) {
		line := "error: " + map[string]string{
			"undefined reference to": m[4] + " is used but never defined; name every file of the program",
			"multiple definition of": m[4] + " is defined in more than one file",
			"cannot find":            "cannot find the library " + m[4],
		}[m[3]]
		if m[4] == "main" && m[3] == "undefined reference to" {
			line = "error: the program has no main"
		} else if m[1] != "" {
			folder, _ := os.Getwd()
			line = x.fileName(strings.TrimPrefix(strings.TrimSpace(m[1]), folder+"/")) + ":" + m[2] + ": " + line
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), log)
}

func (x *Executable) readSymbols() error {
	f, err := elf.NewFile(bytes.NewReader(x.Image))
	if err != nil {
		return err
	}
	symbols, err := f.Symbols()
	unit := -1
	for _, s := range symbols {
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_FILE:
			if _, err := fmt.Sscanf(s.Name, unitName+"%d", &unit); err != nil {
				unit = -1
			}
		case kind != elf.STT_FUNC && kind != elf.STT_OBJECT || s.Section == elf.SHN_UNDEF:
		case elf.ST_BIND(s.Info) == elf.STB_LOCAL:
			x.symbols = append(x.symbols, hostSymbol{s, unit})
		default:
			x.symbols = append(x.symbols, hostSymbol{s, -1})
		}
	}
	slices.SortFunc(x.symbols, func(a, b hostSymbol) int { return cmp.Compare(a.Value, b.Value) })
	return err
}

// fileName returns the user's name for a file that the compiler names.
func (x *Executable) fileName(name string) string {
	if strings.HasSuffix(name, sourceFile) {
		return x.source.Files[0].Name
	}
	return name
}

// Locate returns the innermost line of the user's own for a return address in host code, or the zero Line.
func (x *Executable) Locate(pc uint64) Line {
	for _, at := range x.debug.Lines(pc - 1) {
		if !isOurs(at.File) && at.Line > 0 {
			return Line{x.fileName(strings.TrimPrefix(at.File, at.Folder+"/")), at.Line}
		}
	}
	return Line{}
}

// Drops reports whether a line does nothing with the result of a call of CUDA, which it may make by another name.
func (x *Executable) Drops(l Line, call string) bool {
	others, drops := x.dropped[l]
	return drops && !strings.Contains(others, " "+call+" ")
}

// A Twin is a kernel or a device variable of one unit, and what stands for it in host code.
type Twin struct {
	Unit, Index int    // in Units; and in its Kernels or its module's Variables
	Start, Size uint64 // on the host
}

// Twins returns the kernels and the device variables that host code can name.
func (x *Executable) Twins() (kernels, variables []Twin) {
	type key struct {
		unit int
		name string
	}
	type found struct {
		Twin
		list *[]Twin
	}
	known := map[key]found{}
	add := func(list *[]Twin, unit, index int, symbol string) {
		f := found{Twin{Unit: unit, Index: index}, list}
		known[key{unit, identity(symbol)}], known[key{-1, identity(symbol)}] = f, f
	}
	for u, p := range x.Units {
		if p == nil {
			continue
		}
		for i, e := range p.image.Entries {
			add(&kernels, u, i, e.Symbol)
		}
		for i, g := range p.image.Globals {
			add(&variables, u, i, g.Symbol)
		}
	}
	for _, s := range x.symbols {
		if strings.HasPrefix(s.Name, "_ZNSt") || strings.HasPrefix(s.Name, "_ZNKSt") { // which spares reading most names
			continue
		}
		if x.joined {
			s.unit = -1
		}
		if f, ok := known[key{s.unit, identity(s.Name)}]; ok {
			f.Start, f.Size = s.Value, s.Size
			*f.list = append(*f.list, f.Twin)
		}
	}
	return kernels, variables
}

// Variable is a module's __device__, __constant__ or __managed__ variable.
type Variable struct {
	Address uint64
	Size    int
	Managed bool
}

// Variables returns all of a module's.
func (m *Module) Variables() (all []Variable) {
	for i, g := range m.image.Globals {
		all = append(all, Variable{m.globals[i], g.Size, g.Managed})
	}
	return all
}

package cuda

// #include "calls.h"
import "C"

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

//go:embed standard.h
var standardHeader string

// standardNames are the headers that standard.h stands in for.
var standardNames = strings.Fields(`assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h cstddef
	stdint.h cstdint stdio.h cstdio stdlib.h cstdlib string.h cstring cuda.h cuda_runtime.h device_launch_parameters.h`)

type compiler struct {
	path     string
	version  int
	archs    []int // that it can compile for, rising
	includes []string
}

var nvrtc struct {
	sync.Mutex
	chosen *compiler
}

// loadCompiler picks the first NVRTC that suits a driver and a card; either may be
// 0 for any. A failure is not remembered, so that installing one needs no restart.
func loadCompiler(driverVersion, arch int) (*compiler, error) {
	nvrtc.Lock()
	defer nvrtc.Unlock()
	if nvrtc.chosen != nil {
		return nvrtc.chosen, nil
	}
	var refusals []string
	for _, file := range nvrtcPart.candidates() {
		c, err := tryCompiler(file, driverVersion, arch)
		if err == nil {
			nvrtc.chosen = c
			return c, nil
		}
		refusals = nvrtcPart.refuse(refusals, file, err)
	}
	return nil, &driver.Error{Message: nvrtcPart.missing(driverVersion, refusals)}
}

func tryCompiler(file string, driverVersion, arch int) (*compiler, error) {
	path, err := load(C.GPU_LOAD_NVRTC, file)
	if err != nil {
		return nil, err
	}
	var major, minor, count C.int
	if C.gpu_nvrtcVersion(&major, &minor) != 0 || C.gpu_nvrtcGetNumSupportedArchs(&count) != 0 || count < 1 || major < 12 {
		return nil, fmt.Errorf("%s is not NVRTC 12 or later", path)
	}
	c := &compiler{path: path, version: int(1000*major + 10*minor), includes: headerFolders(path)}
	archs := make([]C.int, count)
	C.gpu_nvrtcGetSupportedArchs(&archs[0])
	for _, a := range archs {
		c.archs = append(c.archs, int(a))
	}
	switch {
	case driverVersion != 0 && int(major) > driverVersion/1000:
		return nil, fmt.Errorf("%s is for CUDA %d, and the driver supports only %s", path, major, versionText(driverVersion))
	case arch != 0 && arch < c.archs[0]:
		return nil, fmt.Errorf("%s no longer compiles for compute capability %d.%d, which needs CUDA 12", path, arch/10, arch%10)
	}
	// NVRTC asks the loader for its other half by name, which fails in a folder that the loader doesn't search.
	_, _ = load(C.GPU_LOAD_ONLY, filepath.Join(filepath.Dir(path), "libnvrtc-builtins.so."+versionText(c.version)))
	return c, nil
}

// A program is compiled code, not yet loaded.
type program struct {
	image                    []byte
	ptx, log                 string
	kernels, symbols, probes []string // mangled names
	params                   [][]signature.Type
	types                    []signature.Type
}

// PTX compiles for a compute capability, or the nearest that NVRTC knows. It needs no card.
func PTX(src driver.Source, major, minor int, cancel driver.Cancel) (string, error) {
	var p *program
	err := aside(cancel, func() error {
		info, _ := loadDriver() // the choice must suit a card that is opened later
		c, err := loadCompiler(info.version, 0)
		if err == nil {
			p, err = c.compile(src, max(10*major+minor, c.archs[0]))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return p.ptx, nil
}

var undefined = regexp.MustCompile(`identifier "(\w+)" is undefined`)

// compile tries again where a first failure has a cure.
func (c *compiler) compile(src driver.Source, arch int) (*program, error) {
	probe, prefix := signature.Probe{Kernels: src.Kernels, Symbols: src.Symbols}, ""
	for {
		p, err := c.compileOnce(prefix, src, probe, arch)
		bad, ok := err.(*driver.CompileError) //nolint:errorlint // compileOnce doesn't wrap
		switch {
		case !ok:
			return p, err
		case prefix == "" && wantsStandardHeader(bad.Log):
			// nvcc includes these names unasked. Doing so always would clash with sources that define their own.
			prefix = "#include <stdint.h>\n"
		case !probe.Shallow && strings.Contains(bad.Log, signature.ProbeFile):
			probe.Shallow = true
		default:
			bad.Log = withoutFollowUps(bad.Log, src.Name)
			if strings.Contains(bad.Log, "open source file") && len(c.includes) == 0 {
				bad.Log += "\nnote: " + missingHeaders
			}
			return nil, bad
		}
	}
}

func wantsStandardHeader(log string) bool {
	words := strings.FieldsFunc(standardHeader, func(r rune) bool { return strings.ContainsRune(" ;\n", r) })
	return slices.ContainsFunc(undefined.FindAllStringSubmatch(log, -1), func(m []string) bool { return slices.Contains(words, m[1]) })
}

// target returns the option that chooses the card's own code, or PTX for a card newer than the compiler.
func (c *compiler) target(arch int) string {
	i, known := slices.BinarySearch(c.archs, arch)
	if known {
		return fmt.Sprint("--gpu-architecture=sm_", arch)
	}
	return fmt.Sprint("--gpu-architecture=compute_", c.archs[max(i-1, 0)])
}

// hostOptions are nvcc's, and mean nothing to NVRTC, which always optimises.
var hostOptions = regexp.MustCompile(`^(-O[0-3]|-Wall|-Wextra|-arch=native)$`)

func (c *compiler) options(given []string, arch int) []string {
	options := slices.DeleteFunc(slices.Clone(given), hostOptions.MatchString)
	lacks := func(prefixes ...string) bool {
		return !slices.ContainsFunc(options, func(o string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(o, p) })
		})
	}
	if lacks("-arch", "--gpu-architecture") {
		options = append(options, c.target(arch))
	}
	if lacks("-default-device", "--device-as-default") {
		options = append(options, "-default-device")
	}
	for _, folder := range c.includes {
		options = append(options, "-I"+folder)
	}
	return options
}

// cStrings copies strings to C's memory.
type cStrings []*C.char

func (cs *cStrings) add(s string) *C.char {
	*cs = append(*cs, C.CString(s))
	return (*cs)[len(*cs)-1]
}

func (cs *cStrings) list(all []string) **C.char {
	pointers := make([]*C.char, len(all)+1)
	for i, s := range all {
		pointers[i] = cs.add(s)
	}
	return &pointers[0]
}

func (cs *cStrings) free() {
	for _, s := range *cs {
		C.free(unsafe.Pointer(s))
	}
}

func (c *compiler) compileOnce(prefix string, src driver.Source, probe signature.Probe, arch int) (*program, error) {
	var cs cStrings
	defer cs.free()
	var prog C.gpu_program
	// The probe comes first, out of reach of the source's macros and of a brace that it leaves open.
	text := probe.Source() + prefix + src.Numbered()
	headers, names := slices.Repeat([]string{standardHeader}, len(standardNames)), slices.Clone(standardNames)
	for name, header := range src.Headers {
		headers, names = append(headers, header), append(names, name)
	}
	if result := C.gpu_nvrtcCreateProgram(&prog, cs.add(text), cs.add("gpunb.cu"), C.int(len(headers)), cs.list(headers), cs.list(names)); result != 0 {
		return nil, nvrtcError(result, "")
	}
	defer C.gpu_nvrtcDestroyProgram(&prog)
	var expressions []string
	for _, name := range slices.Concat(src.Kernels, src.Symbols) {
		expressions = append(expressions, "&"+name)
	}
	expressions = append(expressions, probe.Expressions()...)
	for _, e := range expressions {
		C.gpu_nvrtcAddNameExpression(prog, cs.add(e))
	}
	options := c.options(src.Options, arch)
	result := C.gpu_nvrtcCompileProgram(prog, C.int(len(options)), cs.list(options))

	var logSize, ptxSize, imageSize C.size_t
	C.gpu_nvrtcGetProgramLogSize(prog, &logSize)
	log := make([]C.char, logSize+1)
	C.gpu_nvrtcGetProgramLog(prog, &log[0])
	p := &program{log: tidyLog(C.GoString(&log[0]))}
	if result != 0 {
		return nil, nvrtcError(result, p.log)
	}
	C.gpu_nvrtcGetPTXSize(prog, &ptxSize)
	ptx := make([]byte, ptxSize+1)
	C.gpu_nvrtcGetPTX(prog, (*C.char)(unsafe.Pointer(&ptx[0])))
	p.ptx, p.image = withoutProbes(strings.TrimRight(string(ptx), "\x00")), ptx
	if C.gpu_nvrtcGetCUBINSize(prog, &imageSize); imageSize > 0 {
		p.image = make([]byte, imageSize)
		C.gpu_nvrtcGetCUBIN(prog, (*C.char)(unsafe.Pointer(&p.image[0])))
	}

	lowered := make([]string, len(expressions))
	for i, e := range expressions {
		var name *C.char
		if result := C.gpu_nvrtcGetLoweredName(prog, cs.add(e), &name); result != 0 {
			return nil, &driver.CompileError{Log: "error: the source does not define " + e}
		}
		lowered[i] = C.GoString(name)
	}
	k, s := len(src.Kernels), len(src.Kernels)+len(src.Symbols)
	p.kernels, p.symbols, p.probes = lowered[:k], lowered[k:s], lowered[s:]
	var err error
	p.params, p.types, err = probe.Parse(p.probes)
	return p, err
}

func nvrtcError(result C.unsigned, log string) error {
	switch result {
	case C.GPU_NVRTC_ERROR_COMPILATION:
		return &driver.CompileError{Log: log}
	case C.GPU_NVRTC_ERROR_INVALID_OPTION:
		return &driver.Error{Code: driver.InvalidValue, Message: log + "; options are NVRTC's, such as -DN=4, -std=c++20 or --use_fast_math"}
	}
	return &driver.Error{Message: strings.TrimSpace(fmt.Sprintf("NVRTC failed with error %d %s", result, log))}
}

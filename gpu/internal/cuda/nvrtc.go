package cuda

// #include "calls.h"
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

type compiler struct {
	path    string
	version int
	archs   []int // that it can compile for, rising
}

// nvrtc is read-locked while a compiler is in use, since choosing one redirects every call.
var nvrtc struct {
	sync.RWMutex
	chosen *compiler
}

// withCompiler calls use with the first NVRTC that suits a driver and a card.
// A failure is not remembered, so that installing one needs no restart.
func withCompiler(n needs, use func(*compiler) error) error {
	nvrtc.RLock()
	if c := nvrtc.chosen; c != nil && n.refuse(c.path, c.version/1000) == nil {
		defer nvrtc.RUnlock()
		return use(c)
	}
	nvrtc.RUnlock()
	if err := chooseCompiler(n); err != nil {
		return err
	}
	return withCompiler(n, use)
}

func chooseCompiler(n needs) (err error) {
	nvrtc.Lock()
	defer nvrtc.Unlock()
	var refusals []string
	for _, file := range nvrtcPart.candidates() {
		if nvrtc.chosen, err = tryCompiler(file, n); err == nil {
			return nil
		}
		refusals = nvrtcPart.refuse(refusals, file, err)
	}
	return &driver.Error{Message: nvrtcPart.missing(n, refusals)}
}

func tryCompiler(file string, n needs) (*compiler, error) {
	path, err := load(C.GPU_LOAD_NVRTC, file)
	if err != nil {
		return nil, err
	}
	var major, minor, count C.int
	if C.gpu_nvrtcVersion(&major, &minor) != 0 || C.gpu_nvrtcGetNumSupportedArchs(&count) != 0 || count < 1 || major < 12 {
		return nil, fmt.Errorf("%s is not NVRTC 12 or later", path)
	}
	c := &compiler{path: path, version: int(1000*major + 10*minor)}
	archs := make([]C.int, count)
	C.gpu_nvrtcGetSupportedArchs(&archs[0])
	for _, a := range archs {
		c.archs = append(c.archs, int(a))
	}
	if err := n.refuse(path, int(major)); err != nil {
		return nil, err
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
	naming                   naming
}

// PTX compiles for a compute capability, or the nearest that NVRTC knows. It needs no card.
func PTX(src driver.Source, major, minor int, cancel driver.Cancel) (string, error) {
	var p *program
	err := aside(cancel, func() (err error) {
		p, err = compileWithoutCard(src, major, minor)
		return err
	})
	if err != nil {
		return "", err
	}
	return p.ptx, nil
}

// Refusal returns the errors that a card of a compute capability would give for a source.
// It is "" if there are none, and if this machine lacks NVRTC or the headers to tell.
func Refusal(src driver.Source, major, minor int) string {
	_, err := compileWithoutCard(src, major, minor)
	if bad, ok := errors.AsType[*driver.CompileError](err); ok && !strings.Contains(bad.Log, lackOfHeaders) {
		return bad.Log
	}
	return ""
}

func compileWithoutCard(src driver.Source, major, minor int) (p *program, err error) {
	err = withCompiler(needs{}, func(c *compiler) (err error) {
		p, err = c.compile(reportingAt(src, 1<<40), max(10*major+minor, c.archs[0]))
		return err
	})
	return p, err
}

func (c *compiler) compile(src driver.Source, arch int) (*program, error) {
	folders := headerFolders(c.path) // anew, so that installing them needs no restart
	options := c.options(src.Options, arch, folders)
	p, err := header.LeavingOut(src, func(src driver.Source) (*program, error) {
		first, err := standInOptions(src.Omitted)
		if err != nil {
			return nil, err
		}
		return compileCuring(src, append(first, options...), folders)
	})
	if bad, ok := errors.AsType[*driver.CompileError](err); ok && fromToolkit.MatchString(bad.Log) {
		if advice := missingHeaders(folders, c.version); advice != "" {
			bad.Log += "\nnote: " + advice
		}
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(src.Options, givesLines.MatchString) {
		p.ptx = withoutLines(p.ptx)
	}
	p.naming = newNaming(src.Name, folders)
	return p, nil
}

// fromToolkit matches the errors that a lack of the toolkit's headers causes.
var fromToolkit = regexp.MustCompile(`open source file "(nv/|cub/|thrust/|crt/|cuda[_/]|cooperative_groups|mma\.h|cuComplex|math_constants)`)

// compileCuring tries again where a failure has a cure. The folders are the toolkit's.
func compileCuring(src driver.Source, options, folders []string) (*program, error) {
	probe, applied := signature.Probe{Kernels: src.Kernels, Symbols: src.Symbols}, firstCures(src)
	own := "" // the last errors that were the source's own
	for {
		p, err := compileOnce(strings.Join(applied, ""), src, probe, options)
		bad, ok := errors.AsType[*driver.CompileError](err)
		if !ok {
			return p, err
		}
		first, log := header.FirstError(bad.Log), withoutFollowUps(bad.Log, src.Name)
		inHeader := header.Missing(first) != "" || slices.ContainsFunc(folders, func(f string) bool { return strings.HasPrefix(first, f) })
		next := slices.IndexFunc(cures, func(c cure) bool {
			return !slices.Contains(applied, c.text) && (!inHeader || c.text != libcudacxx) && c.sign.MatchString(log+src.Text)
		})
		switch {
		case next >= 0:
			applied[next] = cures[next].text
		case !probe.Shallow && strings.Contains(bad.Log, signature.ProbeFile):
			probe.Shallow = true
		case own != "" && header.Missing(first) != "":
			// A cure needed a header that isn't installed. The source's errors may be real all the same.
			_, why, _ := strings.Cut(first, "error: ")
			return nil, &driver.CompileError{Log: own + "\nnote: namespace std is incomplete: " + why}
		default:
			return nil, &driver.CompileError{Log: log, InHeader: inHeader}
		}
		if !inHeader {
			own = log
		}
	}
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

var givesLines = regexp.MustCompile(`^(-G|--device-debug|-lineinfo|--generate-line-info)$`)

func (c *compiler) options(given []string, arch int, folders []string) []string {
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
	if !slices.ContainsFunc(given, givesLines.MatchString) {
		options = append(options, "-lineinfo") // for counts by line; it changes no instruction
	}
	for _, folder := range folders {
		options = append(options, "-I"+folder)
	}
	return options
}

func compileOnce(prefix string, src driver.Source, probe signature.Probe, options []string) (*program, error) {
	var cs cMemory
	defer cs.free()
	var prog C.gpu_program
	// The probe comes first, out of reach of the source's macros and of a brace that it leaves open.
	text := probe.Source() + prefix + src.Numbered()
	var headers, names []string
	for name, text := range src.Headers {
		headers, names = append(headers, text), append(names, name)
	}
	if result := C.gpu_nvrtcCreateProgram(&prog, cs.text(text), cs.text("gpunb.cu"), C.int(len(headers)), unsafe.SliceData(cs.texts(headers)), unsafe.SliceData(cs.texts(names))); result != 0 {
		return nil, nvrtcError(result, "")
	}
	defer C.gpu_nvrtcDestroyProgram(&prog)
	var expressions []string
	for _, name := range slices.Concat(src.Kernels, src.Symbols) {
		expressions = append(expressions, "&"+name)
	}
	expressions = append(expressions, probe.Expressions()...)
	for _, e := range expressions {
		C.gpu_nvrtcAddNameExpression(prog, cs.text(e))
	}
	result := C.gpu_nvrtcCompileProgram(prog, C.int(len(options)), unsafe.SliceData(cs.texts(options)))

	var logSize, ptxSize, imageSize C.size_t
	C.gpu_nvrtcGetProgramLogSize(prog, &logSize)
	log := make([]C.char, logSize+1)
	C.gpu_nvrtcGetProgramLog(prog, &log[0])
	p := &program{log: TidyLog(C.GoString(&log[0]))}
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
		if result := C.gpu_nvrtcGetLoweredName(prog, cs.text(e), &name); result != 0 {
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

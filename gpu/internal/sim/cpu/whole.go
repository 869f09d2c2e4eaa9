package cpu

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// Runtime is the CUDA runtime that a whole program is built with: files by path. Its
// headers lie under include/, and runtime.cc is linked with the program.
type Runtime map[string]string

// A wholeBuild is one build of a whole program.
type wholeBuild struct {
	*whole.Source
	tools   *toolchain
	headers string // the folder of the Runtime and our own headers
	arch    int
	cancel  <-chan struct{}
	joined  []*unit // the CUDA files, if their device code is compiled as one
}

// Build compiles each CUDA file of a whole program for the device, as Compile does, and all its
// files for the host. Faults in the source are a *driver.CompileError.
func Build(src *whole.Source, with Runtime, arch int, cancel <-chan struct{}) (*Executable, error) {
	tools, err := findToolchain()
	if err != nil {
		return nil, err
	}
	if src.Unsupported != "" {
		return nil, &driver.CompileError{Log: fmt.Sprintf("error: the simulator doesn't support the option %q", src.Unsupported)}
	}
	hasRunner := make(chan struct{})
	go func() {
		defer close(hasRunner)
		_, _ = tools.runner() // the first launch asks again, and reports any failure
	}()
	w := &wholeBuild{Source: src, tools: tools, arch: arch, cancel: cancel}
	if w.headers, err = tools.cache.Unpack(withDeviceHeaders(with)); err != nil {
		return nil, fmt.Errorf("writing the simulator's headers: %w", err)
	}
	x, err := w.build()
	if refused, ok := errors.AsType[*driver.CompileError](err); ok && src.Relocatable && strings.Contains(refused.Log, needsJoining) {
		x, err = w.buildJoined()
	}
	if err != nil {
		return nil, err
	}
	select { // or the first launch would seem to take as long as that build
	case <-hasRunner:
		return x, nil
	case <-cancel:
		return nil, driver.ErrCancelled
	}
}

func (w *wholeBuild) build() (*Executable, error) {
	src := w.Source
	x := &Executable{Units: make([]*Program, len(src.Files)), source: src, joined: w.joined != nil, dropped: map[Line]string{}}
	objects, logs, errs := make([]*object, len(src.Files)+1), make([]string, len(src.Files)), make([]error, len(src.Files)+1)
	var building sync.WaitGroup
	building.Go(func() { objects[len(src.Files)], errs[len(src.Files)] = w.compileRuntime() })
	turns := make(chan struct{}, (runtime.GOMAXPROCS(0)+1)/2)
	for i, file := range src.Files {
		turns <- struct{}{}
		building.Go(func() {
			defer func() { <-turns }()
			x.Units[i], objects[i], logs[i], errs[i] = (&unit{w, file, i}).compile()
		})
	}
	building.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	x.Log = strings.Join(logs, "")
	for _, o := range objects {
		for line, rest := range o.Dropped {
			x.dropped[Line{x.fileName(line.File), line.Number}] = rest
		}
	}
	return x, x.link(w, objects)
}

// withDeviceHeaders adds our headers to a runtime's, less those that stand in for the host's own.
func withDeviceHeaders(with Runtime) map[string]string {
	files := map[string]string{}
	for path, text := range sources() {
		name, ok := strings.CutPrefix(path, "include/")
		if _, err := fs.Stat(embedded, path); ok && (err == nil || strings.HasPrefix(name, "cuda/")) && !slices.Contains([]string{"algorithm", "assert.h"}, name) {
			files[path] = text
		}
	}
	for name := range strings.FieldsSeq(builtIn + ` math_functions.h device_launch_parameters.h cuda_profiler_api.h cuda_device_runtime_api.h
		common_functions.h device_types.h driver_functions.h host_config.h`) {
		files["include/"+name] = "#include <cuda_runtime.h>\n"
	}
	maps.Copy(files, with)
	return files
}

// compile builds both sides. A library's header that is missing counts as empty, since it may be unused.
func (u *unit) compile() (device *Program, host *object, log string, err error) {
	src := driver.Source{Name: u.Name, Line: u.Line, Text: u.Text, Options: u.DeviceOptions}
	for {
		device, host, err = u.bothSides(src)
		failed, ok := errors.AsType[*failedBuild](err)
		if !ok {
			break
		}
		missing := header.Missing(header.FirstError(failed.log))
		if !header.IsLibrary(missing) && !header.IsHostOnly(missing) || strings.HasPrefix(missing, "helper_") || slices.Contains(src.Omitted, missing) {
			return nil, nil, "", &driver.CompileError{Log: explainProgram(failed.log, src)}
		}
		src.Omitted = append(src.Omitted, missing)
	}
	if err != nil {
		return nil, nil, "", err
	}
	if log = host.Log; device != nil {
		log += device.Log
	}
	if !strings.Contains(log, " warning: ") {
		return device, host, "", nil
	}
	return device, host, explain(log, src, nil), nil
}

// bothSides prefers the host's errors, which are about text that is nearly as the user wrote it.
func (u *unit) bothSides(src driver.Source) (device *Program, host *object, err error) {
	b := build{tools: u.tools, source: src, arch: u.arch, cancel: u.cancel, unit: u}
	stop, stopped := make(chan struct{}), make(chan error, 1)
	if forDevice := b; u.Language == whole.CUDA && (u.joined == nil || u.joined[0].number == u.number) {
		forDevice.cancel = stop
		go func() {
			p, err := forDevice.compile()
			if device = p; err == nil {
				err = forDevice.checkJoined()
			}
			stopped <- err
		}()
	} else {
		stopped <- nil
	}
	if host, err = u.compileForHost(b); err == nil {
		select {
		case err = <-stopped:
			return device, host, err
		case <-u.cancel:
			err = driver.ErrCancelled
		}
	}
	close(stop)
	<-stopped
	return nil, nil, err
}

// unsupportedInPrograms comes before unsupported.
var unsupportedInPrograms = []lack{
	{regexp.MustCompile(`\bthrust(/|')`), "Thrust"},
	{regexp.MustCompile(`\bcub(/|')`), "CUB"},
	{regexp.MustCompile(`(?i)'cublas\w+'`), "cuBLAS"},
	{regexp.MustCompile(`(?i)'cufft\w+'`), "cuFFT"},
	{regexp.MustCompile(`(?i)'curand\w*'`), "this part of cuRAND"},
	{regexp.MustCompile(`(?i)'(cusparse|cusolver|cudnn|nccl|npp|nvjpeg|nvml|cupti)\w+'`), "NVIDIA's libraries (cuSPARSE, cuDNN, NCCL, NVML and the like)"},
	{regexp.MustCompile(`'nvrtc\w+'`), "compiling at run time (NVRTC)"},
	{regexp.MustCompile(`'(CU(result|device\w*|context|module|function|stream|event|mem\w+|DA_SUCCESS)|cu(Init|Ctx\w+|Device\w+|Mem[A-Za-z]+|Module\w+|Launch\w+|GetError\w+))'`), "the driver API"},
	{regexp.MustCompile(`'(cuda(Array(_t)?|Malloc\w*Array|ChannelFormatDesc|CreateChannelDesc|\w*(Texture|Surface)\w*|ResourceDesc)|texture|surface)'`), "textures and surfaces"},
	{regexp.MustCompile(`'cudaGraphics\w+'|\bGL/\w+\.h|'cudaGL\w+'`), "OpenGL and other graphics"},
	{regexp.MustCompile(`'cudaIpc\w+'`), "sharing memory between processes (cudaIpc)"},
	{regexp.MustCompile(`'cuda(::\w+)*'`), "this part of libcu++"},
	{regexp.MustCompile(`\bmpi\.h`), "MPI"},
}

var unknownToRuntime = regexp.MustCompile(`^(?:use of undeclared identifier |unknown type name )?'((?:cuda|nvtx)[A-Z]\w*)'(?:$|;| was not declared| does not name| has not been)`)

// explainProgram gives one error if the program needs what the simulator lacks, since the others follow from it.
func explainProgram(log string, src driver.Source) string {
	messages := parseMessages(log, src)
	lacks := slices.Concat(unsupportedInPrograms, unsupported[:len(unsupported)-1])
	for i, m := range messages {
		if m.severity != "error" {
			continue
		}
		text, _, _ := strings.Cut(m.text, "; did you mean")
		if j := slices.IndexFunc(lacks, func(l lack) bool {
			return l.sign.MatchString(text) || isOurs(m.file) && !ourHeader.MatchString(m.file) && l.sign.MatchString(m.file)
		}); j >= 0 {
			if isOurs(m.file) {
				m.file, m.line = cause(messages, i, src)
			}
			return fmt.Sprintf("%s:%d: error: the simulator doesn't support %s, so this program needs a card (%s)\n", m.file, m.line, lacks[j].feature, text)
		}
	}
	text := explain(log, src, nil)
	for _, m := range messages {
		if name := unknownToRuntime.FindStringSubmatch(m.text); name != nil && m.severity == "error" {
			text += "note: if " + name[1] + " is spelt right, the simulator doesn't support it, and this program needs a card\n"
			break
		}
	}
	if missing := header.Missing(log); strings.HasPrefix(missing, "helper_") {
		text += "note: " + missing + " comes with NVIDIA's cuda-samples; add its folder Common, as in -I../cuda-samples/Common\n"
	}
	for _, name := range src.Omitted {
		text += "note: the simulator has no <" + name + ">, so that was left out\n"
	}
	return text
}

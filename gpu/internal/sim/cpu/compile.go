package cpu

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gpunb/gpunb/gpu/internal/cache"
	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/weigh"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// sourceFile stands for Source.Name in what is compiled, so that a cell that runs
// again under a new number is found in the cache.
const sourceFile = "<gpunb source>"

// Program is compiled source, ready to load on any Machine.
type Program struct {
	Log     string   // warnings
	Kernels []Kernel // in the order of Source.Kernels
	Files   []string // the source and the user's own files that it includes

	source  driver.Source
	image   *image
	symbols []signature.Type
	tools   *toolchain

	reading sync.Once
	debug   *debuginfo.File
}

// Kernel describes a __global__ function.
type Kernel struct {
	Name                  string
	Params                []signature.Type
	StaticShared          int  // bytes
	Registers             int  // for each thread, estimated
	Local                 int  // bytes for each thread, estimated
	MaxThreads, MinBlocks int  // from __launch_bounds__; 0 without
	Pure                  bool // it is known to depend only on its arguments and on device memory

	weights   weigh.Kernel
	arrays    int // bytes of its local arrays
	sites     []site
	siteTable []byte // what the runner needs of them
}

// A build is one attempt at compiling a source.
type build struct {
	tools    *toolchain
	source   driver.Source
	arch     int
	cancel   <-chan struct{}
	probe    signature.Probe
	prefix   string
	counting bool
	unit     *unit // set for a file of a whole program
}

// Compile builds src with __CUDA_ARCH__ set to arch, such as 900, or finds it in
// the cache. Faults in the source are a *driver.CompileError.
func Compile(src driver.Source, arch int, cancel <-chan struct{}) (*Program, error) {
	tools, err := findToolchain()
	if err != nil {
		return nil, err
	}
	go tools.runner() //nolint:errcheck // built meanwhile; the first launch asks again and reports any failure

	return header.LeavingOut(src, func(src driver.Source) (*Program, error) {
		p, err := build{tools: tools, source: src, arch: arch, cancel: cancel}.compile()
		if failed, ok := errors.AsType[*failedBuild](err); ok {
			return nil, &driver.CompileError{Log: explain(failed.log, src, unsupported), InHeader: !strings.HasPrefix(header.FirstError(failed.log), sourceFile)}
		} else if err == nil {
			p.Log = explain(p.Log, src, unsupported)
		}
		return p, err
	})
}

// compile tries again where a first failure has a cure. The logs are the compiler's own.
func (b build) compile() (*Program, error) {
	b.counting, b.probe = true, signature.Probe{Kernels: b.source.Kernels, Symbols: b.source.Symbols}
	p, err := b.program()
	var failed *failedBuild
	if errors.As(err, &failed) && b.unit == nil && header.MissesCommonName.MatchString(failed.log) {
		b.prefix = header.CommonNames
		p, err = b.program()
	}
	if errors.As(err, &failed) && failed.onlyInProbe() {
		b.probe.Shallow = true
		p, err = b.program()
	}
	// Counting can garble the compiler's messages, or stumble on syntax that it doesn't know.
	if errors.As(err, &failed) && failed.rewritten {
		b.counting, b.probe.Shallow = false, true
		p, err = b.program()
	}
	return p, err
}

// A failedBuild holds the compiler's own messages.
type failedBuild struct {
	log       string
	rewritten bool // they are about the rewritten source
}

func (f *failedBuild) Error() string { return f.log }

func (f *failedBuild) onlyInProbe() bool {
	for line := range strings.Lines(f.log) {
		if strings.Contains(line, " error: ") && !strings.HasPrefix(line, signature.ProbeFile) {
			return false
		}
	}
	return true
}

// tool runs the compiler, and turns its refusal into a *failedBuild.
func (b *build) tool(input string, rewritten bool, args ...string) (stdout, log string, err error) {
	stdout, log, err = b.tools.run(b.cancel, input, args...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		if log == "" {
			log = b.tools.command[0] + ": " + exit.Error()
		}
		err = &failedBuild{log: log, rewritten: rewritten}
	}
	return stdout, log, err
}

func (b *build) program() (*Program, error) {
	options, err := parseOptions(b.source.Options)
	if err != nil {
		return nil, err
	}
	var assembly string
	var unweighed error
	var weighing sync.WaitGroup
	weighing.Go(func() { assembly, unweighed = b.optimise(options) })
	defer weighing.Wait()
	rewritten, log, err := b.rewrite(options, false)
	if err != nil {
		return nil, err
	}
	flags := slices.Concat(b.tools.codeFlags(), b.unit.deviceFlags(), []string{options.standard})
	if b.source.GoNames != nil { // Go cannot misalign, and that check would keep each slice in memory, at three times the cost
		flags = append(flags, "-fno-sanitize=alignment")
	}
	img, err := b.cached(rewritten, flags)
	if err == nil {
		err = img.checkShared(b.arch)
	}
	if err != nil {
		return nil, err
	}
	params, symbols, err := b.probe.Parse(img.Probes)
	if err != nil {
		return nil, err
	}
	names := b.source.Kernels
	if b.source.GoNames != nil {
		names = b.source.GoNames
	} else if b.unit != nil {
		if names, params, err = img.instances(); err != nil {
			return nil, err
		}
	}
	p := &Program{Log: log + img.Log, Files: rewritten.Files, source: b.source, image: img, symbols: symbols, tools: b.tools}
	if weighing.Wait(); errors.Is(unweighed, driver.ErrCancelled) {
		return nil, unweighed
	} else if unweighed != nil || !b.counting {
		p.Log += fmt.Sprintf("%s:%d: warning: the simulator could not count this code's arithmetic, so its times will be too short\n", b.source.Name, max(b.source.Line, 1))
	}
	weights := img.weigh(assembly, rewritten.Sites)
	for i, e := range img.Entries {
		k := Kernel{Name: names[i], Params: params[i], StaticShared: e.StaticShared, MaxThreads: e.MaxThreads, MinBlocks: e.MinBlocks, Pure: e.Pure, arrays: e.Arrays}
		if k.weights.Sites = make([]weigh.Site, rewritten.Sites); unweighed == nil && len(weights[i].Sites) == rewritten.Sites {
			k.weights = weights[i]
		}
		k.Fit(MaxRegisters)
		p.Kernels = append(p.Kernels, k)
	}
	return p, nil
}

func (b *build) preprocess(o options, weighing bool) (text string, side instrument.Side, log string, err error) {
	flags, err := header.Omitting(b.tools.cache, b.source.Omitted)
	if err != nil {
		return "", side, "", err
	}
	if weighing {
		flags = append(flags, "-D__GPUNB_WEIGHING")
	}
	if b.arch != 0 {
		flags = append(flags, "-D__CUDA_ARCH__="+strconv.Itoa(b.arch))
	}
	side, language := instrument.Kernels, []string{"-xc++", o.standard}
	if b.unit == nil {
		text, flags = b.text(o.directives), append(flags, "-isystem", filepath.Join(b.tools.sources, "include"))
	} else {
		text, side = b.unit.text(b, o.directives)
		if flags = append(flags, b.unit.preprocessorFlags()...); b.unit.Language == whole.C {
			language = []string{"-xc"}
		}
	}
	text, log, err = b.tool(text, false, slices.Concat(language, []string{
		"-E", "-fsigned-char", "-fno-show-column", "-fdiagnostics-color=never", "-Ulinux", "-Uunix",
	}, flags, o.includes, []string{"-"})...)
	return text, side, log, err
}

// rewrite preprocesses and instruments the source.
func (b *build) rewrite(o options, weighing bool) (rewritten instrument.Result, log string, err error) {
	text, side, log, err := b.preprocess(o, weighing)
	if err != nil {
		return rewritten, "", err
	}
	aliases := map[string]string{}
	if b.unit == nil || !b.unit.onDisk() {
		_, quoted, _ := strings.Cut(strings.TrimSpace(signature.LineDirective(b.source.Name, 1)), "1 ")
		aliases[quoted] = strconv.Quote(sourceFile)
	}
	if rewritten, err = instrument.Source(text, aliases, side, b.counting); err != nil {
		err = &failedBuild{log: err.Error()}
	}
	return rewritten, log, err
}

// text returns the user's text with all that goes around it.
func (b *build) text(directives string) string {
	source := b.source
	source.Text = strings.TrimPrefix(source.Text, "\ufeff")
	var s strings.Builder
	s.WriteString("#include <gpunb/prelude.h>\n" + b.prefix + directives + "#include <assert.h>\n" + source.Numbered() + b.probe.Source())
	for i, e := range b.probe.Expressions() {
		fmt.Fprintf(&s, "void (*__gpunb_keep_%d)() = &%s;\n", i, e)
	}
	for i, name := range source.Kernels {
		fmt.Fprintf(&s, `extern "C" __attribute__((no_sanitize("thread", "alignment"))) void %s%d(const char *__a) { __gpunb::__enter(&%s, __a); }`+"\n", entryPrefix, i, name)
	}
	for i, name := range source.Symbols {
		fmt.Fprintf(&s, "const volatile void *%s%d = &%s;\n", symbolPrefix, i, name)
	}
	return s.String() + "#include <gpunb/epilogue.h>\n"
}

func (b *build) cached(rewritten instrument.Result, flags []string) (*image, error) {
	key := cache.Digest(append(flags, b.tools.version, rewritten.Text, fmt.Sprint(rewritten.Variables))...)
	return cache.Value(b.tools.cache, key, func(dir string) (*image, error) {
		object, library := filepath.Join(dir, "kernels.o"), filepath.Join(dir, "kernels.so")
		_, log, err := b.tool(rewritten.Text, true, append(flags, "-xc++-cpp-output", "-o", object, "-")...)
		if err != nil {
			return nil, err
		}
		link := []string{"-shared", "-nostdlib", "-Wl,-Bsymbolic-functions,-z,norelro,-z,noexecstack,--eh-frame-hdr", "-o", library, object}
		if b.unit != nil {
			more, err := withoutHostCode(object, rewritten.Variables)
			if err != nil {
				return nil, err
			}
			link = append(link, more...)
		}
		if _, _, err := b.tool("", false, link...); err != nil {
			return nil, err
		}
		img, err := b.readImage(object, library, rewritten.Variables)
		if err == nil {
			img.Key, img.Log = key, log+img.Log
		}
		return img, err
	})
}

package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/cuda"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// Module is a compiled CUDA C++ source or %%kernel cell: its kernels and its device variables.
type Module struct {
	source     *source
	kernels    []*Kernel // those that the source spells out, in its order
	log        string
	watched    atomic.Bool // one of its kernels has had a watch
	succession succession
	origin     *Module // of a variant (variant.go)

	mu     sync.Mutex
	byName map[string]*Kernel // also the instances and variants asked for since
	loads  map[loadKey]*loaded
}

// A loadKey names the whole source on a device or, with extra set, a later
// compilation for one more kernel.
type loadKey struct {
	d     *Device
	extra string
}

type loaded struct {
	guard     // retired once it has been replaced
	module    *Module
	source    driver.Source
	functions map[string]*function
	symbols   map[string]*Symbol
	mutable   bool // it has a variable that is not const
	log, ptx  string
}

// Compile compiles CUDA C++ for the current device and loads it. Options are
// NVRTC's, such as "-DN=4", "-Iinclude" or "--use_fast_math". The toolkit's headers
// and files in the working directory can be included.
func Compile(src string, options ...string) *Module {
	return internals{}.Compile("kernel.cu", 1, src, options)
}

// Compile is for text that starts at a line of the named file or cell. If that fails, host code beside the kernels is left out.
func (internals) Compile(name string, line int, text string, options []string) (m *Module) {
	e, failed := errors.AsType[*Error](Try(func() { m = compile(name, line, text, options) }))
	if !failed {
		return m
	}
	if kernels := signature.WithoutHostCode(text); e.Log != "" && kernels != text && strings.Contains(kernels, "__global__") {
		return compile(name, line, kernels, options)
	}
	panic(e)
}

func compile(name string, line int, text string, options []string) *Module {
	m := &Module{source: newSource(name, line, text, options), byName: map[string]*Kernel{}, loads: map[loadKey]*loaded{}}
	for _, decl := range m.source.kernels {
		if m.byName[decl.Name] == nil {
			k := m.newKernel(decl.Name)
			m.byName[k.name], m.kernels = k, append(m.kernels, k)
		}
	}
	d := Current()
	l := m.loadOn(d, "")
	m.log = l.log
	m.kernels = slices.DeleteFunc(m.kernels, func(k *Kernel) bool {
		if f := l.functions[k.name]; f != nil || k.template {
			k.last.Store(f)
			return false
		}
		delete(m.byName, k.name)
		if m.overloaded(k.name) {
			m.log = strings.TrimSpace(m.log + "\nwarning: " + overloadAdvice(k.name))
		}
		return true
	})
	return m
}

func (m *Module) newKernel(name string) *Kernel {
	k := &Kernel{module: m, name: name, inGo: m.source.goKernel(name)}
	k.template = k.inGo != nil && k.inGo.Instances != nil
	plain, _, _ := strings.Cut(name, "<")
	for _, decl := range m.source.kernels {
		if decl.Name == plain {
			k.params, k.template = decl.Params, decl.Template && name == plain
			break
		}
	}
	return k
}

func (m *Module) overloaded(name string) bool {
	n := 0
	for _, decl := range m.source.kernels {
		if decl.Name == name {
			n++
		}
	}
	return n > 1
}

func overloadAdvice(name string) string {
	return "several kernels are called " + name + ", so none can be launched; give each its own name"
}

// Kernels returns the kernels and kernel templates that the source and its local
// includes spell out. One that a macro makes is found only by [Module.Kernel].
func (m *Module) Kernels() []*Kernel { return slices.Clone(m.kernels) }

// Kernel returns a kernel by its C++ name, such as "scale", "ns::scale" or "sum<float, 256>".
func (m *Module) Kernel(name string) *Kernel {
	op := "Kernel " + name
	if m.source.translated == nil {
		name = signature.Canonical(name)
	}
	m.mu.Lock()
	k := m.byName[name]
	m.mu.Unlock()
	if k != nil {
		return k
	}
	if m.overloaded(name) {
		panic(newError(op, driver.NotFound, "%s", overloadAdvice(name)))
	}
	if m.source.translated != nil && m.source.goKernel(name) == nil {
		panic(newError(op, driver.NotFound, "the cell has no kernel of that name; %s", offer(m.names())))
	}
	d := Current()
	var l *loaded
	err := Try(func() { l = m.loadOn(d, name) })
	if e, ok := errors.AsType[*Error](err); ok {
		plain, _, _ := strings.Cut(name, "<")
		if e.Log != "" && m.source.translated == nil && !m.newKernel(plain).template {
			panic(newError(op, driver.NotFound, "the source has no kernel of that name; %s", offer(m.names())))
		}
		e.Op = op
		panic(e)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName[name] == nil {
		m.byName[name] = m.newKernel(name)
		m.byName[name].last.Store(l.functions[name])
	}
	return m.byName[name]
}

func (m *Module) names() []string {
	var names []string
	for _, k := range m.kernels {
		names = append(names, k.name)
	}
	return names
}

func offer(names []string) string {
	if len(names) == 0 {
		return "it has none"
	}
	return "it has " + strings.Join(names, ", ")
}

// Log returns the compiler's warnings.
func (m *Module) Log() string { return m.log }

func (m *Module) String() string { return "module with kernels: " + strings.Join(m.names(), ", ") }

// loadOn returns the compilation on d that holds the named kernel, or the main one for "".
func (m *Module) loadOn(d *Device, kernel string) *loaded {
	m.mu.Lock()
	defer m.mu.Unlock()
	main := m.loads[loadKey{d: d}]
	if main == nil {
		main = m.build(d, m.everything(), m.source.translated == nil)
		m.loads[loadKey{d: d}] = main
	}
	if kernel == "" || main.functions[kernel] != nil || slices.ContainsFunc(m.kernels, func(k *Kernel) bool { return k.name == kernel }) {
		return main
	}
	if main.mutable {
		main = m.extend(d, main, kernel)
		m.loads[loadKey{d: d}] = main
		return main
	}
	key := loadKey{d, kernel}
	if m.loads[key] == nil {
		src := m.source.Source
		src.Kernels = []string{kernel}
		m.loads[key] = m.build(d, src, false)
	}
	return m.loads[key]
}

func (m *Module) everything() driver.Source {
	src := m.source.Source
	for _, k := range m.kernels {
		if !k.template {
			src.Kernels = append(src.Kernels, k.name)
		}
	}
	for _, decl := range m.source.symbols {
		if !slices.Contains(src.Symbols, decl.Name) {
			src.Symbols = append(src.Symbols, decl.Name)
		}
	}
	return src
}

// build compiles src. With guessed set its names come from a scan, and those that the compiler doesn't know are dropped.
func (m *Module) build(d *Device, src driver.Source, guessed bool) *loaded {
	var c call
	defer c.end()
	c.begin(d, "Compile")
	c.waits(record.NoStream) // loading code may wait for the device
	if src = m.source.inC(src); src.GoNames != nil && len(src.GoNames) == 0 {
		return &loaded{module: m} // all its kernels are generic
	}
	compiled, err := d.drv.Compile(src, interrupt.Done())
	if _, bad := errors.AsType[*driver.CompileError](err); bad && guessed {
		if src, err = m.dropUnknown(&c, src); err == nil {
			compiled, err = d.drv.Compile(src, interrupt.Done())
		}
	}
	if bad, ok := errors.AsType[*driver.CompileError](err); ok {
		err = &driver.CompileError{Log: m.source.quoted(bad.Log)}
	}
	c.check(err)
	l := &loaded{module: m, source: src, functions: map[string]*function{}, symbols: map[string]*Symbol{}, log: m.source.quoted(compiled.Log), ptx: compiled.PTX}
	for i, name := range src.Kernels {
		if src.GoNames != nil {
			name = src.GoNames[i]
		}
		l.functions[name] = newFunction(d, m.newKernel(name), compiled.Kernels[i], l)
		if m.origin == nil {
			hook.Notify().Compiled(name, m.source.hash)
		}
	}
	for i, name := range src.Symbols {
		l.symbols[name] = newSymbol(d, l, compiled.Symbols[i])
		l.mutable = l.mutable || !compiled.Symbols[i].Type.Const
	}
	c.note(record.Call{})
	return l
}

// dropUnknown removes the names that an #if left out or that are overloaded, by halving.
// If the source fails even with no names, that error is the user's own, with no follow-ups.
func (m *Module) dropUnknown(c *call, src driver.Source) (driver.Source, error) {
	bare := src
	bare.Kernels, bare.Symbols = nil, nil
	if _, err := c.d.drv.Compile(bare, interrupt.Done()); err != nil {
		return src, err
	}
	var genuine error // a fault in a kernel that shows only once the kernel is used
	var known func(names []string, list *[]string) []string
	known = func(names []string, list *[]string) []string {
		if len(names) == 0 {
			return nil
		}
		*list = names
		_, err := c.d.drv.Compile(bare, interrupt.Done())
		*list = nil
		bad, failed := errors.AsType[*driver.CompileError](err)
		if !failed {
			c.check(err)
			return names
		}
		if len(names) == 1 {
			if list == &bare.Kernels && !m.overloaded(names[0]) && !unknownName(bad.Log, names[0]) {
				genuine = cmp.Or(genuine, err)
			}
			return nil
		}
		return slices.Concat(known(names[:len(names)/2], list), known(names[len(names)/2:], list))
	}
	src.Kernels, src.Symbols = known(src.Kernels, &bare.Kernels), known(src.Symbols, &bare.Symbols)
	return src, genuine
}

// unknownName reports whether NVRTC or the host's compiler says that a name, or its namespace, is not declared.
func unknownName(log, name string) bool {
	name, _, _ = strings.Cut(name, "<")
	part := "[\"'‘](" + strings.ReplaceAll(regexp.QuoteMeta(name), "::", "|") + ")[\"'’]"
	return regexp.MustCompile(part + ` (is undefined|was not declared|has not been declared|is not a member)|` +
		`(no member( named)?|undeclared identifier) ` + part + `|name followed by "::" must be`).MatchString(log)
}

func (m *Module) ptx(f *function) string {
	if f.loaded.ptx != "" {
		return f.loaded.ptx
	}
	ptx, err := cuda.PTX(f.loaded.source, f.d.props.Major, f.d.props.Minor, interrupt.Done())
	f.d.check(fmt.Sprint("PTX ", f.name), err)
	return ptx
}

// CardCheck returns a function that gives NVRTC's errors in a source, or nil on a card, which gives them itself.
func (internals) CardCheck(name string, line int, text string, options []string) func() string {
	d := Current()
	if !d.Simulated() {
		return nil
	}
	src := newSource(name, line, text, options)
	return func() string {
		log, kernels := cuda.Refusal(src.Source, d.props.Major, d.props.Minor), src.Source
		if log != "" {
			if kernels.Text = signature.WithoutHostCode(src.Text); kernels.Text != src.Text {
				log = cuda.Refusal(kernels, d.props.Major, d.props.Minor)
			}
		}
		return src.quoted(log)
	}
}

package gpu

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// A kernel that was written in Go arrives as CUDA C, and is compiled and launched as any other.
// It goes by its Go name, a slice passes its length too, and a generic one has its instances ready.

var lineDirective = regexp.MustCompile(`(?m)^#line .*`)

// CompileGo loads a program on the current device or, if lazily is set, leaves that to its first use.
func (internals) CompileGo(p *bridge.GoProgram, lazily bool) *Module {
	s := &source{Source: driver.Source{Name: p.Name, Line: p.Line, Options: []string{"-w"}}, texts: p.Sources, translated: p}
	// A cell that runs again unchanged has another number, and the same kernels.
	s.hash = fmt.Sprintf("%x", sha256.Sum256([]byte(lineDirective.ReplaceAllString(strings.Join(p.Units, ""), ""))))
	m := &Module{source: s, byName: map[string]*Kernel{}, loads: map[loadKey]*loaded{}}
	for _, declared := range p.Kernels {
		k := m.newKernel(declared.Name)
		m.byName[k.name], m.kernels = k, append(m.kernels, k)
	}
	if !lazily {
		m.log = m.loadOn(Current(), "").log
	}
	return m
}

func (internals) Load(m *Module) { m.loadOn(Current(), "") }

// goKernel returns what a name stands for in translated source, or nil.
func (s *source) goKernel(name string) *bridge.GoKernel {
	if s.translated == nil {
		return nil
	}
	for i, k := range s.translated.Kernels {
		if k.Name == name {
			return &s.translated.Kernels[i]
		}
		if j := slices.IndexFunc(k.Instances, func(in bridge.GoKernel) bool { return in.Name == name }); j >= 0 {
			return &k.Instances[j]
		}
	}
	return nil
}

// inC returns what to compile for the kernels that src names.
func (s *source) inC(src driver.Source) driver.Source {
	if s.translated == nil {
		return src
	}
	src.GoNames, src.Kernels = append([]string{}, src.Kernels...), nil
	for _, name := range src.GoNames {
		k := s.goKernel(name)
		src.Text, src.Kernels = s.translated.Units[k.Unit], append(src.Kernels, k.Symbol)
	}
	return src
}

// CUDA returns the text that was compiled for a kernel.
func (internals) CUDA(k *Kernel) string { return k.on(Current()).loaded.source.Text }

// takeGoParameters drops the lengths from the parameters that a launch has arguments for.
func (f *function) takeGoParameters(k *bridge.GoKernel) {
	lengths := f.params[len(k.Params):]
	f.params = f.params[:len(k.Params)]
	for i, p := range f.params {
		if p.inGo, p.layout.name = k.Params[i].Text, k.Params[i].Like; k.Params[i].Slice {
			p.length, lengths = lengths[0].offset, lengths[1:]
		}
	}
}

func goPrototype(k *bridge.GoKernel) string {
	var params []string
	for _, p := range k.Params {
		params = append(params, p.Text)
	}
	return k.Name + "(" + strings.Join(params, ", ") + ")"
}

var goAliases = map[string]string{"byte": "uint8", "rune": "int32"}

// goInstance is Of for a generic kernel.
func (k *Kernel) goInstance(types []string) *Kernel {
	types = strings.FieldsFunc(strings.Join(types, ","), func(r rune) bool { return r == ',' || r == ' ' })
	for i, t := range types {
		if plain, ok := goAliases[t]; ok {
			types[i] = plain
		}
	}
	name := k.name + "[" + strings.Join(types, ", ") + "]"
	if k.module.source.goKernel(name) == nil {
		panic(invalid("Of", "there is no %s; %s", name, k.offerInstances()))
	}
	return k.module.Kernel(name)
}

func (k *Kernel) offerInstances() string {
	const most = 16
	var names []string
	for _, in := range k.inGo.Instances {
		names = append(names, in.Name)
	}
	if len(names) > most {
		names = append(names[:most], "and more")
	}
	return "there are " + strings.Join(names, ", ") + ". For a type that is newer than the kernel, run the kernel's cell again"
}

// infer returns the instance of a generic kernel that suits some arguments best. A buffer's
// type counts for more than a number's, which may be that of an untyped constant.
func (k *Kernel) infer(args []any) *Kernel {
	const op, bufferWeight = "Launch ", 1 << 16
	if len(args) != len(k.inGo.Params) {
		panic(invalid(op+k.name, "it takes %d arguments, not %d: %s", len(k.inGo.Params), len(args), goPrototype(k.inGo)))
	}
	scores := make([]int, len(k.inGo.Instances))
	for i := range args {
		like, weight := "", bufferWeight
		arg := hide(&args[i])
		if m, ok := arg.(deviceMemory); ok && m.memory() != nil && m.memory().elem != nil {
			like = m.memory().elem.name
		} else if t := reflect.TypeOf(arg); t != nil && t.Kind() == reflect.Slice {
			like = t.Elem().String()
		} else if t != nil {
			like, weight = t.String(), 1
		}
		for j := range scores {
			if k.inGo.Instances[j].Params[i].Like == like {
				scores[j] += weight
			}
		}
	}
	best := slices.Index(scores, slices.Max(scores))
	if slices.Contains(scores[best+1:], scores[best]) {
		panic(invalid(op+k.name, "the arguments' types don't choose an instance of %s; change them, or name one with Of: %s", goPrototype(k.inGo), k.offerInstances()))
	}
	k.noteUse()
	return k.module.Kernel(k.inGo.Instances[best].Name)
}

// tellOfNoShared comes before a launch. The panic that it foresees would only say that a slice is empty.
func (k *Kernel) tellOfNoShared(d *Device, shape Shape) {
	const text = "%s calls simt.DynamicShared, and this launch gives it no memory. Ask for some, as in gpu.Grid(blocks, threads).Shared(bytes)."
	if k.inGo != nil && k.inGo.DynamicShared && shape.SharedBytes == 0 && d.first(text+k.name, object{}, runningCell()) {
		notice.Printf(text, k.name)
	}
}

// panicked says which kernel a card's report of a panic is about, if only one may be.
func (d *Device) panicked(report string) string {
	launches := d.unfinished(false)
	defer d.syncs.Add(1) // the wait has failed, and so would leave them as suspects for the next panic
	if len(launches) != 1 || launches[0].Kernel == replayName {
		return "a kernel " + report + d.suspects()
	}
	message := "kernel " + launches[0].Kernel + " " + report
	if site := launches[0].Site.String(); site != "" {
		message += ". Launched at " + site
	}
	return message
}

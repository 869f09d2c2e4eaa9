package gpu

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/signature"
)

// A variant is a kernel compiled again for bench.Tune, with other macros or template arguments. Each
// has a module of its own, so that many compile at once, and is out of date when its origin is.

// CheckVariants says why a kernel cannot have variants with these macros and so many template arguments, or returns "".
func (internals) CheckVariants(k *Kernel, macros []string, arguments int) string {
	switch {
	case k == nil || k.module == nil:
		return "the kernel is nil; get one from %%cuda, %%kernel or gpu.Compile"
	case k.template && arguments == 0:
		return k.name + " is a template; give an axis made with AsTemplate for each argument, or tune one instance from Of"
	case !k.template && arguments > 0:
		return k.name + " is not a template; leave AsTemplate out, or use AsDefine for a macro"
	case k.inGo != nil && len(macros) > 0:
		return k.name + " is written in Go, which has no macros; make " + macros[0] + " an argument of the kernel"
	}
	for _, name := range macros {
		word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
		if !slices.ContainsFunc(k.module.source.texts, func(f counted.File) bool { return word.MatchString(f.Text) }) {
			return fmt.Sprintf("the source of %s never uses %s, so defining it would change nothing; check its spelling", k.name, name)
		}
	}
	return ""
}

// Variant compiles a variant for the current device, unless that has been done. Many may compile at once.
func (internals) Variant(k *Kernel, macros []bridge.Macro, arguments []any) *Kernel {
	if k.inGo != nil && len(arguments) > 0 {
		return k.Of(arguments...)
	} else if len(macros)+len(arguments) == 0 {
		return k
	}
	name, origin := k.name, k.module.root()
	if len(arguments) > 0 {
		name = signature.Canonical(instanceName(name, spelt(arguments)))
	}
	src := k.module.source.with(macros)
	key := fmt.Sprintf("%s %q", name, src.Options)
	origin.mu.Lock()
	v := origin.byName[key]
	if v == nil {
		m := &Module{source: src, origin: origin, loads: map[loadKey]*loaded{}}
		v = m.newKernel(name)
		m.kernels, m.byName, origin.byName[key] = []*Kernel{v}, map[string]*Kernel{name: v}, v
	}
	origin.mu.Unlock()
	var log string
	if e, failed := errors.AsType[*Error](Try(func() { log = v.module.loadOn(Current(), "").log })); failed {
		for _, m := range macros {
			if e.Log != "" && regexp.MustCompile(`\b(int|unsigned|long|size_t|float|double|bool|auto)\s+`+m.Name+`\b`).MatchString(src.Text) {
				e.Message = fmt.Sprintf("the source declares %s, so it cannot be a macro too; make it a #define", m.Name)
			}
		}
		panic(e)
	}
	for _, m := range macros {
		if regexp.MustCompile(`redefinition of macro "` + m.Name + `"|["'‘]` + m.Name + `["'’] (macro )?redefined`).MatchString(log) {
			panic(invalid("Compile", "a header defines %s too, and its value would win; put that line between #ifndef %[1]s and #endif", m.Name))
		}
	}
	return v
}

// with returns the source with macros set, in place of its own values for them.
func (s *source) with(macros []bridge.Macro) *source {
	v := *s
	for _, m := range macros {
		v.Text = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*define[ \t]+`+m.Name+`([ \t].*[^\\\n]|[ \t]?)$`).ReplaceAllString(v.Text, "")
		v.Options = slices.DeleteFunc(slices.Clone(v.Options), func(o string) bool { return strings.HasPrefix(o+"=", "-D"+m.Name+"=") })
		v.Options = append(v.Options, "-D"+m.Name+"="+m.Value)
	}
	return &v
}

func (m *Module) root() *Module {
	if m.origin != nil {
		return m.origin
	}
	return m
}

// Inherit gives a variant's device variables the values that those of k have now.
func (internals) Inherit(variant, k *Kernel) {
	if variant.module == k.module || len(k.module.source.symbols) == 0 {
		return
	}
	d := Current()
	from, to := k.module.loadOn(d, ""), variant.module.loadOn(d, "")
	var c call
	defer c.end()
	c.begin(d, "Tune")
	for name, s := range from.symbols {
		if t := to.symbols[name]; t != nil && !t.v.like(&s.v) && s.v.alloc.filled.Load() != nil {
			c.invalid("the device variable %s has another size or type in this candidate, and cannot take over its values; keep it the same, or pass a buffer", name)
		}
	}
	c.waits(record.AllStreams)
	d.copyVariables(c.op, to, from)
}

func (v *view) like(other *view) bool { return v.n == other.n && v.elem.name == other.elem.name }

// copyVariables waits for the device, and sets the variables that two compilations have in common.
func (d *Device) copyVariables(op string, to, from *loaded) {
	d.check(op, d.drv.Sync(interrupt.Done()))
	for name, s := range from.symbols {
		if t, a := to.symbols[name], s.v.alloc; t != nil && t.v.like(&s.v) && !a.constant {
			move := driver.Copy{Direction: driver.DeviceToDevice, Dst: t.v.alloc.ptr, Src: a.ptr, Width: a.size, Rows: 1}
			d.check(op, d.drv.Copy(driver.DefaultStream, move, 0, nil))
		}
	}
	d.check(op, d.drv.Sync(interrupt.Done()))
}

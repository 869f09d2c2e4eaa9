package worker

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/cell"
	"github.com/gpunb/gpunb/kernel/internal/front"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

// kernels follows the kernels that magics have declared, for as long as anything holds
// them. One is outdated once its name has another source, or one of its headers, or of the
// declarations that it uses, has changed.
type kernels struct {
	all    []*kernel
	latest map[string]*kernel
	told   *sync.Map // the notices of the running cell
	uses   editions  // of the Go kernels that are about to be added
	loans  loans
}

type kernel struct {
	value      weak.Pointer[gpu.Kernel]
	name, hash string
	entry      *wire.Entry // of the magic, which its other kernels share
	uses       editions
	reported   string // the fault that the user heard of when it arose
}

// add takes the kernels among what a magic has defined.
func (ks *kernels) add(e *wire.Entry, defined map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		if value, ok := defined[name].(*gpu.Kernel); ok {
			if ks.latest == nil {
				ks.latest = map[string]*kernel{}
			}
			k := &kernel{value: weak.Make(value), name: name, entry: e}
			if e.InGo() {
				k.uses = ks.uses
			}
			k.hash, _, _ = host.Origin(value.Module())
			ks.all, ks.latest[name] = append(ks.all, k), k
		}
	}
}

// succeed comes before a name is given to a kernel. That follows the name's last kernel, and those of its cell's last run.
func (nb *notebook) succeed(name string, k *gpu.Kernel) {
	if nb.run == nil {
		return
	}
	for _, other := range slices.Sorted(maps.Keys(nb.kernels.latest)) {
		rerun := nb.session.Declarer(other) == nb.run.Cell()
		if old := nb.kernels.latest[other]; old.value.Value() != nil && old.entry.Count != nb.count && (rerun || other == name) {
			// A notebook that is run again from its top fills them again before it launches.
			if lost := host.Succeed(k.Module(), old.value.Value().Module(), rerun); nb.run.Edited && !nb.replaying {
				tell(lost)
			}
		}
	}
}

// outdated is a kernel with what is wrong with it.
type outdated struct {
	*kernel
	value   *gpu.Kernel
	now     *kernel  // the latest of its name
	headers []string // and declarations, that have changed since that was compiled
	gone    string   // the words for that, if its cell no longer declares it
	cell    string   // that declared its name last

	holder, holderCell string // a variable that still has it, if one is known
}

// survey returns the kernels that are outdated, and ends the watch on the others.
func (ks *kernels) survey(s *cell.Session) (list []outdated) {
	changed := map[*wire.Entry][]string{}
	ks.all = slices.DeleteFunc(ks.all, func(k *kernel) bool {
		value, now := k.value.Value(), ks.latest[k.name]
		if value == nil {
			return true
		}
		if _, known := changed[k.entry]; !known && k.hash == now.hash {
			_, changed[k.entry], _ = host.Origin(value.Module())
			borrowed, _ := ks.loans.changed(k.entry.Loan)
			if changed[k.entry] = append(changed[k.entry], borrowed...); k.uses != nil {
				changed[k.entry], _ = k.uses.changed(s.Scope)
			}
		}
		o := outdated{kernel: k, value: value, now: now, headers: changed[k.entry], gone: s.LeftOver(k.name), cell: s.CellOf(k.name)}
		if o.gone != "" || k.hash != now.hash || len(o.headers) > 0 {
			list = append(list, o)
		} else {
			k.reported = ""
			host.Watch(value, nil)
		}
		return false
	})
	return list
}

// fault words what is wrong with using the kernel by way of holder, and how to mend it by running a cell again.
func (o outdated) fault(holder, rerun string) string {
	switch {
	case o.gone != "" && rerun == "":
		return o.gone
	case o.gone != "":
		return fmt.Sprintf("%s runs the kernel %s, which %s no longer declares. Change %s and run it again.", holder, o.name, o.cell, rerun)
	case o.hash != o.now.hash:
		return fmt.Sprintf("%s still runs the old %s, which In[%d] has replaced. Run %s again.", holder, o.name, o.now.entry.Count, rerun)
	case rerun != "":
		return fmt.Sprintf("%s runs %s, which was compiled before %s changed. Run In[%d] again, and then %s.", holder, o.name, baseNames(o.headers), o.now.entry.Count, rerun)
	}
	return fmt.Sprintf("%s was compiled before %s changed. Run In[%d] again.", o.name, baseNames(o.headers), o.now.entry.Count)
}

func baseNames(paths []string) string {
	var names []string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			path = filepath.Base(path)
		}
		names = append(names, path)
	}
	return front.List(names)
}

// used words the fault of a launch, or of the replay of a graph.
func (o outdated) used(g *gpu.Graph) string {
	switch {
	case g != nil:
		return o.fault(graphName(g), capturer(g))
	case o.hash != o.now.hash && o.gone == "":
		return o.fault(cmp.Or(o.holder, "This launch"), cmp.Or(o.holderCell, "the cell that stored the kernel"))
	}
	return o.fault("", "")
}

// watch has each use of an outdated kernel told, once in a cell.
func (ks *kernels) watch(s *cell.Session, run *front.Run) {
	told := ks.told
	for _, o := range ks.survey(s) {
		value, saidGone := o.value, run.Told(o.name)
		for _, v := range s.Variables() {
			if k, ok := v.Value.(*gpu.Kernel); ok && o.hash != o.now.hash {
				if slices.Contains(host.KernelsOf(k), value) {
					o.holder, o.holderCell = v.Name, s.CellOf(v.Name)
				}
			}
		}
		o.value = nil // the watch must not keep the kernel alive
		var graphs sync.Map
		host.Watch(value, func(g *gpu.Graph) {
			if _, seen := graphs.LoadOrStore(weak.Make(g), true); !seen && (!saidGone || g != nil) {
				tellOnce(told, o.used(g))
			}
		})
	}
}

// leftBehind describes the kernels that have just become outdated, and the variables that hold them.
func (ks *kernels) leftBehind(s *cell.Session, run *front.Run, withdrawn []string) (lines []string) {
	add := func(o outdated, line string, g *gpu.Graph) {
		if _, seen := ks.told.Load(o.used(g)); !seen && !slices.Contains(lines, line) && len(lines) < maxSites {
			lines = append(lines, line)
		}
	}
	for _, o := range ks.survey(s) {
		fault := fmt.Sprint(o.now.hash, o.headers, o.gone != "")
		if o.reported == fault {
			continue
		}
		// A notebook that is run again from its top repeats kernels and headers that later cells had replaced.
		if o.reported = fault; run.Unchanged && (o.hash == o.now.hash || o.entry.Code != o.now.entry.Code) {
			continue
		}
		if o.kernel == o.now && o.named(s) && (o.gone == "" || slices.Contains(withdrawn, o.name) && !run.Told(o.name)) {
			add(o, o.fault("", ""), nil)
		}
		for _, v := range s.Variables() {
			if v.Name != o.name && slices.Contains(host.KernelsOf(v.Value), o.value) {
				rerun := s.CellOf(v.Name)
				g, isGraph := v.Value.(*gpu.Graph)
				if isGraph {
					rerun = capturer(g)
				}
				add(o, o.fault(v.Name, rerun), g)
			}
		}
	}
	return lines
}

// recompile compiles the kernels again whose headers or declarations an edited cell has rewritten. It
// leaves those with device variables, whose values would be lost, for leftBehind to name.
func (nb *notebook) recompile() (lines []string) {
	if !nb.run.Edited {
		return nil
	}
	due := map[*wire.Entry][]string{}
	var order []*wire.Entry
	for _, o := range nb.kernels.survey(nb.session) {
		_, _, hasVariables := host.Origin(o.value.Module())
		_, edited := o.uses.changed(nb.session.Scope)
		if o.entry.Loan != nil {
			_, edited = nb.kernels.loans.changed(o.entry.Loan)
		}
		if o.kernel != o.now || o.gone != "" || hasVariables || !edited && !slices.ContainsFunc(o.headers, nb.rewrote) || !o.named(nb.session) {
			continue
		}
		if due[o.entry] == nil {
			order = append(order, o.entry)
		}
		due[o.entry] = append(due[o.entry], o.name)
	}
	var done []string
	for _, e := range order {
		var defined map[string]any
		again := *e
		again.Recompiled, again.Names = true, due[e]
		if err := guard(func() (err error) { defined, err = nb.rerunMagic(again); return err }); err != nil {
			lines = append(lines, fmt.Sprintf("In[%d] no longer compiles: %s", e.Count, firstError(err)))
			continue
		}
		maps.DeleteFunc(defined, func(name string, value any) bool {
			return !slices.Contains(due[e], name) || nb.session.Assign(name, value) != nil
		})
		if again.Loan = nb.kernels.loans.take(); e.InGo() || again.Loan != nil || e.Loan != nil { // a restore reads a header as it is by then, but goes through each version of a declaration
			nb.link.send(wire.Event{Kind: wire.Declared, Entry: &again})
		}
		if nb.kernels.add(&again, defined); len(defined) > 0 {
			done = append(done, fmt.Sprintf("%s (In[%d])", front.List(slices.Sorted(maps.Keys(defined))), e.Count))
		}
	}
	return slices.Insert(lines, 0, front.DeclaredAgain(done))
}

// named reports whether the kernel's name still stands for it.
func (o outdated) named(s *cell.Session) bool {
	return slices.ContainsFunc(s.Variables(), func(v cell.Variable) bool {
		held, _ := v.Value.(*gpu.Kernel)
		return v.Name == o.name && held == o.value
	})
}

// firstError returns the line of a compiler's log that has its first error.
func firstError(err error) string {
	lines := strings.Split(err.Error(), "\n")
	return lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error:") }), 0)]
}

// noteWrite records that the running cell has had %%writefile write a file.
func (nb *notebook) noteWrite(args string) {
	if nb.id == "" {
		return
	}
	if key := [2]string{nb.id, args}; nb.writers[key] {
		nb.rewritten = append(nb.rewritten, args)
	} else {
		nb.writers[key] = true
	}
}

// rewrote reports whether the running cell has written a header, as it did when it last ran.
func (nb *notebook) rewrote(path string) bool {
	return slices.ContainsFunc(nb.rewritten, func(args string) bool { return strings.Contains(args, filepath.Base(path)) })
}

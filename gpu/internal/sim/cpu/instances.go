package cpu

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpunb/gpunb/gpu/internal/debuginfo"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
)

// enterPrefix starts the names of __gpunb_enter's instances, in the runtime's launch.h.
const enterPrefix = "_Z13__gpunb_enterI"

// withoutHostCode prepares the device's side of a whole program for the linker, and returns the flags
// with which that keeps only what kernels reach. The host's initialisers must neither run nor count.
func withoutHostCode(objectFile string, variables map[string]instrument.Space) (flags []string, err error) {
	data, err := os.ReadFile(objectFile)
	if err != nil {
		return nil, err
	}
	object, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var header elf.Header64
	if _, err := binary.Decode(data, binary.LittleEndian, &header); err != nil {
		return nil, err
	}
	for i, s := range object.Sections {
		if s.Type == elf.SHT_INIT_ARRAY || s.Type == elf.SHT_FINI_ARRAY {
			const flagsAt, exclude = 8, 1 << 31
			binary.LittleEndian.PutUint64(data[header.Shoff+uint64(i)*uint64(header.Shentsize)+flagsAt:], uint64(s.Flags)|exclude)
		}
	}
	symbols, err := object.Symbols()
	exported := "{ global: __gpunb_dynamic_shared*;"
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && elf.ST_BIND(s.Info) != elf.STB_LOCAL && variables[sourceName(s.Name)] != 0 {
			exported += fmt.Sprintf(" %q;", s.Name)
		}
	}
	script := objectFile + ".exports"
	err = errors.Join(err, os.WriteFile(objectFile, data, 0o600), os.WriteFile(script, []byte(exported+" local: *; };"), 0o600))
	return []string{"-Wl,--gc-sections", "-Xlinker", "--version-script=" + script}, err
}

// readInstances makes an entry of each kernel that a whole program defines or instantiates,
// and refuses one that reaches something of the host's.
func (img *image) readInstances(object *elf.File, linked map[string]elf.Symbol, locals map[string]int, variables map[string]instrument.Space) error {
	symbols, err := object.Symbols()
	if err != nil {
		return err
	}
	g, err := readGraph(object, symbols)
	byName, debug := map[string]elf.Symbol{}, debuginfo.Parse(img.Library)
	for _, s := range symbols {
		byName[s.Name] = s
	}
	say := func(pc uint64, format string, args ...any) string {
		at := debuginfo.Line{File: "<stdin>", Line: 1}
		if lines := slices.DeleteFunc(debug.Lines(pc), func(l debuginfo.Line) bool { return isOurs(l.File) }); len(lines) > 0 {
			at = lines[0]
		}
		return fmt.Sprintf("%s:%d: %s\n", strings.TrimPrefix(at.File, at.Folder+"/"), at.Line, fmt.Sprintf(format, args...))
	}
	isKernel := func(name string) bool { return strings.HasPrefix(name, "__gpunb_line_") }
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || !slices.ContainsFunc(g.within[s.Section], isKernel) {
			continue
		}
		e, reached := entry{Symbol: s.Name, Kernel: linked[s.Name].Value}, g.reached(s.Section)
		if e.Kernel == 0 {
			return errors.New("whole programs need a linker that knows the attribute retain: install binutils 2.36 or later")
		}
		e.measure(img, reached, locals)
		e.Pure = !slices.ContainsFunc(reached, func(name string) bool {
			isStatic := strings.HasPrefix(name, "_ZZ") && isWritable(object, byName[name])
			return isStatic || slices.Contains([]string{"__gpunb_clock", "__gpunb_timer", "__gpunb_malloc", "__gpunb_free"}, name)
		})
		for _, name := range reached {
			switch used := byName[name]; {
			case signature.IsProbe(name) && !strings.Contains(name, "."):
				e.Probe = name
			case strings.HasPrefix(name, enterPrefix) && !strings.Contains(name, "."):
				e.Offset = linked[name].Value
			case strings.HasPrefix(name, instrument.HostLabel):
				img.Log += say(linked[name].Value, "warning: kernel %s calls this function, which nvcc refuses, since it is for the host; declare it __host__ __device__", kernelName(s.Name))
			case name == "" || strings.HasPrefix(name, "."):
			case name == "_ZSt4cout" || name == "_ZSt4cerr":
				return &failedBuild{log: say(e.Kernel, "error: kernel %s uses %s, which is for the host; a kernel prints with printf", kernelName(s.Name), demangle.Filter(name))}
			case used.Section == elf.SHN_UNDEF && elf.ST_BIND(used.Info) != elf.STB_WEAK && (!isProvided(name) || strings.HasPrefix(name, "__cxa_throw")):
				return &failedBuild{log: say(e.Kernel, "error: kernel %s uses %s, which is either for the host or defined in another file; "+
					needsJoining, kernelName(s.Name), demangle.Filter(name))}
			case isWritable(object, used) && !notTheUsers.MatchString(name) && variables[sourceName(name)] == 0:
				return &failedBuild{log: say(e.Kernel, "error: kernel %s uses %s, which is a variable of the host's; "+
					"pass it as an argument, or declare it constexpr, __constant__ or __device__", kernelName(s.Name), demangle.Filter(name))}
			}
		}
		img.Entries = append(img.Entries, e)
	}
	return err
}

// isWritable reports whether a symbol is a variable whose value is not known when compiling.
func isWritable(object *elf.File, s elf.Symbol) bool {
	if elf.ST_TYPE(s.Info) != elf.STT_OBJECT || s.Section == elf.SHN_UNDEF || int(s.Section) >= len(object.Sections) {
		return false
	}
	section := object.Sections[s.Section]
	return section.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(section.Name, ".data.rel.ro")
}

// notTheUsers matches the names of functions' static variables, and of what a compiler adds.
var notTheUsers = regexp.MustCompile(`^(_ZZ|_ZGV|_ZT|__|DW\.)`)

// instances returns the name and the parameters of each entry of a whole program.
func (img *image) instances() (names []string, params [][]signature.Type, err error) {
	for _, e := range img.Entries {
		types, err := signature.Parameters(e.Probe)
		if err != nil {
			return nil, nil, fmt.Errorf("reading the parameters of kernel %s: %w", kernelName(e.Symbol), err)
		}
		names, params = append(names, kernelName(e.Symbol)), append(params, types)
	}
	return names, params, nil
}

// sameOnBothSides undoes what rewriting for the device does to names.
var sameOnBothSides = strings.NewReplacer("__gpunb_unnamed::", "", "(anonymous namespace)::", "", instrument.Main, "main")

func kernelName(symbol string) string {
	return sameOnBothSides.Replace(demangle.Filter(symbol, demangle.NoParams))
}

// identity returns what a kernel or a variable is called on both sides.
func identity(symbol string) string {
	symbol, _, _ = strings.Cut(symbol, ".") // an optimiser's copy
	return sameOnBothSides.Replace(demangle.Filter(symbol))
}

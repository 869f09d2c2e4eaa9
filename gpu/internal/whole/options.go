package whole

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Simulated is what nvcc's options mean to the simulator. Only harmless ones reach the host's compiler.
type Simulated struct {
	DeviceOptions        []string // in NVRTC's spelling. Their macros, folders and standard hold for the host too.
	HostFlags, LinkFlags []string
	OpenMP               bool
	Relocatable          bool   // device code may use what another file defines
	LinksLibraries       bool   // from folders that the options name
	StreamPerThread      bool   // each host thread has a default stream of its own
	Unsupported          string // the first option that the simulator cannot follow
}

// shortNames gives one name to each option that takes a value.
var shortNames = map[string]string{
	"include-path": "I", "isystem": "I", "system-include": "I", "define-macro": "D", "undefine-macro": "U", "library": "l", "library-path": "L",
	"pre-include": "include", "optimize": "O", "output-file": "o", "compiler-options": "Xcompiler", "gpu-architecture": "arch", "gpu-code": "code",
	"generate-code": "gencode", "compiler-bindir": "ccbin", "relocatable-device-code": "rdc", "ptxas-options": "Xptxas", "linker-options": "Xlinker",
	"threads": "t", "machine": "m",
}

// These lists have a space around each name.
const (
	withValue = " I D U l L O o m t x include std maxrregcount default-stream Xcompiler Xptxas Xlinker Xcudafe Xfatbin arch code gencode ccbin rdc cudart " +
		"Werror keep-dir diag-suppress fmad ftz prec-div prec-sqrt dopt "
	harmless = " g debug G device-debug lineinfo generate-line-info w disable-warnings use_fast_math extended-lambda expt-extended-lambda " +
		"expt-relaxed-constexpr restrict Wno-deprecated-gpu-targets Wno-deprecated-declarations Wall allow-unsupported-compiler res-usage resource-usage " +
		"extra-device-vectorization forward-unknown-to-host-compiler v verbose keep save-temps src-in-ptx dlto link "
)

var (
	joined         = regexp.MustCompile(`^-([IDULl])=?(.+)$|^-([Om])(\d+)$`)
	nvidiaLibrary  = regexp.MustCompile(`^(cu(da|blas|fft|rand|sparse|solver|dnn)|nv)`)
	codeGeneration = regexp.MustCompile(`^-(O[0-3sg]?|Ofast|m(arch|tune)=\w+|m(avx|sse|fma)[\w.]*|f(no-)?(fast-math|strict-aliasing|unroll-loops|permissive|wrapv|omit-frame-pointer|tree-vectorize))$`)
	onlyReports    = regexp.MustCompile(`^-(W[\w=+-]*|w|g\d?|fPI[CE]|fpi[ce]|pthread|pipe|m64|std=(c|gnu)\+\+(0x|03|11|14|17)|pedantic|rdynamic|Wl,-rpath.*|export-dynamic)$`)
)

func has(list, name string) bool { return strings.Contains(list, " "+name+" ") }

// parse adds options to s, and returns the files among args.
func (s *Source) parse(args []string) (files []string, allCUDA bool, err error) {
	for i := 0; i < len(args); i++ {
		arg, from := args[i], i
		if !strings.HasPrefix(arg, "-") {
			if LanguageOf(arg) == 0 {
				return nil, false, fmt.Errorf("%q is neither an option nor a .cu, .cpp or .c file; headers need only -I, and the program's own arguments go after --", arg)
			}
			files = append(files, arg)
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if short, ok := shortNames[name]; ok {
			name = short
		} else if m := joined.FindStringSubmatch(arg); m != nil && !has(harmless, name) {
			name, value, hasValue = m[1]+m[3], m[2]+m[4], true
		}
		if has(withValue, name) && !hasValue {
			if i++; i == len(args) {
				return nil, false, fmt.Errorf("the option %s needs a value after it", arg)
			}
			value = args[i]
		}
		allCUDA = allCUDA || name == "x" && value == "cu"
		if !s.add(name, value) && s.Unsupported == "" {
			s.Unsupported = strings.Join(args[from:i+1], " ")
		}
		if name != "o" {
			s.Options = append(s.Options, args[from:i+1]...)
		}
	}
	return files, allCUDA, nil
}

// add reports whether the simulator can follow an option.
func (s *Simulated) add(name, value string) bool {
	switch name {
	case "I":
		for folder := range strings.SplitSeq(value, ",") {
			// The toolkit's own headers would hide the simulator's.
			if _, err := os.Stat(filepath.Join(folder, "cuda_runtime_api.h")); err != nil {
				s.DeviceOptions = append(s.DeviceOptions, "-I"+folder)
			}
		}
	case "D", "U":
		s.StreamPerThread = s.StreamPerThread || name == "D" && strings.HasPrefix(value, "CUDA_API_PER_THREAD_DEFAULT_STREAM")
		s.DeviceOptions = append(s.DeviceOptions, "-"+name+value)
	case "include", "std", "maxrregcount":
		s.DeviceOptions = append(s.DeviceOptions, "--"+name+"="+value)
	case "O":
		return s.addForHost("-O" + value)
	case "l":
		if !nvidiaLibrary.MatchString(value) {
			s.LinkFlags = append(s.LinkFlags, "-l"+value)
		}
	case "L":
		s.LinkFlags, s.LinksLibraries = append(s.LinkFlags, "-L"+value), true
	case "rdc":
		s.Relocatable = value == "true"
	case "default-stream":
		s.StreamPerThread = value == "per-thread"
		return slices.Contains([]string{"per-thread", "legacy", "null"}, value)
	case "Xcompiler":
		ok := true
		for _, flag := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`, "'`, r) }) {
			ok = s.addForHost(flag) && ok
		}
		return ok
	default:
		return has(withValue, name) || has(harmless, name) || s.addForHost(strings.TrimSuffix("-"+name+"="+value, "="))
	}
	return true
}

func (s *Simulated) addForHost(flag string) bool {
	switch {
	case flag == "-fopenmp":
		s.OpenMP, s.HostFlags, s.LinkFlags = true, append(s.HostFlags, flag), append(s.LinkFlags, flag)
	case codeGeneration.MatchString(flag):
		s.HostFlags = append(s.HostFlags, flag)
	case len(flag) > 2 && (flag[:2] == "-D" || flag[:2] == "-I"):
		return s.add(flag[1:2], flag[2:])
	default:
		return onlyReports.MatchString(flag)
	}
	return true
}

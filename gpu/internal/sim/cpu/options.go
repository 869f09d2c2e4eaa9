package cpu

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// preprocessorOptions maps NVRTC's options that take a value to one spelling each.
var preprocessorOptions = map[string]string{
	"D": "-D", "define-macro": "-D", "U": "-U", "undefine-macro": "-U",
	"I": "-I", "include-path": "-I", "include": "-include", "pre-include": "-include",
}

// ignoredOptions steer a card's code generation or NVRTC's messages, and change no result here.
const ignoredOptions = " arch gpu-architecture use_fast_math ftz prec-sqrt prec-div fmad maxrregcount G device-debug lineinfo generate-line-info " +
	"restrict default-device device-as-default-execution-space extra-device-vectorization Xptxas ptxas-options dopt Ofc Ofast-compile " +
	"rdc relocatable-device-code dc device-c dw device-w ewp extensible-whole-program w disable-warnings device-int128 device-float128 " +
	"diag-suppress diag-warn diag-error err-no no-err-no display-error-number no-display-error-number brief-diag brief-diagnostics " +
	"minimal split-compile builtin-move-forward builtin-initializer-list modify-stack-limit no-source-include no-cache "

// options is what NVRTC's options mean here. Nothing else reaches the host's
// compiler, so an option cannot make it load a plug-in or write a file.
type options struct {
	standard   string
	includes   []string // -I flags
	directives string   // macros and included files. They follow the prelude, which they could otherwise break.
}

func parseOptions(list []string) (options, error) {
	o := options{standard: "-std=gnu++17"}
	for i := 0; i < len(list); i++ {
		option := strings.TrimSpace(list[i])
		name, value, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
		if len(option) > 2 && option[0] == '-' && strings.Contains("DUI", option[1:2]) {
			name, value = option[1:2], strings.TrimLeft(option[2:], "= ")
		}
		switch kind := preprocessorOptions[name]; {
		case !strings.HasPrefix(option, "-"):
		case kind != "":
			if value == "" && i+1 < len(list) {
				i++
				value = list[i]
			}
			if value == "" || strings.ContainsAny(value, "\r\n") {
				return o, &driver.CompileError{Log: fmt.Sprintf("error: option %q needs a name after it, on one line", option)}
			}
			o.add(kind, value)
			continue
		case name == "std" && value == "c++20":
			o.standard = "-std=gnu++20"
			continue
		case name == "std" && strings.Contains(" c++03 c++11 c++14 c++17 ", " "+value+" "), strings.Contains(ignoredOptions, " "+name+" "):
			continue
		}
		return o, &driver.CompileError{Log: fmt.Sprintf("error: unknown option %q: the options are NVRTC's, such as -DN=4, -I/path, -std=c++20 and --use_fast_math", option)}
	}
	return o, nil
}

func (o *options) add(kind, value string) {
	switch kind {
	case "-I":
		o.includes = append(o.includes, "-I"+filepath.Clean(value)+"/")
	case "-D":
		name, text, found := strings.Cut(value, "=")
		if !found {
			text = "1"
		}
		o.directives += "#define " + name + " " + text + "\n"
	case "-U":
		o.directives += "#undef " + value + "\n"
	default:
		o.directives += `#include "` + value + "\"\n"
	}
}

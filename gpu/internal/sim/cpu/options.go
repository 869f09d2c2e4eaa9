package cpu

import (
	"fmt"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// preprocessorOptions maps NVRTC's options that take a value to the host compiler's.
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

// translateOptions returns the host compiler's flags for NVRTC's options. Nothing
// else reaches that compiler, so an option cannot make it load a plug-in or write a file.
func translateOptions(options []string) (preprocessing []string, standard string, err error) {
	standard = "-std=gnu++17"
	for i := 0; i < len(options); i++ {
		option := strings.TrimSpace(options[i])
		name, value, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
		if len(option) > 2 && option[0] == '-' && strings.Contains("DUI", option[1:2]) {
			name, value = option[1:2], strings.TrimLeft(option[2:], "= ")
		}
		switch flag := preprocessorOptions[name]; {
		case !strings.HasPrefix(option, "-"):
		case flag != "":
			if value == "" && i+1 < len(options) {
				i++
				value = options[i]
			}
			if value == "" || value[0] == '@' || value[0] == '-' {
				return nil, "", &driver.CompileError{Log: fmt.Sprintf("error: option %s needs a name after it", option)}
			}
			preprocessing = append(preprocessing, flag, value)
			continue
		case name == "std" && value == "c++20":
			standard = "-std=gnu++20"
			continue
		case name == "std" && strings.Contains(" c++03 c++11 c++14 c++17 ", " "+value+" "), strings.Contains(ignoredOptions, " "+name+" "):
			continue
		}
		return nil, "", &driver.CompileError{Log: fmt.Sprintf("error: unknown option %q: the options are NVRTC's, such as -DN=4, -I/path, -std=c++20 and --use_fast_math", option)}
	}
	return preprocessing, standard, nil
}

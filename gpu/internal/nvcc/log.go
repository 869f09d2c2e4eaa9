package nvcc

import (
	"regexp"

	"github.com/gpunb/gpunb/gpu/internal/cuda"
)

// rewordings give the messages of the host's compiler, the linker and nvcc itself the form of a CompileError's.
var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?m)^(collect2: .*|compilation terminated\.|\S*ld: .*: in function .*)\n`), ""},
	{regexp.MustCompile(`: fatal error: `), ": error: "},
	{regexp.MustCompile(`(?m)^(?:\S*ld: )?(.+?:\d+)(?::\(\.\S+\))?(?: \(discriminator \d+\))?: (undefined reference|multiple definition)`), "$1: error: $2"},
	{regexp.MustCompile(`(?m)^(nvcc|ptxas|nvlink) (fatal|error) *: `), "error: "},
	{regexp.MustCompile(`(?m)^/\S*/(In\[\d+\]:)`), "$1"}, // the linker puts a folder before a cell's name
}

func tidy(log string) string {
	for _, r := range rewordings {
		log = r.from.ReplaceAllString(log, r.to)
	}
	return cuda.TidyLog(log)
}

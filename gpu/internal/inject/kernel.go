package inject

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A kernel is what a mangled name tells.
type kernel struct {
	name      string // without scopes, and without template arguments if those are long
	onlyReads []bool // by parameter: it points to const
}

const longestName = 48

var (
	scope        = regexp.MustCompile(`(\w+|\(anonymous namespace\))::`)
	constPointer = regexp.MustCompile(`const( volatile)?\*( (restrict|const))*$`)
)

func parseKernel(mangled string) (k kernel) {
	spell := func(options ...demangle.Option) string {
		return demangle.Filter(mangled, append(options, demangle.MaxLength(16))...)
	}
	short := func(options ...demangle.Option) string {
		return scope.ReplaceAllString(spell(append(options, demangle.NoParams)...), "")
	}
	if k.name = cmp.Or(short(), "kernel"); len(k.name) > longestName {
		k.name = short(demangle.NoTemplateParams)
	}
	list, ok := strings.CutSuffix(spell(), ")")
	for i, end, depth := len(list)-1, len(list), 0; ok && i >= 0 && depth >= 0; i-- {
		switch list[i] {
		case ')', '>':
			depth++
		case '(', '<':
			depth--
		}
		if depth < 0 || depth == 0 && list[i] == ',' {
			k.onlyReads, end = append([]bool{constPointer.MatchString(list[i+1 : end])}, k.onlyReads...), i
		}
	}
	return k
}

package header

import "strings"

// JoinOptions respells "-I dir", "-D N=4" and their long forms as one word each.
func JoinOptions(options []string) []string {
	short := map[string]string{"-I": "-I", "--include-path": "-I", "-D": "-D", "--define-macro": "-D", "-U": "-U", "--undefine-macro": "-U"}
	var joined []string
	for i := 0; i < len(options); i++ {
		o := strings.TrimSpace(options[i])
		end := strings.IndexAny(o+" ", " =")
		if flag, ok := short[o[:end]]; ok {
			if end == len(o) && i+1 < len(options) {
				i++
				o += " " + options[i]
			}
			o = flag + strings.TrimSpace(o[min(end+1, len(o)):])
		}
		if o != "" {
			joined = append(joined, o)
		}
	}
	return joined
}

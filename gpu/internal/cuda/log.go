package cuda

import (
	"regexp"
	"strings"
)

var (
	diagnostic = regexp.MustCompile(`(?m)^(\S.*?)\((\d+)\): (?:catastrophic |internal )?(error|warning|note|remark)(?: #[\w-]+)?:`)
	noise      = regexp.MustCompile(`(?m)^(\d+ (catastrophic )?errors? detected in .*|Compilation terminated\.|Remark: The warnings can be suppressed.*|\s*)\n`)
	// libcu++ and the stand-ins define some of the C library's macros alike, but in other words.
	redefined   = regexp.MustCompile(`(?m)^.*warning.*redefinition of macro .* of \S.*/source-[0-9a-f]{32}/.*\n( .*\n)*`)
	standInPath = regexp.MustCompile(`/[^\s()]*/source-[0-9a-f]{32}/`)
	probeEntry  = regexp.MustCompile(`(?m)^\s*// \.(globl|weak)\s+_Z13__gpunb_probe\w+\n|^(\.visible |\.weak )?\.entry _Z13__gpunb_probe(?s:.*?)^}\n`)
)

// TidyLog gives NVRTC's and nvcc's diagnostics the form that other compilers use, and drops its summaries.
func TidyLog(log string) string {
	log = standInPath.ReplaceAllString(redefined.ReplaceAllString(log, ""), "")
	log = diagnostic.ReplaceAllString(log, "$1:$2: $3:")
	return strings.TrimSpace(noise.ReplaceAllString(log+"\n", ""))
}

// withoutFollowUps drops the complaints about the names that we asked for, if the
// source itself has errors: they only follow from those. Otherwise the first says it all.
func withoutFollowUps(log, source string) string {
	if rest, ok := strings.CutPrefix(log, "__nv_name_map:"); ok {
		first, _, _ := strings.Cut(rest, "\n")
		return strings.TrimLeft(first, "0123456789: ")
	}
	before, _, _ := strings.Cut(log, "\n__nv_name_map:")
	if strings.Contains(before, source+":") && strings.Contains(before, ": error:") {
		return before
	}
	return log
}

func withoutProbes(ptx string) string { return probeEntry.ReplaceAllString(ptx, "") }

// withoutLines drops what -lineinfo adds to PTX.
func withoutLines(ptx string) string {
	ptx, _, _ = strings.Cut(ptx, "\t.section\t.debug_str")
	var kept strings.Builder
	for line := range strings.Lines(ptx) {
		if !strings.HasPrefix(line, "\t.loc\t") && !strings.HasPrefix(line, "\t.file\t") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

package cpu

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/header"
	"github.com/gpunb/gpunb/gpu/internal/signature"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu/instrument"
)

var (
	diagnostic = regexp.MustCompile(`^(.+?):(\d+):(?:\d+:)? +(?:(?:fatal )?(error|warning|note): )?(.*)$`)
	flagNote   = regexp.MustCompile(` \[-[Wf][^\]]*\]$`)
)

// A lack is a feature that the simulator doesn't have, and what a message shows of a source that uses it.
type lack struct {
	sign    *regexp.Regexp
	feature string
}

var unsupported = []lack{
	{regexp.MustCompile(`\bmma\.h|\bwmma\b|\bnvcuda\b`), "tensor cores (WMMA)"},
	{regexp.MustCompile(`\b(cuda(Texture|Surface)Object_t|tex[123]D\w*|surf[123]D\w*)\b|'texture'`), "textures and surfaces"},
	{regexp.MustCompile(`\b(cub|thrust)/|\b(curand|cublas|cufft)\w*\.h|'(cub|thrust|curand(_\w+|State\w*)|cublas[A-Z]\w*|cufft[A-Z]\w*)'`), "CUDA's libraries (CUB, Thrust, cuRAND's host API and the like)"},
	{regexp.MustCompile(`\bcuda/\w|cuda_(pipeline|awbarrier)\w*\.h`), "this part of libcu++"},
	{regexp.MustCompile(`cuda_fp[468]\.h`), "floating-point types of fewer than 16 bits"},
	{regexp.MustCompile(`\b(this_cluster|cluster_group|__cluster_dims__)\b`), "thread block clusters"},
	{regexp.MustCompile(`'cuda(Malloc|Free|Memcpy|Memset|DeviceSynchronize|Error_t|GetLastError)\w*'`), "host code here: keep only device code, and allocate, copy and launch from Go"},
}

// unsupportedIn returns the feature that a message is about, or "". A missing file of the user's own is about none.
func unsupportedIn(message string, lacks []lack) string {
	if file := header.Missing(message); file != "" && !header.IsLibrary(file) {
		return ""
	}
	for _, u := range lacks {
		if u.sign.MatchString(message) {
			return u.feature
		}
	}
	return ""
}

// isOurs reports whether a file is one of the simulator's or the system's, rather than the user's.
func isOurs(file string) bool {
	return file == signature.ProbeFile || strings.HasSuffix(file, "/"+signature.ProbeFile) || file == "<stdin>" ||
		ourHeader.MatchString(file) || strings.Contains(file, "/include/c++/") || strings.Contains(file, "/usr/include/")
}

var ourHeader = regexp.MustCompile(`/source-[0-9a-f]{32}/`)

// A message is an error, a warning or a note, or with no severity a step in instantiating a template.
type message struct {
	file           string
	line           int
	severity, text string
}

const configure, brackets = "'void __gpunb::__configure(dim3, dim3, size_t, cudaStream_t)'", "<<<blocks, threads, shared bytes, stream>>>"

// inUsersWords takes out of a message what the simulator put into the source.
var inUsersWords = strings.NewReplacer(", unsigned int site", "", " __attribute__((flatten))", "", "__gpunb_unnamed::", "", instrument.Main, "main",
	"function "+configure, brackets, configure, brackets,
	"static assertion failed: the simulator", "the simulator")

func parseMessages(log string, src driver.Source) []message {
	var all []message
	for line := range strings.Lines(log) {
		m := diagnostic.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if m == nil || strings.Contains(m[1], " from ") {
			continue
		}
		n, _ := strconv.Atoi(m[2])
		text := inUsersWords.Replace(m[4])
		all = append(all, message{strings.Replace(m[1], sourceFile, src.Name, 1), n, m[3], flagNote.ReplaceAllString(text, "")})
	}
	return all
}

// explain rewords the compiler's log so that every message is at a line of the user's own.
func explain(log string, src driver.Source, lacks []lack) string {
	messages := parseMessages(log, src)
	userErrors := slices.ContainsFunc(messages, func(m message) bool { return m.severity == "error" && m.file != signature.ProbeFile })
	var b strings.Builder
	seen := map[message]bool{}
	var parts []cxx.Part
	if src.GoNames == nil { // otherwise the numbers are those of Go's lines, not of the text's
		parts = cxx.Parts(src.Name, src.Line, src.Text)
	}
	var quoted message // the place of the last line of source that was shown
	shown := false     // the last error or warning was
	for i, m := range messages {
		if m.severity == "" || m.severity == "note" && (!shown || isOurs(m.file)) {
			continue
		}
		// After a mistake of the user's, the probe only repeats it.
		if shown = m.file != signature.ProbeFile || m.severity == "error" && !userErrors; !shown {
			continue
		}
		if isOurs(m.file) {
			m.file, m.line = cause(messages, i, src)
		}
		if shown = !seen[m]; !shown {
			continue
		}
		seen[m] = true
		if feature := unsupportedIn(m.text, lacks); feature != "" && m.severity == "error" {
			m.text = "the simulator doesn't support " + feature + " (" + m.text + ")"
		}
		fmt.Fprintf(&b, "%s:%d: %s: %s\n", m.file, m.line, m.severity, m.text)
		if code, at := cxx.LineOf(parts, m.file, m.line), (message{file: m.file, line: m.line}); code != "" && m.severity != "note" && len(code) < 300 && at != quoted {
			quoted = at
			fmt.Fprintf(&b, "    %s\n", code)
		}
	}
	if b.Len() == 0 && (strings.Contains(log, "error") || len(messages) == 0) {
		return strings.ReplaceAll(log, sourceFile, src.Name)
	}
	return b.String()
}

// cause finds the user's line that led to message i: g++ names it before, and clang in a note after.
func cause(messages []message, i int, src driver.Source) (file string, line int) {
	for j := i - 1; j >= 0 && messages[j].severity == ""; j-- {
		if !isOurs(messages[j].file) {
			return messages[j].file, messages[j].line
		}
	}
	for j := i + 1; j < len(messages) && messages[j].severity == "note"; j++ {
		if !isOurs(messages[j].file) {
			return messages[j].file, messages[j].line
		}
	}
	return src.Name, max(src.Line, 1)
}

package quote

import (
	"regexp"
	"strings"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

var pipelineCall = regexp.MustCompile(`gpu\.Pipeline(Into)?[(\[]`)

// IsPipeline reports whether a line calls gpu.Pipeline or PipelineInto, whose own calls the user cannot edit.
func IsPipeline(l *record.Log, site callsite.Site) bool {
	return l.Language == record.Go && pipelineCall.MatchString(l.Text(site))
}

// Covers reports whether a launch's line gives each item a thread, by gpu.Cover or its kin.
func Covers(l *record.Log, site callsite.Site) bool {
	return strings.Contains(l.Text(site), "gpu.Cover")
}

var leavesLoop = regexp.MustCompile(`\bif\b[^{]*\{\s*(break|return)\b`)

// leavesCLoop also takes a test without braces, and the end of a do loop. A return is nearly always for an error.
var leavesCLoop = regexp.MustCompile(`\bif\b[^{;]*\{?\s*break\b|\}\s*while\b`)

// IsItem reports whether a PyTorch operator hands Python a number.
func IsItem(operator string) bool {
	return operator == "aten::item" || operator == "aten::_local_scalar_dense"
}

// NeedsResult reports whether a PyTorch operator that waits does so because it cannot go on without the
// result, as the test of a tensor or a mask's selection does. The others fetch a number, or copy.
func NeedsResult(operator string) bool {
	return operator != "" && !IsItem(operator) && operator != "aten::to" && operator != "aten::_to_copy" && operator != "aten::copy_"
}

// Decides reports whether the code at or just after a wait goes on to test whether to stop.
func Decides(l *record.Log, wait record.Place) bool {
	var text strings.Builder
	for s := wait.Site; s.Line <= wait.Line+record.LinesAfter; s.Line++ {
		text.WriteString(l.Text(s) + "\n")
	}
	if l.Language != record.Go {
		return NeedsResult(wait.Operator) || leavesCLoop.MatchString(text.String())
	}
	return leavesLoop.MatchString(text.String())
}

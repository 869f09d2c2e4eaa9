package rule

import (
	"fmt"
	"slices"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/quote"
)

// pipelines returns the lines that call gpu.Pipeline.
func pipelines(l *record.Log) (sites []record.Place) {
	for _, line := range l.Code {
		if quote.IsPipeline(l, line.Site) {
			sites = append(sites, record.Place{Site: line.Site})
		}
	}
	return sites
}

// editable returns the proposals that a user can carry out. Of gpu.Pipeline, only the arguments can
// be changed, and it keeps its own work in order.
func editable(l *record.Log, proposals []proposal) (kept []proposal) {
	sites := pipelines(l)
	for _, p := range proposals {
		if slices.Contains(sites, p.Site) || slices.ContainsFunc(p.Ops, func(op int) bool { return slices.Contains(sites, l.Place(op)) }) {
			if p.Fix = p.inPipeline; p.Fix == "" {
				continue
			}
		} else {
			p.inPipeline = ""
		}
		kept = append(kept, p)
	}
	return kept
}

// pipelineFix says to give a Pipeline some streams, and perhaps as many chunks.
func pipelineFix(l *record.Log, op, streams int, chunks bool) string {
	fix := fmt.Sprintf("Make %s %s, and pass them to the Pipeline%s", newStreams.in(l, streams), beforehand.in(l), at(l.Place(op)))
	if chunks {
		return fmt.Sprintf("%s, with %d chunks.", fix, streams)
	}
	return fix + "."
}

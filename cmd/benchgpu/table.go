package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"
)

// median is NaN for no values.
func median(values []float64) float64 { return stats.Sample{Xs: values}.Quantile(0.5) }

// A target judges our figure by a peer's. It returns the result and the aim in words.
type target func(ours, theirs float64) (result, aim string, met bool)

func atMost(ratio float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.3f×", ours/theirs), fmt.Sprintf("≤ %g×", ratio), ours <= ratio*theirs
	}
}

func atLeast(ratio float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.3f×", ours/theirs), fmt.Sprintf("≥ %g×", ratio), ours >= ratio*theirs
	}
}

func faster(times float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%.2f× faster", theirs/ours), fmt.Sprintf("> %g×", times), theirs > times*ours
	}
}

func within(us float64) target {
	return func(ours, theirs float64) (string, string, bool) {
		return fmt.Sprintf("%+.2f µs", ours-theirs), fmt.Sprintf("≤ %g µs", us), math.Abs(ours-theirs) <= us
	}
}

func limit(most float64, unit string) target {
	return func(ours, _ float64) (string, string, bool) {
		return fmt.Sprintf("%.4g%s", ours, unit), fmt.Sprintf("≤ %g%s", most, unit), ours <= most
	}
}

func none(ours, _ float64) (string, string, bool) { return fmt.Sprint(ours), "0", ours == 0 }

type row struct {
	work, unit   string
	ours         string
	peer, theirs string
	target       target
}

func rows() []row {
	all := []row{
		{"Launch from a cell", "µs", "cell/launch_us", "C++", "c++/launch_issue_us", atMost(1.3)},
		{"Launch from a cell", "µs", "cell/launch_us", "CuPy", "cupy/launch_issue_us", faster(1)},
		{"Launch from compiled Go", "µs", "go/launch_us", "C++", "c++/launch_issue_us", atMost(1.05)},
		{"Allocations in that launch", "", "go/allocations", "", "", none},
		{"Graph replay, a node", "µs", "cell/graph_node_us", "C++", "c++/graph_node_drained_us", atMost(1.05)},
		{"Pinned upload", "GB/s", "cell/h2d_pinned_GBps", "C++", "c++/h2d_pinned_GBps", atLeast(0.98)},
		{"Pinned download", "GB/s", "cell/d2h_pinned_GBps", "C++", "c++/d2h_pinned_GBps", atLeast(0.98)},
	}
	for chunks := 1; chunks <= 64; chunks *= 2 {
		all = append(all, row{fmt.Sprint("Pipeline, chunks: ", chunks), "ms", fmt.Sprintf("cell/pipeline_%d_ms", chunks), "C++", fmt.Sprintf("c++/pipeline_%d_ms", chunks), atMost(1.02)})
	}
	const up, down = "c++/h2d_pageable_GBps", "c++/d2h_pageable_GBps"
	return append(all,
		row{"`Buffer.Upload`, pageable", "GB/s", "cell/upload_GBps", "C++", up, atLeast(3.5)},
		row{"`gpu.Upload`, with its allocation", "GB/s", "cell/upload_new_GBps", "C++", up, atLeast(3.5)},
		row{"`Buffer.DownloadTo`, pageable", "GB/s", "cell/download_GBps", "C++", down, atLeast(2.5)},
		row{"`Buffer.Download`, with its allocation", "GB/s", "cell/download_new_GBps", "C++", down, atLeast(2.5)},
		row{"The same, into pages never touched", "GB/s", "cell/download_fresh_GBps", "C++", down, atLeast(2.5)},
		row{"Traced pipeline", "ms", "cell/traced_pipeline_ms", "untraced", "cell/plain_pipeline_ms", atMost(1.03)},
		row{"Traced launch", "µs", "cell/traced_launch_us", "untraced", "cell/plain_launch_us", within(1.5)},
		row{"Edit a kernel, see its result", "ms", "cell/edit_ms", "nvcc", "c++/edit_ms", faster(15)},
		row{"`%timeit` of a 20 µs kernel", "µs", "cell/timeit_us", "CUPTI", "cell/cupti_us", within(2)},
	)
}

func productRows() (all []row) {
	for _, of := range []string{"float32", "float64", "half"} {
		for _, clock := range [][2]string{{"on the device", "_ms"}, {"end to end", "_wall_ms"}} {
			all = append(all, row{"`blas.MatMul` of " + of + ", " + clock[0], "ms", "blas/" + of + clock[1], "CuPy", "cupy/" + of + clock[1], atMost(1.02)})
		}
	}
	return all
}

// figure gives the median of the rounds, and how far the furthest lay from it.
func figure(values []float64, unit string) string {
	m := median(values)
	text := strings.TrimSpace(fmt.Sprintf("%.4g %s", m, unit))
	if len(values) < 2 || m == 0 {
		return text
	}
	return fmt.Sprintf("%s ±%.0f%%", text, 100*max(slices.Max(values)-m, m-slices.Min(values))/m)
}

// table returns Markdown.
func table(all figures, rows []row) string {
	var b strings.Builder
	b.WriteString("| Work | gpunb | Beside | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |\n")
	for _, r := range rows {
		ours, theirs := median(all[r.ours]), median(all[r.theirs])
		result, aim, met := r.target(ours, theirs)
		beside, verdict := r.peer+" "+figure(all[r.theirs], r.unit), "no"
		switch {
		case math.IsNaN(ours) || r.peer != "" && math.IsNaN(theirs):
			beside, result, verdict = r.peer, "", "not run"
		case met:
			verdict = "yes"
		}
		if r.peer == "" {
			beside = ""
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s | %s |\n", r.work, figure(all[r.ours], r.unit), beside, result, aim, verdict)
	}
	return b.String()
}

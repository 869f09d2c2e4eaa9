package main

import (
	_ "embed"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"
)

//go:embed peers/simt.cu
var simtInC string

//go:embed simt.txt
var simtSource string

var simtKernels = []string{"saxpy", "naive", "tiled", "stencil", "transpose", "reduction", "histogram", "nbody"}

// simtCells returns the cells of simt.txt, after the kernels in C. Its %%kernel
// cell comes twice: the second is unchecked, and has names such as saxpyUnchecked.
func simtCells(source string) []string {
	cells := cudaCells(source)
	cells[0] += simtInC
	unchecked := regexp.MustCompile(`(?m)^func \w+`).ReplaceAllString(cells[2], "${0}Unchecked")
	return slices.Insert(cells, 3, strings.Replace(unchecked, "%%kernel", "%%kernel -unchecked", 1))
}

func simtEdits() []edit {
	tiled := regexp.MustCompile(`(?s)func tiled.*?= sum\n}`).FindString(simtSource)
	return []edit{
		{"edit_line_ms", "%%kernel\nfunc edited(t simt.Thread, x []float32) { x[t.Index.X] = VALUE }", "edited, gpu.Grid(1, 32), x"},
		{"edit_tiled_ms", "%%kernel\n" + strings.Replace(tiled, "= sum\n", "= sum + VALUE\n", 1), "tiled, gpu.Grid2D(1, 1, 16, 16), x, zeros, zeros, 16"},
	}
}

// agrees reports whether a version's checksum was that of the kernel in C, in every round.
func (f figures) agrees(kernel, version string) bool {
	want := median(f["simt/"+kernel+"_c_sum"])
	return !slices.ContainsFunc(f["simt/"+kernel+"_"+version+"_sum"], func(got float64) bool {
		return !(math.Abs(got-want) < 1e-4*math.Abs(want)) // true of a NaN, and of all zeros
	})
}

// ratio divides one version's time by another's. It is infinite if either is wrong, so that no target is met.
func (f figures) ratio(kernel, ours, theirs string) float64 {
	if !f.agrees(kernel, ours) || !f.agrees(kernel, theirs) {
		return math.Inf(1)
	}
	return median(f["simt/"+kernel+"_"+ours+"_ms"]) / median(f["simt/"+kernel+"_"+theirs+"_ms"])
}

func simtRows() []row {
	return []row{
		{"Unchecked against C, geometric mean", "", "unchecked/mean", "", "", limit(1.05, "×")},
		{"Unchecked against C, worst", "", "unchecked/worst", "", "", limit(1.15, "×")},
		{"Checked against C, geometric mean", "", "checked/mean", "", "", limit(1.2, "×")},
		{"Checked against C, worst", "", "checked/worst", "", "", limit(1.6, "×")},
		{"Unchecked against numba, worst", "", "numba/worst", "", "", limit(1.05, "×")},
		{"Edit a kernel of one line, see its result", "ms", "simt/edit_line_ms", "", "", limit(100, " ms")},
		{"Edit the checked tiled product, see its result", "ms", "simt/edit_tiled_ms", "", "", limit(100, " ms")},
		{"Launch a Go kernel", "µs", "simt/launch_go_us", "`%%cuda`", "simt/launch_c_us", atMost(1.05)},
	}
}

// simtTable returns Markdown: each kernel's times, and then the targets. It adds the means and worst ratios to all.
func simtTable(all figures) string {
	var b strings.Builder
	b.WriteString("| Kernel | CUDA C | Go, unchecked | Go, checked | numba | Unchecked / C | Checked / C | Unchecked / numba |\n")
	b.WriteString(strings.Repeat("| --- ", 8) + "|\n")
	ratios := map[string][]float64{}
	for _, kernel := range simtKernels {
		cells := []string{kernel}
		for _, version := range []string{"c", "unchecked", "checked", "numba"} {
			switch ms := all["simt/"+kernel+"_"+version+"_ms"]; {
			case len(ms) == 0:
				cells = append(cells, "not run")
			case !all.agrees(kernel, version):
				cells = append(cells, figure(ms, "ms")+", WRONG RESULT")
			default:
				cells = append(cells, figure(ms, "ms"))
			}
		}
		for _, r := range [][3]string{{"unchecked", "unchecked", "c"}, {"checked", "checked", "c"}, {"numba", "unchecked", "numba"}} {
			ratio := all.ratio(kernel, r[1], r[2])
			ratios[r[0]], cells = append(ratios[r[0]], ratio), append(cells, fmt.Sprintf("%.3f×", ratio))
		}
		fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
	}
	for name, values := range ratios {
		all[name+"/mean"], all[name+"/worst"] = []float64{stats.GeoMean(values)}, []float64{slices.Max(values)}
	}
	return b.String() + "\n" + table(all, simtRows())
}

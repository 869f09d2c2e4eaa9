package bench

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/gpu/text/userfile"
)

// fileVersion is the version of both formats.
const fileVersion = "1"

// Save writes the raw samples to a file: as CSV if its name ends in .csv, or in Go's
// benchmark format, which benchstat reads, if it ends in .txt or .bench.
func (t *Table) Save(path string) error {
	var write func(io.Writer) error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		write = t.WriteCSV
	case ".txt", ".bench":
		write = t.WriteGoBench
	default:
		return fmt.Errorf("bench: cannot save %q: the name must end in .csv, or in .txt or .bench for benchstat", path)
	}
	var buf bytes.Buffer
	err := write(&buf)
	if err == nil {
		err = userfile.Write(path, buf.Bytes())
	}
	if err != nil {
		return fmt.Errorf("bench: cannot save %q: %w", path, err)
	}
	return nil
}

// WriteCSV writes a header and a row for each sample, with the columns name, one for
// each parameter, sample, seconds, issue_seconds, bytes, timed, device, simulated and version.
func (t *Table) WriteCSV(w io.Writer) error {
	header := []string{"name"}
	for _, a := range t.axes {
		header = append(header, plain.Field(a.name))
	}
	rows := [][]string{append(header, "sample", "seconds", "issue_seconds", "bytes", "timed", "device", "simulated", "version")}
	for _, r := range t.Results {
		for i, s := range r.samples {
			row := []string{plain.Field(cmp.Or(t.name, r.Name))}
			for k, a := range t.axes {
				row = append(row, plain.Field(a.key(r.At[k])))
			}
			issue := ""
			if r.issue != nil {
				issue = strconv.FormatFloat(r.issue[i], 'g', 9, 64)
			}
			row = append(row, strconv.Itoa(i+1), strconv.FormatFloat(s, 'g', 9, 64), issue, strconv.FormatInt(r.bytes, 10),
				string(r.method), plain.Field(r.device), strconv.FormatBool(r.simulated), fileVersion)
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// WriteGoBench writes a line for each sample in Go's benchmark format.
func (t *Table) WriteGoBench(w io.Writer) error {
	var b bytes.Buffer
	b.WriteString("gpunb-format: " + fileVersion + "\n")
	last := ""
	for _, r := range t.Results {
		settings := fmt.Sprintf("device: %s\nsimulated: %t\ntimed: %s\n", cmp.Or(plain.Line(r.device), "none"), r.simulated, r.method)
		if settings != last {
			b.WriteString(settings)
			last = settings
		}
		name := benchmarkName(r.Name)
		for i, s := range r.samples {
			fmt.Fprintf(&b, "%s\t1\t%.3f ns/op", name, s*1e9)
			if r.issue != nil {
				fmt.Fprintf(&b, "\t%.0f issue-ns/op", r.issue[i]*1e9)
			}
			if r.bytes > 0 {
				fmt.Fprintf(&b, "\t%.2f MB/s", rate(float64(r.bytes), s)*1e3)
			}
			if r.flops > 0 {
				fmt.Fprintf(&b, "\t%.2f GFLOP/s", rate(r.flops, s))
			}
			b.WriteByte('\n')
		}
	}
	_, err := b.WriteTo(w)
	return err
}

// benchmarkName gives a name the form that the format asks for: no spaces, and no
// small letter after "Benchmark".
func benchmarkName(name string) string {
	runes := []rune(cmp.Or(strings.Join(strings.Fields(plain.Line(name)), "_"), "_"))
	runes[0] = unicode.ToUpper(runes[0])
	return "Benchmark" + string(runes)
}

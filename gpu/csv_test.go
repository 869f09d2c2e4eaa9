package gpu

import (
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func TestLoadCSV(t *testing.T) {
	t.Chdir(t.TempDir())
	const table = "Größe\tµs\r\n1\t2,5\r\n3\t1.000\r\n"
	excel, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(table)
	windows, _ := charmap.Windows1252.NewEncoder().String(table)
	for _, contents := range []string{table, "\ufeff" + table, excel} {
		path := written(t, "a.csv", contents)
		wantOutcome(t, "[[1 3] [2.5 1000]]", func() any { return []any{LoadCSV[int8](path, "größe"), LoadCSV[float32](path, "μs")} })
	}
	wantOutcome(t, "[1 3]", func() any { return LoadCSV[int8](written(t, "a.csv", windows), 0) })
	wantOutcome(t, `save it as "CSV UTF-8"`, func() any { return LoadCSV[int8](written(t, "a.csv", windows), "Größe") })
	path := written(t, "b.csv", "a;b\rx;1.500\ry;\r")
	wantOutcome(t, `LoadCSV b.csv: line 2: "1.500" may be`, func() any { return LoadCSV[float64](path, 1) })
	wantOutcome(t, "[1.5 NaN]", func() any { return LoadCSV[float64](path, 1, DecimalPoint, MissingAsNaN) })
	wantOutcome(t, "[1500 NaN]", func() any { return LoadCSV[float64](path, 1, DecimalComma, MissingAsNaN) })
	wantOutcome(t, "not both", func() any { return LoadCSV[float64](path, 1, DecimalComma, DecimalPoint) })
	wantOutcome(t, "its index from 0", func() any { return LoadCSV[float64](path, -1) })
}

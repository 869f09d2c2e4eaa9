package csvfile

import (
	"encoding/csv"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type example struct {
	text   string
	column any // a name, an index or a Query
	want   string
}

func (e example) check(t *testing.T) {
	t.Helper()
	q, _ := e.column.(Query)
	switch c := e.column.(type) {
	case string:
		q.Name = c
	case int:
		q.Index = c
	}
	if q.Type == nil {
		q.Type = reflect.TypeFor[float64]()
	}
	values, note, err := Read(e.text, q)
	got := strings.TrimSpace(fmt.Sprint(values, " ", note))
	if isValues := strings.HasPrefix(e.want, "["); isValues && got != e.want || !isValues && !strings.Contains(fmt.Sprint(err), e.want) {
		t.Errorf("%q, column %v\ngot  %s, %v\nwant %s", e.text, e.column, got, err, e.want)
	}
}

var readable = []example{
	{"name,Time (ms)\na,1.5\nb,-2e3\n", " time(MS) ", "[1.5 -2000]"},
	{"a,A\n1,2\n", "A", "[2]"},
	{"Run 7\nStep;Time\nupload;1.250\nkernel;0,5\nTotal;1.250,5\n", "time", "[1250 0.5] Line 5 was left out, as a total."},
	{"a;b\n1,5;2,25\n3,5;4\n", 1, "[2.25 4]"},
	{"1,5;2,25\n3,5;4,5\n", 0, "[1.5 3.5]"},
	{"a;b\n0,5;1,234\n", "b", "[1.234]"},
	{"a\tb\n\t1\nx y\t2\n", "b", "[1 2]"},
	{"tags,v\na;b,1.5\nc;d,2.5\n", 1, "[1.5 2.5]"},
	{"Item no,v\nItem 12,5\nItem 13,6\n", 1, "[5 6]"},
	{"sep=;\na;b\n1;2\n", "b", "[2]"},
	{"# x y\n1.0e+00  2.0e+00\n 3.0e+00 4.0e+00 \n# end\n", "y", "[2 4]"},
	{"# x y\n1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", 1, "[2 4]"},
	{"Price,,\nYear,2024,\n,,\nid,name,price\n1,a,5\n,,\n\n2,b,6\n", "price", "[5 6]"},
	{"Report\nYear,2024\n\nid,n,price\n1,7,5\n2,8,6\n", 1, "[7 8]"},
	{"Voltage,5\nTime,Voltage\n0,1.5\n", "voltage", "[1.5]"},
	{"My readings\n\nvalue\n1.5\n2.5\n", 0, "[1.5 2.5]"},
	{"1.234\n2.345\n", 0, "[1.234 2.345]"},
	{"value\n1,5\n2,25\n", "value", "[1.5 2.25]"},
	{"value\n1,5\n2\n", "value", "[1.5 2]"},
	{"1,5\n2,25\n", Query{Mark: ','}, "[1.5 2.25]"},
	{"1,5\n2,25\n", Query{Mark: '.', Index: 1}, "[5 25]"},
	{"1,5\n2,25\n", 1, "[5 25]"},
	{"1 100\n2 200\n", 1, "[100 200]"},
	{"n ms\n1 100\n2 200\n", Query{Mark: '.'}, "[1 2]"},
	{"1 100\n2 200\n", Query{Mark: ','}, "[1100 2200]"},
	{"1 100\n900\n2 200\n", 0, "[1100 900 2200]"},
	{"Net sales\n1 100\n2 200\n", "net sales", "[1100 2200]"},
	{"kernel name  time  rate\ncopy  1.5  200\n", 1, "[1.5]"},
	{"a,b,note\n1,2\n3,4,odd\n5,6\n", "b", "[2 4 6]"},
	{"a,b,,\n1,2\n", "b", "[2]"},
	{"#x,y\n1,2\n", "x", "[1]"},
	{"kernel,n\nsum naive,64\nsum shared,64\nsum warp,64\n", "n", "[64 64 64]"},
	{"op,n\ncopy,64\nall reduce,64\nscan,64\n", "n", "[64 64 64]"},
	{"a,b\n1,5\n2,25\n", 1, "[5 25]"},
	{"a , b\n\"x\" , \"1,234.5\" \ny, \"1,000\"\n", "b", "[1234.5 1000]"},
	{"a;b\nx;1 234,5\ny;−1’000\n", "b", "[1234.5 -1000]"},
	{"a,b\nx,\"$1,23,456.00\"\ny,($2.50)\n", "b", "[123456 -2.5]"},
	{"a,b\n5\" disk,1\n\"two\nlines\",2\na,b\nc,3\n", "b", "[1 2 3]"},
	{"a,b\nx,nan\ny,-inf\n", "b", "[NaN -Inf]"},
	{"a,b\nx,\ny,N/A\nz,1\n", Query{Index: 1, MissingAsNaN: true}, "[NaN NaN 1]"},
	{",0,1\n0,0.5,0\n1,2.5,1\n", "0", "[0.5 2.5]"},
	{"a,b\nx,1\ny,2\nSubtotal,3\nz,4\nSubtotal,4\nGrand total,7\n", "b", "[1 2 4] Line 4 was left out, as a total. Line 6 was left out, as a total. Line 7 was left out, as a total."},
	{"a,b\nx,1\ny,2\n,3\n", "b", "[1 2] Line 4 was left out, as a total."},
	{"a,b\nx,1\nSource: our lab\n", "b", "[1] Line 3 was left out, as a remark."},
	{"a,b\n1,\n2,\n3,\n", "a", "[1 2 3]"},
	{"a,b\n1,x\n2,x\n3,\n4,x\n", "a", "[1 2 3 4]"},
	{"op,b\nscan,1.2\nsum,1.3\nmax,2.5\nsort,3\n", "b", "[1.2 1.3 2.5 3]"},
	{"v\n1\n\n2\n", "v", "[1 2] Line 3 was left out, as blank."},
	{"v\n1\n\"\"\n2\n", Query{Name: "v", MissingAsNaN: true}, "[1 NaN 2]"},
	{"op,b\nsum,1\nscan,5\nsort,3\n", "b", "[1 5 3]"},
	{"n\n9007199254740993\n1e3\n2.0\n", Query{Type: reflect.TypeFor[int64]()}, "[9007199254740993 1000 2]"},
}

var refused = []example{
	{"a;b\nx;1.234\n", "b", `line 2: "1.234" may be 1.234 or 1234; pass gpu.DecimalPoint`},
	{"a,b\nx,\"1,234\"\ny,5\n", "b", `"1,234" may be 1234 or 1.234`},
	{"1,5\n2,25\n", 0, "may be one number or several"},
	{"n ms\n1 100\n2 200\n", 0, `line 2: "1 100" may be one number or several`},
	{"kernel name  time  rate\ncopy  1.5  200\n", "time", "line 1 has 4 names for 3 columns"},
	{"Size (m, n),time,rate\n5,1.5,200\n", "time", "line 1 has 4 names for 3 columns"},
	{"name\t\ttime\trate\ncopy\t\t1.5\t200\ntranspose\t2.5\t100\nscan\t\t3.5\t50\n", "time", "line 3 has 3 of the 4 cells"},
	{"1 100.5\n2 200.5\n", 0, "may be one number or several"},
	{"a;b\nx;1,5\ny;2.5\n", "b", `line 3: "2.5" is no number where the decimal mark is ','`},
	{"a,b\nx,1\ny,1,234\nz,2\n", "b", "line 3 has 3 cells, for 2 columns"},
	{"a,b,c\n1,2.5,3\n4,5", "b", "line 3 has 2 of the 3 cells"},
	{"a,b\nx,1\ny,\n", "b", `line 3: "" is a missing value`},
	{"a,b\nx,NA\ny,1\n", 1, `line 2: "NA" is a missing value`},
	{"x,NA\ny,1\n", 1, `line 1: "NA" is a missing value`},
	{"a,b\nx,oops\ny,1\nz,2\n", 1, `line 2: "oops" is not a number`},
	{"a,b\nx,5%\n", "b", "may stand for a fraction"},
	{"a,b\nx,$5\ny,€6\n", "b", "one currency"},
	{"a,b\nx,0x10\n", "b", "is not a number"},
	{"a,b\nx,01.02.2024\n", "b", "is not a number"},
	{"a,b\nx,1\ny,3\nMean,2\n", "b", `line 4, "Mean", looks like a summary`},
	{"a,b\nx,1\n\"y,2\nz,3\n", "b", "line 3 has a quote"},
	{"a,b\n1,1\n#2,2\n3,3\n", "b", "line 3 starts with #"},
	{"name,2020,2021\nx,5,9\ny,7,3\n", 1, "line 1 may be a header"},
	{",0,1\n0,0.5,3\n1,2.5,7\n", 1, "line 1 may be a header"},
	{"a,b\n1,2\n", "c", `no column "c"; line 1 names "a" "b"`},
	{"1.5,2\n3,4\n", "c", "no header"},
	{"a,b\n1,2\n", 2, "no column 2"},
	{"a,a\n1,2\n", "a", "several columns"},
	{"a,b\n", "b", "no rows of numbers"},
	{"\n \n", 0, "no column 0"},
	{`""`, "a", "no header"},
	{"PK\x03\x04", 0, "not text"},
	{"n\n1.5\n", Query{Type: reflect.TypeFor[int]()}, `line 2: "1.5" is not a whole number`},
	{"n\n1e-999999999\n", Query{Type: reflect.TypeFor[int]()}, "is not a whole number"},
	{"n\n-1\n", Query{Type: reflect.TypeFor[uint8]()}, "out of range for uint8"},
	{"n\n1e39\n", Query{Type: reflect.TypeFor[float32]()}, "out of range for float32"},
}

func TestExamples(t *testing.T) {
	for _, e := range slices.Concat(readable, refused) {
		e.check(t)
	}
}

// However a table is saved, it gives its own values. Only a value such as 1,234 may be refused.
func TestSavedTablesAreNeverMisread(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		separator, comma := rapid.SampledFrom([]rune(",;\t|")).Draw(t, "separator"), rapid.Bool().Draw(t, "decimal comma")
		grouped, digits := rapid.Bool().Draw(t, "grouped"), rapid.SampledFrom([]int{0, 1, 2, 4}).Draw(t, "digits")
		var text strings.Builder
		text.WriteString(rapid.SampledFrom([]string{"", "Results\n", "Results, 3 May 2024\n\n"}).Draw(t, "title"))
		w := csv.NewWriter(&text)
		w.Comma = separator
		table := [][]string{{"name", "value", "remark"}}
		var want []float64
		for _, n := range rapid.SliceOfN(rapid.IntRange(-2e6, 2e6), 1, 8).Draw(t, "values") {
			cell := strconv.FormatFloat(float64(n)/7, 'f', digits, 64)
			f, _ := strconv.ParseFloat(cell, 64)
			if at := strings.IndexByte(cell+".", '.') - 3; grouped && (f >= 1000 || f <= -1000) {
				cell = cell[:at] + "," + cell[at:]
			}
			if comma {
				cell = strings.NewReplacer(".", ",", ",", ".").Replace(cell)
			}
			want, table = append(want, f), append(table, []string{"x", cell, rapid.SampledFrom([]string{"", "a; b", "c, d", `5" e`, "f\ng"}).Draw(t, "remark")})
		}
		_ = w.WriteAll(table)
		q := Query{Name: rapid.SampledFrom([]string{"", "Value"}).Draw(t, "name"), Index: 1, Type: reflect.TypeFor[float64]()}
		got, _, err := Read(text.String(), q)
		if mayBeThousands := grouped && digits == 0; mayBeThousands && (err != nil || comma && !slices.ContainsFunc(want, func(f float64) bool { return f != 0 && f*f < 1e6 })) {
			q.Mark = map[bool]byte{false: '.', true: ','}[comma]
			got, _, err = Read(text.String(), q)
		}
		if err != nil || !slices.Equal(got.([]float64), want) {
			t.Fatalf("%s\ngave %v, %v", text.String(), got, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, e := range slices.Concat(readable, refused) {
		f.Add(e.text, "b", uint8(1))
	}
	f.Fuzz(func(t *testing.T, text, name string, index uint8) {
		for _, q := range []Query{{Name: name, Type: reflect.TypeFor[float32]()}, {Index: int(index), Type: reflect.TypeFor[int16]()}} {
			if values, _, err := Read(text, q); err == nil && reflect.ValueOf(values).Len() > strings.Count(text, "\n")+1 {
				t.Errorf("got more values than lines: %v", values)
			}
		}
	})
}

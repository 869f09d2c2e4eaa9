package plot

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestRangesSetTheTicks(t *testing.T) {
	x, times := []int{1, 2, 4, 8, 16, 32, 64}, []time.Duration{64 * ms, 32 * ms, 16 * ms, 8 * ms, 4 * ms, 2 * ms, ms}
	grid := [][]int{{1, 2, 3}, {4, 5, 600}}
	for name, c := range map[string]struct {
		chart        *Chart
		want, absent string
	}{
		"both ends have one":  {Line("", nil, x).YRange(0, 0.3), "0,0.3", "60"},
		"durations, from 0":   {Line("", x, times).YRange(0, 5*ms), "5 ms", "60 ms"},
		"wider than the data": {Points("", x, x).XRange(-100, 100), "-100,100", ""},
		"y fits what is left": {Line("", x, times).XRange(16, nil), "4 ms", "60 ms"},
		"log":                 {Line("", x, times).LogX().LogY().XRange(4, 16).YRange(ms/10, time.Second), "4,16,100 µs,1 s", "2,32"},
		"a level outside":     {Line("", nil, x).Level("in", 5).Level("out", 50).YRange(nil, 10), "in", "out"},
		"a cut bar's value":   {Bar("", []string{"a", "b"}, []int{3, 901}).YRange(0, 10), "10,901", "800"},
		"histogram":           {Hist("", noise(1000)).XRange(0.25, 0.5).YRange(0, 3), "0.25,0.5,3", "0.8"},
		"columns":             {Heat("", []int{10, 20, 30}, nil, grid).XRange(nil, 25), "10,20,5", "30,600"},
		"colours":             {Heat("", nil, nil, grid).ZRange(2, 10), "≤ 2,≥ 10", ""},
		"rows of durations":   {Heat("", nil, times[:2], grid).YRange(40*ms, nil), "64 ms", "32 ms,600"},
	} {
		got := words(t, c.chart)
		for _, word := range strings.Split(c.want+","+c.absent, ",") {
			if want := slices.Contains(strings.Split(c.want, ","), word); slices.Contains(got, word) != want {
				t.Errorf("%s: want %q to be there: %v; got %q", name, word, want, got)
			}
		}
	}
	if edges, counts := Hist("", []int{1, 2, 2, 3, 9}).XRange(2, 4).bins(); fmt.Sprint(edges, counts) != "[1.5 2.5 3.5 4.5] [[2 1 0]]" {
		t.Error(edges, counts)
	}
}

func TestNothingIsDrawnOutsideARange(t *testing.T) {
	outline := regexp.MustCompile(`d="M([-\d. ]+)z?"`)
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.Bool().Draw(t, "log")
		value := rapid.OneOf(rapid.Float64Range(-largest, largest), rapid.Float64Range(-9, 9))
		if log {
			value = rapid.OneOf(rapid.Float64Range(1/largest, largest), rapid.Float64Range(1, 9))
		}
		ends := func() (lo, hi any) {
			a, b := value.Draw(t, "end"), value.Draw(t, "end")
			if open := rapid.IntRange(0, 3).Draw(t, "open"); open == 0 {
				return nil, a
			} else if open == 1 || !apart(min(a, b), max(a, b)) {
				return a, nil
			}
			return min(a, b), max(a, b)
		}
		x, y := rapid.SliceOfN(value, 4, 4).Draw(t, "x"), rapid.SliceOfN(value, 4, 4).Draw(t, "y")
		top := slices.Repeat([]float64{slices.Max(y)}, 4)
		for i, c := range []*Chart{
			Line("", x, y).Band(y, top).Points("", x, y).Band(y, top).Level("", y[0]).XRange(ends()).YRange(ends()),
			Bar("", x, y).Band(y, top).YRange(ends()), Hist("", x).XRange(ends()).YRange(ends()), Heat("", nil, nil, [][]float64{x, y}).ZRange(ends()),
		} {
			if log {
				c.LogX().LogY()
			}
			svg := c.SVG()
			if strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
				t.Fatalf("chart %d: %.2000s", i, svg)
			}
			for _, m := range outline.FindAllStringSubmatch(svg, -1) {
				for k, text := range strings.Fields(m[1]) {
					if v, _ := strconv.ParseFloat(text, 64); v < 5 || v > []float64{665, 345 + c.columns(680).depth()}[k%2] {
						t.Fatalf("chart %d reaches %v: %s", i, v, m[0])
					}
				}
			}
		}
	})
}

func TestBadFiguresAreRefused(t *testing.T) {
	two := []int{1, 2}
	line := func() *Chart { return Line("", two, []time.Duration{ms, ms}) }
	refuses(t, map[string]func(){
		"nothing from 2 up to 1":             func() { line().XRange(2, 1) },
		"hi is a plain number":               func() { line().YRange(0, 5) },
		"lo is a duration":                   func() { line().XRange(ms, nil) },
		"lo is string":                       func() { line().XRange("1", 2) },
		"hi is NaN":                          func() { line().XRange(1, math.NaN()) },
		"lo is 0, but a log axis":            func() { line().LogX().XRange(0, 5) },
		"range reaches 0, but a log axis":    func() { line().XRange(0, 5).LogX() },
		"bars stand at labels":               func() { Bar("", two, two).XRange(0, 1) },
		"not a heat map":                     func() { line().ZRange(0, 1) },
		"no column lies in that range":       func() { Field("", two, 2).XRange(5, 9) },
		"the rows have labels":               func() { Heat("", nil, []string{"a"}, [][]int{two}).YRange(0, 1) },
		"call plot.Field":                    func() { Heat("", nil, nil, two) },
		"z[0] has 2 values but z[1] has 1":   func() { Heat("", nil, nil, [][]int{two, {1}}) },
		"don't make whole rows of 3":         func() { Field("", two, 3) },
		"don't make whole rows of 0":         func() { Field("", two, 0) },
		"cells that a heat map can have":     func() { Heat("", nil, nil, slices.Repeat([][]byte{make([]byte, 1<<15)}, 1<<14)) },
		"from 5 to 48":                       func() { line().FontSize(0) },
		"no room for text of size 40":        func() { line().Size(300, 300).FontSize(40) },
		"100 by 300 has no room for text of": func() { Row(line(), line(), line()).Size(300, 300) },
		"chart 2 is nil":                     func() { Row(line(), nil) },
		"there are no charts":                func() { Row() },
	})
}

// pixelsOf returns the image that a heat map's SVG holds.
func pixelsOf(t *testing.T, svg string) image.Image {
	t.Helper()
	_, rest, _ := strings.Cut(svg, "base64,")
	encoded, _, _ := strings.Cut(rest, `"`)
	img, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestALargeFieldIsASmallImage(t *testing.T) {
	const n = 4096
	u := make([]float32, n*n)
	for i := range u {
		u[i] = float32(i / n) // the row
		if i%n < n/4 && i%3 == 0 && i/n < 40 {
			u[i] = float32(math.Inf(1))
		}
	}
	u[n*n/2+n/2] = float32(math.NaN())
	c := Field("u", u, n)
	svg := c.SVG()
	img := pixelsOf(t, svg)
	size := img.Bounds().Size()
	at := func(x, y int) color.Color { return color.NRGBAModel.Convert(img.At(x, y)) }
	if size.X < 400 || max(size.X-size.Y, size.Y-size.X) > 1 || len(svg)+len(c.PNG()) > 100_000 {
		t.Errorf("the image is %v, in %d bytes", size, len(svg))
	}
	if at(size.X-1, 0) != heatColor(0) || at(0, size.Y-1) != heatColor(1) || at(size.X/2, size.Y/2) != gapColor {
		t.Errorf("top, bottom and middle are %v, %v and %v", at(size.X-1, 0), at(0, size.Y-1), at(size.X/2, size.Y/2))
	}
	if want := "u: 4096 by 4096 cells, from 0 to 4095, 13,655 NaN or Inf"; !strings.Contains(c.String(), want) {
		t.Errorf("got %v, want %s", c, want)
	}
}

type half struct{ tenths int16 }

func (h half) Float32() float32 { return float32(h.tenths) / 10 }

func TestHeatMapsOfEveryKind(t *testing.T) {
	holed := noise(1000 * 1000)
	for i := 0; i < len(holed); i += 7 {
		holed[i] = math.NaN()
	}
	rows := slices.Collect(slices.Chunk(holed, 1000))
	if img := pixelsOf(t, Heat("", nil, nil, rows).SVG()).(*image.Paletted); slices.Contains(img.Pix, shades) {
		t.Error("scattered NaNs hide the other values")
	}
	if flat, nested := Field("", holed, 1000).SVG(), Heat("", nil, nil, rows).SVG(); flat != nested {
		t.Error("a flat slice and its rows differ")
	}
	tenths := indexes(1000)
	for i := range tenths {
		tenths[i] /= 10
	}
	for want, c := range map[string]*Chart{
		"1 NaN or Inf": Field("", []float64{math.NaN()}, 1),
		"2.5":          Field("", []half{{10}, {25}}, 2),
		"80":           Heat("", tenths, nil, rows),
		"x":            Heat("", nil, slices.Repeat([]string{"x"}, 1000), rows),
	} {
		if got := words(t, c); !slices.Contains(got, want) || len(got) > 60 {
			t.Errorf("no %q among %q", want, got)
		}
	}
}

func TestFontSize(t *testing.T) {
	svg := Line("y", nil, []int{1, 2}).FontSize(18).SVG()
	if !strings.Contains(svg, `width="680" height="360"`) || !regexp.MustCompile(`font-size="18"[^>]*>y<`).MatchString(svg) {
		t.Error(svg)
	}
}

func TestFiguresKeepTheirCharts(t *testing.T) {
	left, field := Line("latency", nil, []time.Duration{20 * time.Microsecond, 0}).Title("left é").Simulated(true), noise(64*64)
	alone := left.SVG()
	f := Row(left, Bar("", []string{"Ж (a\\b"}, []int{1})).Row(Field("", field, 64), Field("", field[64:], 64)).Title("both 😀").Size(800, 600).FontSize(10)
	m := regexp.MustCompile(`^<svg [^>]*width="800" height="600".*x="([\d.]+)"[^>]*>simulated<.*x="([\d.]+)"[^>]*>Ж`).FindStringSubmatch(f.SVG())
	if m == nil || len(m[1]) > 5 || m[1] > "400" || m[2] < "400" || left.SVG() != alone {
		t.Errorf("the mark and the bar are not side by side, or the chart has changed: %s", f.SVG())
	}
	if config, err := png.DecodeConfig(bytes.NewReader(f.PNG())); err != nil || config.Width != 800 || config.Height != 600 {
		t.Error(config, err)
	}

	path := filepath.Join(t.TempDir(), "f.pdf")
	var first []byte
	for range 5 {
		err := f.Save(path)
		data, err2 := os.ReadFile(path)
		if first == nil {
			first = data
		}
		if err = cmp.Or(err, err2); err != nil || !bytes.Equal(data, first) || bytes.Count(data, []byte("/FontFile2")) != 2 || len(data) > 100_000 {
			t.Fatalf("the PDF of %d bytes is large, lacks its fonts or differs from the last: %v", len(data), err)
		}
	}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("pdftotext is not on PATH")
	}
	text, err := exec.CommandContext(t.Context(), "pdftotext", path, "-").CombinedOutput()
	for _, want := range []string{"20 µs", "left é", "Ж (a\\b", "simulated"} {
		if err != nil || !bytes.Contains(text, []byte(want)) || bytes.Contains(text, []byte("Error")) {
			t.Errorf("no %q in %s: %v", want, text, err)
		}
	}
}

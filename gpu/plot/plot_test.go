package plot

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const ms = time.Millisecond

// words returns the texts of a chart's SVG, which must be well formed.
func words(t rapid.TB, c *Chart) []string {
	t.Helper()
	var doc struct {
		Text []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(c.SVG()), &doc); err != nil {
		t.Fatalf("%v", err)
	}
	return doc.Text
}

func TestChartsShowTheirLabels(t *testing.T) {
	chunks := []int{1, 2, 4, 8, 16, 32, 64}
	for name, c := range map[string]struct {
		chart *Chart
		want  []string
	}{
		"time axis":      {Line("t", []int{1, 2}, []time.Duration{2 * ms, 15 * ms}), []string{"0", "10 ms", "t"}},
		"data as ticks":  {Line("", chunks, chunks).LogX(), []string{"1", "2", "4", "8", "16", "32", "64"}},
		"bytes":          {Line("", []int{1 << 10, 1 << 20, 1 << 30}, []float32{1, 2, 3}).LogX().XUnit(Bytes), []string{"1 KiB", "1 MiB", "1 GiB"}},
		"decades":        {Points("", nil, []float64{1e-6, 1}).LogY().YUnit(Seconds), []string{"1 µs", "1 ms", "1 s"}},
		"percent":        {Line("", [2]uint8{0, 9}, []any{0, 1.0}).YUnit(Percent), []string{"100%"}},
		"other unit":     {Line("rate", nil, chunks).YUnit("GB/s"), []string{"rate (GB/s)"}},
		"narrow range":   {Line("", nil, []float64{1000.001, 1000.004}), []string{"1000.002"}},
		"legend":         {Line("a", nil, chunks).Line("b", nil, chunks).Level("peak", 70).Title("T"), []string{"a", "b", "peak", "T"}},
		"bars":           {Bar("up", []string{"pinned", "pageable"}, []float64{53, 7.7}).Bar("down", []string{"mapped"}, []int{-3}), []string{"pinned", "mapped", "7.7", "-3", "up"}},
		"histogram":      {Hist("latency", []time.Duration{ms, 2 * ms, 2 * ms}), []string{"count", "latency", "2 ms"}},
		"heat map":       {Heat("z", []int{1024}, []string{"a", "b"}, [][]time.Duration{{ms}, {3 * ms}}).XUnit(Bytes), []string{"1 KiB", "b", "3 ms", "z"}},
		"simulated":      {Line("", nil, chunks).Simulated(true), []string{"simulated"}},
		"markup is text": {Bar("<b>", []string{"</text>&"}, []int{1}).Title("<script>"), []string{"<b>", "</text>&", "<script>"}},
	} {
		got := words(t, c.chart)
		for _, want := range c.want {
			if !slices.Contains(got, want) {
				t.Errorf("%s: no %q among %q", name, want, got)
			}
		}
	}
}

func TestBarsAreInProportion(t *testing.T) {
	svg := Bar("", []int{1, 2}, []int{100, 90}).SVG()
	m := regexp.MustCompile(`d="M[\d. ]+h[\d.]+v([\d.]+)h-[\d.]+z" fill="#1f78d1"`).FindAllStringSubmatch(svg, -1)
	if len(m) != 2 {
		t.Fatalf("found %d bars in %s", len(m), svg)
	}
	a, _ := strconv.ParseFloat(m[0][1], 64)
	b, _ := strconv.ParseFloat(m[1][1], 64)
	if math.Abs(b/a-0.9) > 0.002 {
		t.Errorf("bars of 100 and 90 are %v and %v high", a, b)
	}
}

func TestBadDataIsRefused(t *testing.T) {
	two := []int{1, 2}
	refuses(t, map[string]func(){
		"y is empty":                     func() { Line("", nil, []int{}) },
		"y[1] is NaN":                    func() { Line("", two, []float64{1, math.NaN()}) },
		"values[0] is +Inf":              func() { Hist("", []float64{math.Inf(1)}) },
		"x has 2 values but y has 1":     func() { Line("", two, []int{1}) },
		"y is int, not a slice":          func() { Points("", two, 3) },
		"y is <nil>, not a slice":        func() { Points("", two, nil) },
		"x[0] is string, not a number":   func() { Line("", []string{"a"}, []int{1}) },
		"y[0] is <nil>, not a number":    func() { Line("", nil, []any{nil}) },
		"mixes durations":                func() { Line("", nil, []any{ms, 1}) },
		"durations and plain numbers on": func() { Line("", nil, two).Line("", nil, []time.Duration{ms}) },
		"includes 0, but a log axis":     func() { Line("", nil, two).LogX() },
		"y[0] is -1, but a log axis":     func() { Line("", nil, two).LogY().Line("", nil, []int{-1}) },
		"lo[0] is above hi[0]":           func() { Line("", nil, two).Band(two, []int{0, 3}) },
		"begun by Bar":                   func() { Bar("", two, two).Line("", nil, two) },
		"x has 2 values but z[1] has 1":  func() { Heat("", two, two, [][]int{two, {1}}) },
		"more than 200 bars":             func() { Bar("", indexes(201), indexes(201)) },
		"needs x in order":               func() { x := append(indexes(maxUnsorted), 0); Line("", x, x) },
		"from 120 to 4000":               func() { Line("", nil, two).Size(1e6, 300) },
	})
}

// refuses checks that each call panics with an error that holds its key.
func refuses(t *testing.T, calls map[string]func()) {
	for want, f := range calls {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want an error with %q", err, want)
				}
			}()
			f()
		}()
	}
}

func TestAnyFiniteDataDraws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.Bool().Draw(t, "log")
		value := rapid.Float64Range(-largest, largest)
		if log {
			value = rapid.Float64Range(1/largest, largest)
		}
		n := rapid.IntRange(1, 5).Draw(t, "n")
		x, y := rapid.SliceOfN(value, n, n).Draw(t, "x"), rapid.SliceOfN(value, n, n).Draw(t, "y")
		unit := rapid.SampledFrom([]Unit{"", Bytes, Seconds, Percent}).Draw(t, "unit")
		for i, c := range []*Chart{Line("", x, y).Band(y, y), Bar("", x, y), Hist("", x), Heat("", x, []int{1}, [][]float64{y})} {
			if c.XUnit(unit).YUnit(unit); log {
				c.LogX().LogY()
			}
			if svg := c.SVG(); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || len(svg) > 20_000 {
				t.Fatalf("chart %d: %.2000s", i, svg)
			}
		}
	})
}

func TestHistogramCountsEveryValue(t *testing.T) {
	edges, counts := Hist("", []int{1, 1, 2, 4}).bins()
	if got := fmt.Sprint(edges, counts); got != "[0.5 1.5 2.5 3.5 4.5] [[2 1 0 1]]" {
		t.Error(got)
	}
}

func TestLongSeriesStaySmallAndKeepSpikes(t *testing.T) {
	y := make([]float64, 300_000)
	y[123_456] = 1
	line := Line("", nil, y)
	for _, c := range []*Chart{line, Points("", nil, y), Hist("", y)} {
		if n := len(c.SVG()); n > 60_000 {
			t.Errorf("%v: the SVG has %d bytes", c, n)
		}
	}
	img, err := png.Decode(bytes.NewReader(line.PNG()))
	if err != nil {
		t.Fatal(err)
	}
	for x := 60; x < img.Bounds().Dx(); x++ {
		if c := color.NRGBAModel.Convert(img.At(x, 100)).(color.NRGBA); c.A > 100 && c.B > 2*c.R {
			return
		}
	}
	t.Error("the spike is not drawn")
}

func TestColoursStandOutInBothThemes(t *testing.T) {
	luminance := func(c color.NRGBA) float64 {
		linear := func(v uint8) float64 { return math.Pow((float64(v)/255+0.055)/1.055, 2.4) }
		return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
	}
	dark := luminance(color.NRGBA{R: 0x11, G: 0x11, B: 0x11})
	for _, c := range append([]color.NRGBA{onAnything.ink, simulatedInk}, palette...) {
		if l := luminance(c); 1.05/(l+0.05) < 3 || (l+0.05)/(dark+0.05) < 3 {
			t.Errorf("%v has a contrast under 3 to 1", c)
		}
	}
}

func TestSave(t *testing.T) {
	c, dir := Line("", nil, []int{1, 2}), t.TempDir()
	for name, start := range map[string]string{"a.PNG": "\x89PNG", "a.svg": "<svg", "a.pdf": "%PDF-"} {
		err := c.Save(filepath.Join(dir, name))
		if data, _ := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s: %v, %.20q", name, err, data)
		}
	}
	for name, want := range map[string]string{"a.gif": ".png or .svg", "missing/a.png": "no such file"} {
		if err := c.Save(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

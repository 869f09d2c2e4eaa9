package cpu_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
)

var record = flag.String("record", "", "write the card's results for the corpus to this file")

const recorded = "testdata/h100.json.gz"

// A recording holds what each launch of the corpus left in its buffers on a card.
type recording struct {
	Version int
	Card    string
	Results map[string][]values
}

// values is a buffer's contents: integers to match exactly, or floats to match within rounding.
type values struct {
	Integers  []uint64  `json:",omitempty"`
	Floats    []float64 `json:",omitempty"`
	tolerance float64
}

var (
	runLine        = regexp.MustCompile(`(?m)^// run (.*)$`)
	bufferArgument = regexp.MustCompile(`^([a-zA-Z])(\d+)(?:%(\d+))?$`)
)

func integers[T int32 | uint32 | uint64 | uint8](n int, below, seed uint64) (any, func() values) {
	xs := make([]T, n)
	if seed != 0 {
		gpu.Random(xs, seed)
	}
	for i := 0; below != 0 && i < n; i++ {
		xs[i] = T(uint64(xs[i]) % below)
	}
	b := gpu.Upload(xs)
	return b, func() (v values) {
		if got := b.Download(); !slices.Equal(got, xs) {
			for _, x := range got {
				v.Integers = append(v.Integers, uint64(x))
			}
		}
		return v
	}
}

func floats[T float32 | float64](n int, tolerance float64, seed uint64) (any, func() values) {
	xs := make([]T, n)
	if seed != 0 {
		gpu.Random(xs, seed)
		for i := range xs {
			xs[i] = 2*xs[i] - 1
		}
	}
	b := gpu.Upload(xs)
	return b, func() values {
		v := values{tolerance: tolerance}
		if got := b.Download(); !slices.Equal(got, xs) {
			for _, x := range got {
				v.Floats = append(v.Floats, float64(x))
			}
		}
		return v
	}
}

// argument makes what a word of a run line stands for. A buffer comes with a
// function that returns its contents, if they have changed.
func argument(word string, seed uint64) (any, func() values) {
	m := bufferArgument.FindStringSubmatch(word)
	if m == nil {
		x, _ := strconv.ParseFloat(word, 64)
		if x == math.Trunc(x) {
			return int(x), nil
		}
		return x, nil
	}
	n, _ := strconv.Atoi(m[2])
	below, _ := strconv.ParseUint(m[3], 10, 64)
	kind := strings.ToLower(m[1])
	if kind != m[1] {
		seed = 0
	}
	switch kind {
	case "f":
		return floats[float32](n, 1e-5, seed)
	case "d":
		return floats[float64](n, 1e-13, seed)
	case "i":
		return integers[int32](n, below, seed)
	case "u":
		return integers[uint32](n, below, seed)
	case "l":
		return integers[uint64](n, below, seed)
	}
	return integers[uint8](n, below, seed)
}

func dimensions(word string) [3]int {
	size := [3]int{1, 1, 1}
	for i, part := range strings.Split(word, "x") {
		size[i], _ = strconv.Atoi(part)
	}
	return size
}

func launch(m *gpu.Module, words []string) (results []values) {
	block, shared, _ := strings.Cut(words[2], "+")
	shape := gpu.Shape{Grid: dimensions(words[1]), Block: dimensions(block)}
	shape.SharedBytes, _ = strconv.Atoi(shared)
	var args []any
	var readers []func() values
	for i, word := range words[3:] {
		arg, read := argument(word, uint64(i+1))
		if args = append(args, arg); read != nil {
			readers = append(readers, read)
		}
	}
	gpu.Launch(m.Kernel(words[0]), shape, args...)
	for _, read := range readers {
		results = append(results, read())
	}
	return results
}

// runCorpus returns the results of every launch on the current device, by kernel.
func runCorpus(t *testing.T) map[string][]values {
	files, _ := filepath.Glob("testdata/corpus/*.cu")
	all := map[string][]values{}
	for _, file := range files {
		src, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var m *gpu.Module
		if err := gpu.Try(func() { m = gpu.Compile(string(src), "-Itestdata/corpus") }); err != nil {
			t.Errorf("%s: %v", file, err)
			continue
		}
		if gpu.Current().Simulated() && m.Log() != "" {
			t.Errorf("%s has warnings:\n%s", file, m.Log())
		}
		for _, line := range runLine.FindAllStringSubmatch(string(src), -1) {
			words := strings.Fields(line[1])
			if err := gpu.Try(func() { all[words[0]] = launch(m, words) }); err != nil {
				t.Errorf("%s: %v", words[0], err)
			}
		}
	}
	return all
}

// differs compares floats relative to their own size, or to 1 where they are smaller, as the inputs are.
func differs(got, want values) error {
	if len(got.Integers) != len(want.Integers) || len(got.Floats) != len(want.Floats) {
		return errors.New("only one side changed it")
	}
	for i, x := range got.Integers {
		if x != want.Integers[i] {
			return fmt.Errorf("element %d is %#x, and %#x on the card", i, x, want.Integers[i])
		}
	}
	for i, x := range got.Floats {
		if y := want.Floats[i]; !(math.Abs(x-y) <= got.tolerance*max(math.Abs(y), 1)) {
			return fmt.Errorf("element %d is %v, and %v on the card", i, x, y)
		}
	}
	return nil
}

func compare(t *testing.T, card recording) {
	open(t, "sim:h100")
	simulated, equal := runCorpus(t), 0
	for name, results := range simulated {
		want := card.Results[name]
		if len(want) != len(results) || !slices.ContainsFunc(want, func(v values) bool { return len(v.Integers)+len(v.Floats) > 0 }) {
			t.Errorf("%s: no result from the card; record them again with -record %s", name, recorded)
			continue
		}
		equal++
		for i := range results {
			if err := differs(results[i], want[i]); err != nil {
				t.Errorf("%s, buffer %d: %v", name, i+1, err)
				equal--
				break
			}
		}
	}
	if equal != len(card.Results) || equal < 25 {
		t.Fail()
	}
	t.Logf("%d of %d launches are equal on the simulator and on %s", equal, len(card.Results), card.Card)
}

func open(t *testing.T, name string) {
	t.Helper()
	if _, err := gpu.Open(name); err != nil {
		t.Fatal(err)
	}
}

func TestCorpusMatchesRecordedCard(t *testing.T) {
	var card recording
	file, err := os.ReadFile(recorded)
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(file))
	if err == nil {
		err = json.NewDecoder(text).Decode(&card)
	}
	if err != nil || card.Version != 1 {
		t.Fatalf("%s: version %d, %v", recorded, card.Version, err)
	}
	compare(t, card)
}

func TestCorpusMatchesCard(t *testing.T) {
	device, err := gpu.Open("cuda")
	if err != nil && strings.HasPrefix(os.Getenv("GPUNB_DEVICE"), "cuda") {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs a card: ", err)
	}
	card := recording{Version: 1, Card: device.Properties().Name, Results: runCorpus(t)}
	if *record != "" {
		var file bytes.Buffer
		text := gzip.NewWriter(&file)
		if err := errors.Join(json.NewEncoder(text).Encode(card), text.Close(), os.WriteFile(*record, file.Bytes(), 0o644)); err != nil {
			t.Error(err)
		}
	}
	compare(t, card)
}

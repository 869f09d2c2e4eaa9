package gpu

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// unzipped goes to a new folder that holds the files of an archive from testdata/data/make.py.
func unzipped(t *testing.T, name string) {
	archive, err := zip.OpenReader(filepath.Join("testdata/data", name))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close() //nolint:errcheck // it was only read
	t.Chdir(t.TempDir())
	for _, f := range archive.File {
		r, _ := f.Open()
		data, _ := io.ReadAll(r)
		written(t, f.Name, string(data))
	}
}

func written(t *testing.T, name, contents string) string {
	if err := os.WriteFile(name, []byte(contents), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

// wantOutcome checks the text of what f returns, or of its error, for a part.
func wantOutcome(t *testing.T, want string, f func() any) {
	t.Helper()
	var got string
	if err := Try(func() { got = fmt.Sprint(f()) }); err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) {
		t.Errorf("got %.300s\nwant %s", got, want)
	}
}

// agreesWithNumPy loads an array of 0 to 23 in two layouts, and saves the very bytes that NumPy did.
func agreesWithNumPy[T comparable](t *testing.T, code, values string) {
	xs := LoadNPY[T](code, 2, -1, 4)
	if other := LoadNPY[T](code + " big Fortran"); !strings.HasSuffix(fmt.Sprint(xs), values) || !slices.Equal(xs, other) {
		t.Errorf("%s gave %v and %v", code, xs, other)
	}
	SaveNPY("saved", xs, 2, 3, -1)
	got, _ := os.ReadFile("saved")
	if want, _ := os.ReadFile(code); !bytes.Equal(got, want) {
		t.Errorf("saved\n%q\nwant\n%q", got, want)
	}
}

func TestNPYAgreesWithNumPy(t *testing.T) {
	unzipped(t, "arrays.npz")
	const counting = "[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23]"
	for code, agrees := range map[string]func(*testing.T, string, string){
		"i1": agreesWithNumPy[int8], "i2": agreesWithNumPy[int16], "i4": agreesWithNumPy[int32], "i8": agreesWithNumPy[int],
		"u1": agreesWithNumPy[uint8], "u2": agreesWithNumPy[uint16], "u4": agreesWithNumPy[uint32], "u8": agreesWithNumPy[uint64],
		"f2": agreesWithNumPy[Half], "f4": agreesWithNumPy[float32], "f8": agreesWithNumPy[float64],
	} {
		agrees(t, code, counting)
	}
	agreesWithNumPy[bool](t, "?", "[false"+strings.Repeat(" true", 23)+"]")
	agreesWithNumPy[complex64](t, "c8", "(22+0i) (23+0i)]")
	agreesWithNumPy[complex128](t, "c16", "(22+0i) (23+0i)]")
	wantOutcome(t, counting, func() any { return LoadNPY[float32]("version 2") })
	wantOutcome(t, counting, func() any { return LoadNPY[float32]("version 3") })
	wantOutcome(t, "[[0 1 2 3] [4 5 6 7]", func() any { return LoadNPY[[4]uint8]("u1", 2, 3) })
	wantOutcome(t, "[[2.5] []]", func() any { return []any{LoadNPY[float64]("scalar"), NPYShape("scalar")} })
	wantOutcome(t, "[[] [0 3]]", func() any { return []any{LoadNPY[[3]float32]("empty"), NPYShape("empty")} })
	want := make([]int16, 17*2*3*19)
	if Iota(want); !slices.Equal(LoadNPY[int16]("transposed"), want) {
		t.Error("five dimensions in Fortran's order are misread")
	}
	if _, err := Open("sim"); err != nil {
		t.Fatal(err)
	}
	SaveNPY("buffer", Upload([][2]int8{{1, 2}, {3, 4}, {5, 6}}).Slice(1, 3))
	wantOutcome(t, "[3 4 5 6]", func() any { return LoadNPY[int8]("buffer", 2, 2) })
}

func TestNPYMistakes(t *testing.T) {
	unzipped(t, "arrays.npz")
	whole, _ := os.ReadFile("f4")
	headed := func(header string) string { return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header }
	for contents, want := range map[string]string{
		headed(`{"shape":(1L,),"fortran_order":False,"descr":"<f4"}`) + "\x00\x00\x80\x3f":   "[1]",
		headed("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000,), }"):      "cut short",
		headed("{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296,4294967296)}"): "damaged",
		headed("{'descr': '<f4', 'fortran_order': False, 'shape': (-1, -1)}") + "1234":       "damaged",
		"\x93NUMPY\x02\x00\xff\xff\xff\xff":                                                  "damaged",
		"\x93NUMPY\x04\x00\x00\x00":                                                          "version 4",
		string(whole[:50]):                                                                   "ends inside its header",
		string(whole[:len(whole)-1]):                                                         "take 96 bytes, and it has 95",
		string(whole) + string(whole):                                                        "224 bytes follow",
		"PK\x03\x04":                                                                         "numpy.savez",
		"\x80\x04":                                                                           "pickle",
		"1,2,3\n":                                                                            "gpu.LoadCSV",
		"":                                                                                   "is empty",
	} {
		wantOutcome(t, want, func() any { return LoadNPY[float32](written(t, "odd", contents)) })
	}
	for name, want := range map[string]string{
		"objects": "pickled", "structured": "structured array", "dates": `"<M8[s]"`, "absent": "no such file", ".": "not a regular file",
		"f8": "holds float64, not float32; use gpu.LoadNPY[float64], or gpu.Convert[float32](gpu.LoadNPY[float64](…))",
		"f2": "gpu.LoadNPY[gpu.Half]",
	} {
		wantOutcome(t, want, func() any { return LoadNPY[float32](name) })
	}
	wantOutcome(t, "its shape is (2, 3, 4), not (24,)", func() any { return LoadNPY[float32]("f4", 24) })
	wantOutcome(t, "not (2, 3, 3)", func() any { return LoadNPY[[3]float32]("f4") })
	wantOutcome(t, "not (2,)", func() any { return LoadNPY[[2]float64]("scalar") })
	wantOutcome(t, "no bfloat16", func() any { return LoadNPY[BFloat16]("f2") })
	for want, save := range map[string]func(){
		"don't make the shape (-1, 2)":  func() { SaveNPY("f4", []int{1, 2, 3}, -1, 2) },
		"don't make the shape (-1, -1)": func() { SaveNPY("f4", []int{1}, -1, -1) },
		"slices.Concat":                 func() { SaveNPY("f4", [][]int{{1}}) },
		"cannot hold a struct":          func() { SaveNPY("f4", []struct{ X int }{}) },
		"pass a slice":                  func() { SaveNPY("f4", nil) },
		"no folder":                     func() { SaveNPY("absent/a.npy", []int{}) },
	} {
		wantOutcome(t, want, func() any { save(); return nil })
	}
	if after, _ := os.ReadFile("f4"); !bytes.Equal(after, whole) {
		t.Error("a refused save changed the file")
	}
}

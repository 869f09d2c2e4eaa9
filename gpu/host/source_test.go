package host_test

import (
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu/host"
)

var sources = map[string]string{
	"__global__ void main(int *größe) { printf(\"−\u00a0\"); } // −": "",
	"#if 0\n“prose”\nint main() {}\n#endif\n#pragma note — this":     "",
	"struct S { int main(); };":                 "",
	"#define N 3 − 1":                           "f:2: error: column 13 has −",
	"#if 1\n#endif\nint\u200b x;":               "f:4: error: column 4 has an invisible",
	"__device__ int x;\nint\u00a0main(void) {}": "",
}

func TestPlainSource(t *testing.T) {
	for text, want := range sources {
		got, err := host.PlainSource("f", 2, text)
		if want == "" && got != strings.Replace(text, "int\u00a0", "int  ", 1) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestHasMain(t *testing.T) {
	for text := range sources {
		if plain, _ := host.PlainSource("f", 1, text); host.HasMain(plain) != strings.Contains(text, "main(void)") {
			t.Errorf("%q: got %v", text, host.HasMain(plain))
		}
	}
}

func FuzzPlainSource(f *testing.F) {
	for text := range sources {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := host.PlainSource("f", 1, text); err == nil && len(got) != len(text) {
			t.Errorf("got %q", got)
		}
	})
}

func TestMainUnderACondition(t *testing.T) {
	for before, want := range map[string]bool{
		"#ifndef TEST": true, "#if 1": true, "#if !defined(TEST)": true, "#ifdef __CUDACC__": true, "#define RUN\n#if defined RUN": true,
		"#ifdef TEST\n#else": true, "#if 0\n#define TEST\n{\n#endif\n#ifndef TEST": true,
		"#ifdef RUN": false, "#define TEST\n#ifndef TEST": false, "#if 1\n#else": false, "#if N > 1": false, "#if N > 1\n#else": false, "#if 0\n#if 1": false,
	} {
		if host.HasMain(before+"\nint main() {}\n#endif") != want {
			t.Errorf("%q: want %v", before, want)
		}
	}
}

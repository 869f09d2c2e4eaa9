package inject

import "testing"

func TestWhichLinesDropAResult(t *testing.T) {
	for line, want := range map[string]bool{
		"cudaMalloc(&d, n);":                          true,
		"for (auto &d : all) cudaMalloc (&d, n);":     true,
		"if (!cudaFree(d)) {} else cudaMalloc(&d, n)": true,
		"cudaAnotherName(&d, n);":                     true,
		"CHECK(cudaMalloc(&d, n));":                   false,
		"e = cudaMalloc(&d, n); cudaFree(old);":       false,
	} {
		if dropsResult(line, "cudaMalloc") != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

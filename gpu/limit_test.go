package gpu

import "testing"

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "1024": 1024, "12B": 12, "512MiB": 512 << 20, "2g": 2 << 30, "2Gi": 2 << 30, "1.5 GB": 15e8,
		"": -1, "-1": -1, "1,5G": -1, "lots": -1, "1e9": -1, "9999999999T": -1,
	} {
		if got, ok := parseBytes(text); ok != (want >= 0) || ok && got != want {
			t.Errorf("parseBytes(%q) = %d, %v", text, got, ok)
		}
	}
}

func FuzzParseBytes(f *testing.F) {
	f.Add("1.5 GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if n, ok := parseBytes(text); ok && (n < 0 || formatBytes(n) == "") {
			t.Errorf("got %d", n)
		}
	})
}

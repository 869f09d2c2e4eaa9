package units

import "testing"

func TestParseBytes(t *testing.T) {
	const refused = -1
	for text, want := range map[string]struct{ decimal, binary int64 }{
		"0": {0, 0}, "1024": {1024, 1024}, "12B": {12, 12}, "1e9": {1e9, 1e9},
		"512MiB": {512 << 20, 512 << 20}, "2Gi": {2 << 30, 2 << 30}, "1.5 GB": {15e8, 15e8},
		"2G": {2e9, 2 << 30}, "4k": {4000, 4096},
		"": {refused, refused}, "-1": {refused, refused}, "1,5G": {refused, refused},
		"lots": {refused, refused}, "9999999999T": {refused, refused}, "1e999": {refused, refused},
	} {
		for base, want := range map[Base]int64{Decimal: want.decimal, Binary: want.binary} {
			if got, ok := ParseBytes(text, base); ok != (want != refused) || ok && got != want {
				t.Errorf("ParseBytes(%q, %v) = %d, %v", text, base, got, ok)
			}
		}
	}
}

// A size that was read is spelt so that it reads again, to the three digits shown.
func FuzzParseBytes(f *testing.F) {
	f.Add("1.5 GiB")
	f.Add("1023k")
	f.Fuzz(func(t *testing.T, text string) {
		n, ok := ParseBytes(text, Binary)
		if !ok || n > 1<<60 {
			return
		}
		if again, ok := ParseBytes(Bytes(n), Binary); n < 0 || !ok || max(again-n, n-again) > n/100 {
			t.Errorf("%q is %d, which is spelt %s and read as %d", text, n, Bytes(n), again)
		}
	})
}

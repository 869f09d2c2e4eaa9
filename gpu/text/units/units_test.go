package units

import "testing"

func TestSpelling(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Seconds(20.46e-6), "20.5 µs"}, {Seconds(999.7e-6), "1 ms"}, {Seconds(999.4e-6), "999 µs"}, {Seconds(0), "0 s"},
		{Seconds(0.25e-9), "0.25 ns"}, {Seconds(-2e-3), "-2 ms"}, {Seconds(3600), "3600 s"},
		{Duration(999), "999 ns"}, {Duration(12_345_678_901), "12.3 s"}, {Duration(90_040_000_000), "1m30s"},
		{Bytes(1023), "1023 B"}, {Bytes(1 << 20), "1 MiB"}, {Bytes(1<<20 - 1), "1 MiB"}, {Bytes(1.5 * (1 << 30)), "1.5 GiB"},
		{Number(100), "100"}, {Number(99.96), "100"}, {Number(0.012345), "0.0123"}, {Number(1e20), "1e+20"},
		{Count(999), "999"}, {Count(100000), "100,000"}, {Count(-123456), "-123,456"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

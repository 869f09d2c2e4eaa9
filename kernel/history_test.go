package kernel

import "testing"

func TestGlobPattern(t *testing.T) {
	for _, c := range []struct {
		glob, text string
		want       bool
	}{
		{"a*z", "a/b\nz", true},
		{"a?z", "aßz", true},
		{"a?z", "az", false},
		{"a", "ab", false},
		{"b", "a\nb", false},
		{"x[0].(y)", "x[0].(y)", true},
		{"a.z", "abz", false},
		{`a\*`, `a\bc`, true},
		{`a\*`, "a*", false},
	} {
		if got := globPattern(c.glob).MatchString(c.text); got != c.want {
			t.Errorf("%q against %q: %v", c.glob, c.text, got)
		}
	}
}

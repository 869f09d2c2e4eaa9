package record

import (
	"maps"
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	fill := func(b []byte) {
		for i := range b {
			b[i]++
		}
	}
	for _, c := range []struct {
		name  string
		whole bool
		after func(w *Watch, source []byte)
		want  time.Duration
	}{
		{"untouched", false, func(*Watch, []byte) {}, 0},
		{"refilled", false, func(_ *Watch, b []byte) { fill(b) }, 9},
		{"first element", false, func(_ *Watch, b []byte) { b[0]++ }, 9},
		{"last element", false, func(_ *Watch, b []byte) { b[len(b)-1]++ }, 9},
		{"any byte, when hashed whole", true, func(_ *Watch, b []byte) { b[1234]++ }, 9},
		{"after its stream's sync", false, func(w *Watch, b []byte) { w.Sync(5, 1); fill(b) }, 0},
		{"after another stream's sync", false, func(w *Watch, b []byte) { w.Sync(5, 2); fill(b) }, 9},
		{"before another stream's sync", false, func(w *Watch, b []byte) { fill(b); w.Sync(5, 2) }, 5},
		{"by a download", false, func(w *Watch, b []byte) { w.Release(5, b[100:200]); fill(b) }, 0},
		{"before a download", false, func(w *Watch, b []byte) { fill(b); w.Release(5, b) }, 5},
		{"after a download elsewhere", false, func(w *Watch, b []byte) { w.Release(5, make([]byte, 8)); fill(b) }, 9},
	} {
		w, source := Watch{Whole: c.whole}, make([]byte, 1<<16)
		w.Upload(7, 1, source)
		c.after(&w, source)
		w.Sync(9, AllStreams)
		want := map[int]time.Duration{}
		if c.want != 0 {
			want[7] = c.want
		}
		if got := w.Changed(); !maps.Equal(got, want) {
			t.Errorf("%s: changed = %v, want %v", c.name, got, want)
		}
	}
}

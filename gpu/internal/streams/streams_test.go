package streams

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var lettered = map[byte]Stream{'d': {}, 'a': {ID: 1}, 'b': {ID: 2}, 'n': {ID: 3, NonBlocking: true}}

// play issues steps such as "a1", which is work in stream a. One that starts with S waits for the
// default stream, Q queries it, and W waits for the device. It returns what each was told to
// follow, and all the work that comes before each, directly or not.
func play(steps []string) (told map[string][]string, before map[string]map[string]bool) {
	told, before = map[string][]string{}, map[string]map[string]bool{}
	var o Order[string]
	queues := map[byte]*Queue[string]{'d': {}, 'a': {}, 'b': {}, 'n': {}}
	for _, step := range steps {
		before[step] = map[string]bool{}
		inherit := func(work string) {
			if maps.Copy(before[step], before[work]); work != "" && queues[work[0]] != nil {
				before[step][work] = true
			}
		}
		follow := func(work string) {
			told[step] = append(told[step], work)
			inherit(work)
		}
		switch q := queues[step[0]]; step[0] {
		case 'S':
			o.SyncDefault(step, follow)
		case 'Q':
			o.QueryDefault(follow)
		case 'W':
			o.SyncDevice(step, follow)
		default:
			inherit(q.Tail)
			o.Issue(lettered[step[0]], q, follow)
			q.Tail = step
		}
	}
	return told, before
}

func TestRules(t *testing.T) {
	for _, c := range []struct{ name, steps, lastFollows string }{
		{"blocking streams are independent", "a1 b1", ""},
		{"the default stream waits for blocking ones", "a1 b1 a2 n1 d1", "a2 b1"},
		{"but only once", "a1 d1 d2", ""},
		{"a blocking stream waits for the default one", "d1 d2 a1", "d2"},
		{"only once too", "d1 a1 a2", ""},
		{"and again after more", "d1 a1 d2 a2", "d2"},
		{"a non-blocking stream doesn't", "d1 n1", ""},
		{"a wait for the default stream covers blocking ones", "d1 a1 n1 S1", "d1 a1"},
		{"so does a query, which changes nothing", "d1 a1 Q1 Q2", "d1 a1"},
		{"the wait holds up no stream", "a1 S1 b1", ""},
		{"nor spares the default stream its own waiting", "a1 S1 d1", "a1"},
		{"an earlier wait stands for its work", "a1 b1 S1 b2 S2", "S1 b2"},
		{"a wait for the device covers all", "d1 a1 n1 W1", "d1 a1 n1"},
		{"and is passed on", "a1 n1 W1 n2 W2", "W1 n2"},
	} {
		steps := strings.Fields(c.steps)
		told, _ := play(steps)
		if got := strings.Join(told[steps[len(steps)-1]], " "); got != c.lastFollows {
			t.Errorf("%s: the last of %s follows %q, want %q", c.name, c.steps, got, c.lastFollows)
		}
	}
}

// The short lists must add up to the order that comparing every pair of steps gives.
func TestOrderIsThatOfEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOf(rapid.SampledFrom(strings.Fields("d a b n S Q W"))).Draw(t, "steps")
		for i := range steps {
			steps[i] += strings.Repeat("'", i)
		}
		told, before := play(steps)
		want, named := map[string]map[string]bool{}, 0
		for i, step := range steps {
			want[step] = map[string]bool{}
			for _, earlier := range steps[:i] {
				// S and Q are in no stream, and so count as in the default one.
				if s, isWork := lettered[earlier[0]]; isWork && (step[0] == 'W' || Ordered(s, lettered[step[0]])) {
					maps.Copy(want[step], want[earlier])
					want[step][earlier] = true
				}
			}
			if !maps.Equal(before[step], want[step]) {
				t.Fatalf("%s comes after %v, want %v", step, slices.Sorted(maps.Keys(before[step])), slices.Sorted(maps.Keys(want[step])))
			}
			if step[0] != 'Q' {
				named += len(told[step])
			}
		}
		if named > 4*len(steps) {
			t.Fatalf("%d dependencies were named for %d steps", named, len(steps))
		}
	})
}

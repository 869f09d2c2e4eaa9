package show

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

type node struct {
	Value int
	Next  *node
}

type broken struct{ p *int }

func (b broken) String() string { return fmt.Sprint(*b.p) }

func TestText(t *testing.T) {
	ring := &node{Value: 1}
	ring.Next = &node{2, ring}
	shared := &node{Value: 3}
	selfSlice := []any{1, nil}
	selfSlice[1] = selfSlice
	selfMap := map[string]any{}
	selfMap["me"] = selfMap
	long, wide := make([]int, 1000), map[int]bool{}
	for i := range long {
		long[i], wide[i] = i, true
	}
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, "<nil>"},
		{"two\nlines", "two\nlines"},
		{float32(0.1), "0.1"},
		{[]time.Duration{time.Second}, "[1s]"},
		{errors.New("oom"), "oom"},
		{big.NewInt(12), "12"},
		{(*time.Time)(nil), "<nil>"},
		{new(7), "&7"},
		{strings.ToUpper, "func(string) string"},
		{map[any]int{"b": 1, 2: 2, nil: 3, "a": 4}, "map[<nil>:3 2:2 a:4 b:1]"},
		{ring, "&{Value:1 Next:&{Value:2 Next:<cycle>}}"},
		{[]*node{shared, shared}, "[&{Value:3 Next:<nil>} &{Value:3 Next:<nil>}]"},
		{selfSlice, "[1 <cycle>]"},
		{selfMap, "map[me:<cycle>]"},
		{long, "[0 1 2 3 4 5 6 7 8 9 … 995 996 997 998 999] (len 1000)"},
		{wide, "map[0:true 1:true 2:true 3:true 4:true 5:true 6:true 7:true 8:true 9:true …] (len 1000)"},
		{broken{}, "<panic in a method of show.broken: runtime error: invalid memory address or nil pointer dereference>"},
	} {
		if got := Text(c.value); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
	if got := Text(1, "a", nil); got != "1 a <nil>" {
		t.Errorf("several values: %s", got)
	}
}

func TestHugeValuesGiveShortValidText(t *testing.T) {
	var tree any = 1
	for range 50 {
		level := make([]any, 100)
		for i := range level {
			level[i] = tree
		}
		tree = level
	}
	for _, v := range []any{tree, "x" + strings.Repeat("é", 1<<20), make([]struct{}, 1<<40)} {
		if got := Text(v); len(got) > maxText+2*maxInnerString || !strings.Contains(got, "…") || !utf8.ValidString(got) {
			t.Errorf("%T gave %d bytes", v, len(got))
		}
	}
}

func TestSmallValuesReadAsWithFmt(t *testing.T) {
	type key struct {
		A int8
		B [2]bool
	}
	type record struct {
		Name  string
		Times []time.Duration
		Bytes []byte
		Table map[key]float32
	}
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[record]().Draw(t, "value")
		if got, want := Text(v), fmt.Sprintf("%+v", v); got != want && !strings.Contains(got, "…") {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

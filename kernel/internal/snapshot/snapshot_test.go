package snapshot

import (
	"bytes"
	"math"
	"reflect"
	"sync"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu"
)

type values = map[string]any

func pageable(unsafe.Pointer) Memory { return Pageable }

func variablesOf(in values) (vs []Variable) {
	for name, v := range in {
		vs = append(vs, Variable{name, reflect.ValueOf(v)})
	}
	return vs
}

func saved(t rapid.TB, in values, memory func(unsafe.Pointer) Memory) []byte {
	var buf bytes.Buffer
	if err := Save(&buf, variablesOf(in), memory); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func loaded(stream []byte, like values, allocate func(Memory, int) []byte) (values, error) {
	vs, err := Load(bytes.NewReader(stream), func(name string) (reflect.Type, bool) {
		return reflect.TypeOf(like[name]), like[name] != nil
	}, allocate)
	out := values{}
	for _, v := range vs {
		out[v.Name] = v.Value.Interface()
	}
	return out, err
}

func kept(t rapid.TB, in values) values {
	out, err := loaded(saved(t, in, pageable), in, nil)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type row = struct {
	name  string
	times []time.Duration
}

var plain = values{
	"n": -7, "ok": true, "z": 1 + 2i, "inf": float32(math.Inf(1)), "text": "é\xff", "d": time.Second,
	"none": []int(nil), "empty": []int{}, "voids": make([]struct{}, 3), "noMap": map[int]int(nil),
	"points": [][2]float32{{1, 2}, {3, 4}}, "words": []string{"a", ""}, "grid": [][]byte{{1}, nil, {2, 3}},
	"halves": []gpu.Half{gpu.NewHalf(1.5)}, "brain": gpu.NewBFloat16(-2),
	"rows": []row{{"a", []time.Duration{1, 2}}}, "row": row{name: "b"}, "index": map[string][]row{"k": {{name: "c"}}},
}

func TestPlainValuesSurvive(t *testing.T) {
	if got := kept(t, plain); !reflect.DeepEqual(got, plain) {
		t.Errorf("got  %v\nwant %v", got, plain)
	}
}

func TestOtherValuesAreLeftBehind(t *testing.T) {
	type tree []tree
	got := kept(t, values{
		"pointer": new(int), "func": func() {}, "chan": make(chan int), "any": []any{1}, "address": uintptr(1),
		"locks": make([]sync.Mutex, 1), "time": time.Now(), "array": [2]int{}, "tree": tree{nil},
	})
	if len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

// Writing through one slice must show in the others exactly as it would have before.
func TestSharingIsKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers, words := make([]int32, 12), make([]string, 12)
		cut := func() (lo, hi, limit int) {
			lo = rapid.IntRange(0, 12).Draw(t, "lo")
			hi = rapid.IntRange(lo, 12).Draw(t, "hi")
			return lo, hi, rapid.IntRange(hi, 12).Draw(t, "limit")
		}
		var numberViews [][]int32
		var wordViews [][]string
		for range rapid.IntRange(1, 4).Draw(t, "views") {
			lo, hi, limit := cut()
			numberViews, wordViews = append(numberViews, numbers[lo:hi:limit]), append(wordViews, words[lo:hi:limit])
		}
		m := map[string]int{}
		in := values{"numbers": numberViews, "words": wordViews, "first": numberViews[0], "m": m, "same": m}
		out := kept(t, in)
		for _, side := range []values{in, out} {
			for i, view := range side["numbers"].([][]int32) {
				_ = append(view, -1) // it writes into spare capacity
				for j := range view {
					view[j] += int32(i + 1)
					side["words"].([][]string)[i][j] += "x"
				}
			}
			side["m"].(map[string]int)["k"]++
		}
		if !reflect.DeepEqual(in, out) {
			t.Fatalf("got  %v\nwant %v", out, in)
		}
	})
}

func TestPinnedMemoryIsPinnedAgain(t *testing.T) {
	host := []float32{1, 2, 3, 4}
	in := values{"host": host, "tail": host[2:], "other": []int{5}}
	stream := saved(t, in, func(p unsafe.Pointer) Memory {
		if p == unsafe.Pointer(&host[0]) {
			return Mapped
		}
		return Pageable
	})
	var pinned [][]byte
	out, err := loaded(stream, in, func(m Memory, n int) []byte {
		if m != Mapped {
			t.Errorf("asked for memory of kind %d", m)
		}
		pinned = append(pinned, make([]byte, n))
		return pinned[0]
	})
	if err != nil || !reflect.DeepEqual(out, in) || len(pinned) != 1 {
		t.Fatalf("got %v in %d blocks, %v", out, len(pinned), err)
	}
	if clear(pinned[0]); out["tail"].([]float32)[0] != 0 {
		t.Error("the slice is not in the pinned block")
	}
	out, err = loaded(stream, in, func(Memory, int) []byte { return nil })
	if err != nil || !reflect.DeepEqual(out, values{"other": []int{5}}) {
		t.Errorf("with no pinned memory to be had, got %v, %v", out, err)
	}
}

func TestChangedTypeIsLeftBehind(t *testing.T) {
	out, err := loaded(saved(t, values{"a": int64(1), "b": 2, "c": 3}, pageable), values{"a": 0.0, "b": 0}, nil)
	if err != nil || !reflect.DeepEqual(out, values{"b": 2}) {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestSmallValuesGoFirst(t *testing.T) {
	shared := make([]byte, 60)
	chosen := choose(variablesOf(values{"big": make([]byte, 200), "a": shared, "b": shared[10:], "n": 1}), 100)
	if len(chosen) != 3 || chosen[0].Name != "n" || chosen[1].Name != "b" || chosen[2].Name != "a" {
		t.Errorf("chose %v", chosen)
	}
}

// A worker can be killed at any point of its Save.
func TestCutStreamGivesNoValues(t *testing.T) {
	stream := saved(t, plain, pageable)
	for n := range len(stream) {
		if out, err := loaded(stream[:n], plain, nil); len(out) > 0 || err == nil && n > 0 {
			t.Fatalf("%d bytes of %d gave %v, %v", n, len(stream), out, err)
		}
	}
}

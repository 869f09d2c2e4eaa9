package library

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"hash/fnv"
	"hash/maphash"
	"io/fs"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unique"
	"weak"
)

// Types that the binary has no instances for.
type (
	level  float32
	levels []level
	entry  struct {
		Key  level
		Note string
	}
	entries []entry
	ledger  map[int8]entry
)

// compiled are the library's own instances, which the bodies must match.
var compiled = map[string]any{
	"cmp.Compare": cmp.Compare[level], "cmp.Less": cmp.Less[level], "cmp.Or": cmp.Or[level],

	"slices.All": slices.All[entries], "slices.Backward": slices.Backward[entries], "slices.Values": slices.Values[entries],
	"slices.AppendSeq": slices.AppendSeq[entries], "slices.Collect": slices.Collect[entry], "slices.Chunk": slices.Chunk[entries],
	"slices.Sorted": slices.Sorted[level], "slices.SortedFunc": slices.SortedFunc[entry],
	"slices.SortedStableFunc": slices.SortedStableFunc[entry],
	"slices.Equal":            slices.Equal[levels], "slices.EqualFunc": slices.EqualFunc[entries, levels],
	"slices.Compare": slices.Compare[levels], "slices.CompareFunc": slices.CompareFunc[entries, levels],
	"slices.Index": slices.Index[entries], "slices.IndexFunc": slices.IndexFunc[entries],
	"slices.Contains": slices.Contains[levels], "slices.ContainsFunc": slices.ContainsFunc[entries],
	"slices.Insert": slices.Insert[entries], "slices.Delete": slices.Delete[entries], "slices.Replace": slices.Replace[entries],
	"slices.DeleteFunc": slices.DeleteFunc[entries], "slices.Clone": slices.Clone[entries],
	"slices.Compact": slices.Compact[levels], "slices.CompactFunc": slices.CompactFunc[entries],
	"slices.Grow": slices.Grow[entries], "slices.Clip": slices.Clip[entries], "slices.Reverse": slices.Reverse[entries],
	"slices.Concat": slices.Concat[entries], "slices.Repeat": slices.Repeat[entries],
	"slices.Sort": slices.Sort[levels], "slices.SortFunc": slices.SortFunc[entries],
	"slices.SortStableFunc": slices.SortStableFunc[entries],
	"slices.IsSorted":       slices.IsSorted[levels], "slices.IsSortedFunc": slices.IsSortedFunc[entries],
	"slices.Min": slices.Min[levels], "slices.MinFunc": slices.MinFunc[entries],
	"slices.Max": slices.Max[levels], "slices.MaxFunc": slices.MaxFunc[entries],
	"slices.BinarySearch": slices.BinarySearch[levels], "slices.BinarySearchFunc": slices.BinarySearchFunc[entries, entry, level],

	"maps.All": maps.All[ledger], "maps.Keys": maps.Keys[ledger], "maps.Values": maps.Values[ledger],
	"maps.Insert": maps.Insert[ledger], "maps.Collect": maps.Collect[int8, entry], "maps.Clone": maps.Clone[ledger],
	"maps.Equal": maps.Equal[ledger, ledger], "maps.EqualFunc": maps.EqualFunc[ledger, ledger],
	"maps.Copy": maps.Copy[ledger, ledger], "maps.DeleteFunc": maps.DeleteFunc[ledger],
}

// random makes a value of type t. Few distinct values make ties and matches likely.
func random(r *rand.Rand, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	size := []int{0, 0, 1, 1, 2, 3, 5, 40}[r.IntN(8)]
	switch t.Kind() {
	case reflect.Int, reflect.Int8:
		v.SetInt(r.Int64N(6) - 1)
	case reflect.Float32:
		v.SetFloat([]float64{0, math.Copysign(0, -1), 1, 1, 2, math.NaN()}[r.IntN(6)])
	case reflect.String:
		v.SetString("abc"[:r.IntN(3)])
	case reflect.Struct:
		for _, field := range v.Fields() {
			field.Set(random(r, field.Type()))
		}
	case reflect.Slice:
		if spare := r.IntN(4); size+spare > 0 {
			v.Set(reflect.MakeSlice(t, size+spare, size+spare))
			for e := range each(v) {
				e.Set(random(r, t.Elem()))
			}
			v.SetLen(size)
		}
	case reflect.Map:
		for range size {
			if v.IsNil() {
				v.Set(reflect.MakeMap(t))
			}
			v.SetMapIndex(random(r, t.Key()), random(r, t.Elem()))
		}
	case reflect.Func:
		return randomFunc(r, t, size)
	}
	return v
}

func randomFunc(r *rand.Rand, t reflect.Type, size int) reflect.Value {
	return makeFunc(t, func(in []reflect.Value) []reflect.Value {
		if t.NumOut() == 0 { // a sequence
			for range size {
				var values []reflect.Value
				for p := range t.In(0).Ins() {
					values = append(values, random(r, p))
				}
				in[0].Call(values)
			}
			return nil
		}
		rank := func(v reflect.Value) int {
			h := fnv.New32()
			fmt.Fprint(h, v)
			return int(h.Sum32() % 3)
		}
		if t.Out(0).Kind() == reflect.Int {
			return results(rank(in[0]) - rank(in[1]))
		}
		return results(rank(in[0]) > rank(in[len(in)-1])*(len(in)-1))
	})
}

// observe gives all that a caller can see of a value.
func observe(v reflect.Value, unordered bool) string {
	switch v.Kind() {
	case reflect.Slice:
		return fmt.Sprintf("%d of %#v", v.Len(), v.Slice(0, v.Cap()))
	case reflect.Func:
		if v.Type().NumOut() > 0 || v.Type().Name() == "" {
			return ""
		}
		var seen []string
		for tuple := range tuples(v) {
			seen = append(seen, observe(tuple[0], false)+observe(tuple[len(tuple)-1], false))
			if !unordered && len(seen) == 4 {
				break
			}
		}
		if unordered {
			slices.Sort(seen)
		}
		return strings.Join(seen, ";")
	}
	return fmt.Sprintf("%#v", v)
}

func outcome(f reflect.Value, seed uint64, unordered bool) (seen []string) {
	defer func() { seen = append(seen, fmt.Sprint("panic: ", recover())) }()
	r := rand.New(rand.NewPCG(seed, 0))
	var in []reflect.Value
	for t := range f.Type().Ins() {
		in = append(in, random(r, t))
	}
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	out := call(in)
	for _, v := range append(out, slices.DeleteFunc(in, func(v reflect.Value) bool { return v.Kind() == reflect.Func })...) {
		seen = append(seen, observe(v, unordered))
	}
	return seen
}

func TestBodiesMatchTheLibrary(t *testing.T) {
	for _, path := range []string{"cmp", "maps", "slices"} {
		pkg, _ := Declared(path)
		for _, name := range pkg.Scope().Names() {
			fn, ok := pkg.Scope().Lookup(name).(*types.Func)
			if !ok {
				continue
			}
			want := reflect.ValueOf(compiled[path+"."+name])
			got, err := new(Loader).Func(fn, []reflect.Type{reflect.TypeFor[level]()}, want.Type())
			if err != nil {
				t.Error(err)
				continue
			}
			for seed := range uint64(300) {
				if g, w := outcome(got, seed, path == "maps"), outcome(want, seed, path == "maps"); !slices.Equal(g, w) {
					t.Errorf("%s.%s, seed %d:\ngot  %.400s\nwant %.400s", path, name, seed, g, w)
					break
				}
			}
		}
	}
}

// instance returns path.name as Func makes it for one type argument.
func instance[F, T any](t *testing.T, path, name string) F {
	t.Helper()
	f, err := new(Loader).Func(lookup(t, path, name).(*types.Func), []reflect.Type{reflect.TypeFor[T]()}, reflect.TypeFor[F]())
	if err != nil {
		t.Fatal(err)
	}
	return f.Interface().(F)
}

func TestOtherGenerics(t *testing.T) {
	check := func(name string, ok bool) {
		if !ok {
			t.Errorf("%s is wrong", name)
		}
	}
	next, stop := instance[func(iter.Seq[level]) (func() (level, bool), func()), level](t, "iter", "Pull")(slices.Values(levels{7, 8}))
	first, ok := next()
	stop()
	last, more := next()
	check("Pull", first == 7 && ok && last == 0 && !more)

	calls := 0
	once := instance[func(func() entry) func() entry, entry](t, "sync", "OnceValue")(func() entry { calls++; return entry{Key: 1} })
	var wg sync.WaitGroup
	wg.Go(func() { once() })
	wg.Wait()
	check("OnceValue", once().Key == 1 && calls == 1)

	var cell atomic.Pointer[opaque]
	e := &entry{Note: "kept"}
	load := instance[func(*atomic.Pointer[opaque]) *entry, entry](t, "sync/atomic", "Pointer.Load")
	swap := instance[func(*atomic.Pointer[opaque], *entry, *entry) bool, entry](t, "sync/atomic", "Pointer.CompareAndSwap")
	check("atomic.Pointer", load(&cell) == nil && swap(&cell, nil, e) && !swap(&cell, nil, e) && load(&cell) == e)

	w := instance[func(*entry) weak.Pointer[opaque], entry](t, "weak", "Make")(e)
	check("weak", instance[func(weak.Pointer[opaque]) *entry, entry](t, "weak", "Pointer.Value")(w) == e)

	intern := instance[func(entry) unique.Handle[any], entry](t, "unique", "Make")
	value := instance[func(unique.Handle[any]) entry, entry](t, "unique", "Handle.Value")
	check("unique", intern(*e) == intern(entry{Note: "kept"}) && value(intern(*e)) == *e)

	asPath := instance[func(error) (*fs.PathError, bool), *fs.PathError](t, "errors", "AsType")
	_, missing := os.Open("/no/such/file")
	found, ok := asPath(fmt.Errorf("load: %w", missing))
	_, more = asPath(nil)
	check("AsType", ok && errors.Is(found, fs.ErrNotExist) && !more)

	d := instance[func(time.Duration) time.Duration, time.Duration](t, "math/rand/v2", "N")(time.Second)
	check("N", 0 <= d && d < time.Second)

	sum, seed := instance[func(maphash.Seed, entry) uint64, entry](t, "hash/maphash", "Comparable"), maphash.MakeSeed()
	check("Comparable", sum(seed, *e) == sum(seed, entry{Note: "kept"}) && sum(seed, *e) != sum(seed, entry{}))

	check("TypeFor", instance[func() reflect.Type, entry](t, "reflect", "TypeFor")() == reflect.TypeOf(*e))
	assert := instance[func(reflect.Value) (fmt.Stringer, bool), fmt.Stringer](t, "reflect", "TypeAssert")
	stringer, ok := assert(reflect.ValueOf(time.May))
	_, more = assert(reflect.ValueOf(1))
	check("TypeAssert", ok && stringer.String() == "May" && !more)
}

func TestMissingInstanceIsNamed(t *testing.T) {
	_, err := new(Loader).Instance(lookup(t, "database/sql", "Null").(*types.TypeName), []reflect.Type{reflect.TypeFor[int]()})
	if !errors.Is(err, ErrNoInstance) || !strings.Contains(err.Error(), "sql.Null[int]") {
		t.Errorf("got %v", err)
	}
}

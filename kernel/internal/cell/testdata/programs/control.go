// Panics, deferred calls, iterators, channels and the order of evaluation.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"
)

func try(f func()) {
	defer func() {
		v := recover()
		_, isRuntime := v.(runtime.Error)
		fmt.Printf("%v %t\n", v, isRuntime)
	}()
	f()
}

type rescuer struct{ name string }

func (r rescuer) Rescue() { fmt.Println(r.name, recover()) }

func faults() {
	var p *struct{ x, y int }
	var m map[string]int
	var c chan int
	var f func()
	var e error
	s, a, zero, minus := []int{1, 2}, [2]int{}, 0, -1
	for _, fault := range []func(){
		func() { p.y = 1 }, func() { m["a"]++ }, func() { close(c) }, func() { f() }, func() { _ = e.Error() },
		func() { _ = s[2] }, func() { _ = s[minus] }, func() { _ = s[:3] }, func() { _ = s[2:zero] }, func() { _ = a[:zero+3] },
		func() { _ = 1 / zero }, func() { _ = 1 << minus }, func() { _ = make([]int, minus) }, func() { _ = [3]int(s) },
		func() { _ = any(s).(int) }, func() { _ = any(s).(error) }, func() { _ = e.(*json.SyntaxError) },
		func() { _ = any(s) == any(s) }, func() { _ = map[any]int{s: 1} }, func() { panic(nil) },
		func() { panic(errors.ErrUnsupported) }, func() { _ = strings.Repeat("a", minus) },
		func() { c := make(chan int); close(c); c <- 1 },
		func() { (*rescuer).Rescue(nil) },
		func() { sort.Slice(s, func(int, int) bool { panic("through compiled code") }) },
		func() { defer panic("second"); panic("first") },
		func() { defer func() { func() { recover() }() }(); panic("too deep") },
		func() { defer func() { defer recover() }(); panic("swallowed") },
		func() { defer rescuer{"method"}.Rescue(); panic(1) },
		func() { var r interface{ Rescue() } = &rescuer{"interface"}; defer r.Rescue(); panic(2) },
		func() { r := rescuer{"value"}.Rescue; defer r(); panic(3) },
		func() {
			for range func(yield func() bool) { yield(); yield() } {
				break
			}
		},
		func() {
			var none *[2]int
			for i := range *none {
				fmt.Print(i)
			}
		},
	} {
		try(fault)
	}
}

func unnamed(fail bool) int {
	defer func() { recover() }()
	if fail {
		panic(0)
	}
	return 7
}

func doubled() (n int) {
	defer func() { n *= 2 }()
	for i := range slices.Values([]int{1, 2, 3}) {
		defer fmt.Print(i)
		if i == 2 {
			return 10
		}
	}
	return 0
}

func iterators() {
	next, stop := iter.Pull(maps.Keys(map[int]bool{4: true}))
	defer stop()
	fmt.Println(next())
	fmt.Println(next())
	for word := range strings.FieldsSeq("a b") {
		fmt.Print(word)
	}
	for i, chunk := range slices.Backward(slices.Collect(slices.Chunk([]rescuer{{"x"}, {"y"}, {"z"}}, 2))) {
		fmt.Print(i, chunk)
	}
	i := 0
again:
	if i++; i < 3 {
		goto again
	}
	fmt.Println(i, doubled(), unnamed(false), unnamed(true))
}

func channels() {
	jobs, results := make(chan int), make(chan [2]int, 8)
	var wg sync.WaitGroup
	var mu sync.Mutex
	sum := 0
	for range 3 {
		wg.Go(func() {
			for j := range jobs {
				mu.Lock()
				sum += j
				mu.Unlock()
				results <- [2]int{j, j * j}
			}
		})
	}
	for j := range 5 {
		jobs <- j
	}
	close(jobs)
	wg.Wait()
	select {
	case <-time.After(time.Hour):
	case _, open := <-jobs:
		fmt.Println(sum, len(results), cap(results), open)
	}
	done := make(chan bool)
	go func() {
		defer close(done)
		defer func() { fmt.Println("exiting", recover()) }()
		runtime.Goexit()
	}()
	<-done
	x := 0
	out := make(chan int, 1)
	select {
	case out <- x:
	case <-func() chan int { x = 1; return nil }():
	}
	fmt.Println(<-out, sync.OnceValue(func() int { return x })())
}

type stack struct{ items []int }

func (s *stack) push(v int) int { s.items = append(s.items[:len(s.items):len(s.items)], v); return v }

// The specification leaves these open; cells do as the compiler does.
func order() (map[string]int, error) {
	n := 1
	bump := func() int { n++; return n }
	fmt.Println(n, bump(), n+bump(), []int{n, bump()})
	n += bump()
	s := &stack{[]int{0}}
	s.items[0] = s.push(5)
	fmt.Println(n, len(s.items), s.items, s.push(6))
	switch n {
	case bump():
		fmt.Println("the tag was read late")
	}
	varargs := []int{n}
	varargs[0], n = bump(), 0
	fmt.Println(varargs, (&stack{[]int{bump()}}).items)
	var parsed map[string]int
	return parsed, json.Unmarshal([]byte(`{"a":1}`), &parsed)
}

func noted[T any](v T) T { fmt.Print(v, ";"); return v }

func second[S ~string | ~[]byte, A ~[2]int](s S, a A) (byte, int) {
	return noted(s)[noted(1)], noted(a)[noted(1)]
}

func indexes() {
	c := make(chan int, 1)
	c <- 0
	fmt.Println(noted("ab")[noted(1)], noted([2]int{4, 5})[noted(0)], noted([2]string{"x"})[<-c][noted(0)], noted(map[int]int{1: 2})[noted(1)])
	fmt.Println(second("cd", [2]int{6, 7}))
	fmt.Println(second([]byte("ef"), [2]int{8, 9}))
	try(func() { _ = noted("ab")[noted(2)] })
}

func values() {
	big := int64(1<<53 + 1<<29 + 1)
	nan, zero := math.NaN(), 0.0
	fmt.Println(float32(big), uint8(big), min(zero, -zero), max(nan, 1), nan < 1, !(nan >= 1), string(rune(big)))
	var grid [40][40]float64
	other := grid
	grid[3][4] = 1
	for _, row := range grid {
		grid[39][0] = 2
		other[0][0] += row[0]
	}
	var grown []int
	for i := range 600 {
		grown = append(grown, i)
	}
	fmt.Println(other[3][4], other[0][0], grid == other, cap(grown), append([]byte("a"), "bc"...), complex64(complex(zero, 2))*2i)
	switch grown = nil; grown {
	case nil:
		fmt.Println(append(grown) == nil, grown[:0] == nil)
	}
}

func main() {
	faults()
	iterators()
	channels()
	fmt.Println(order())
	indexes()
	values()
}

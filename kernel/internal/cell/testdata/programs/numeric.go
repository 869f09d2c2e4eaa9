package main

import (
	"cmp"
	"container/heap"
	"fmt"
	"math"
	"math/bits"
	"math/cmplx"
	"math/rand"
	rand2 "math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

type vec struct{ x, y float32 }

func (a vec) plus(b vec) vec { return vec{a.x + b.x, a.y + b.y} }
func (a *vec) scale(k float32) {
	a.x, a.y = float32(a.x*k), float32(a.y*k)
}

type grid struct {
	cells [3][4]int16
	seen  [5]bool
	at    vec
	when  time.Duration
}

type byLength []string

func (s byLength) Len() int           { return len(s) }
func (s byLength) Less(i, j int) bool { return len(s[i]) < len(s[j]) }
func (s byLength) Swap(i, j int)      { s[i], s[j] = s[j], s[i] }

type queue struct{ sort.IntSlice }

func (q *queue) Push(x any) { q.IntSlice = append(q.IntSlice, x.(int)) }
func (q *queue) Pop() any {
	last := q.IntSlice[len(q.IntSlice)-1]
	q.IntSlice = q.IntSlice[:len(q.IntSlice)-1]
	return last
}

type counter struct{ n int64 }

func (c *counter) Int63() int64 {
	c.n = c.n*6364136223846793005 + 1442695040888963407
	return c.n >> 1 & math.MaxInt64
}
func (c *counter) Seed(int64) {}

var (
	hits, misses int
	small        uint8
	level        float64
	table        [300]float64
)

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool  { return n != 0 && even(n-1) }

func divide(a, b int) (q, r int) { return a / b, a % b }

// The address of an element is taken before the && and used after it, in the turn's last block.
func marks(n int) (g grid) {
	for i := range n {
		g.seen[i%5] = i > 2 && i%2 == 0
	}
	for i := range n {
		g.cells[i%3][i%4] += int16(i * 3000)
		g.at.x++
	}
	return g
}

func recovered(xs []int) (sum int) {
	defer func() { _ = recover() }()
	for i := 0; ; i++ {
		sum += xs[i]
	}
}

func jumps(n int) (steps int) {
outer:
	for a := range n {
		for b := 0; b < n; b++ {
			for c := range n {
				switch {
				case c > b:
					continue outer
				case a+b+c == 11:
					break outer
				case c%2 == 1:
					continue
				}
				steps += a*100 + b*10 + c
			}
		}
	}
	for i := range n {
		if i%2 == 0 {
			goto second
		}
	first:
		steps += 7
	second:
		if steps++; steps%5 != 0 {
			goto first
		}
	}
	return steps
}

func counts(xs []int) {
	p := &hits
	for _, x := range xs {
		if x > 4 {
			hits++
		}
	}
	for _, x := range xs {
		if x%3 == 0 {
			*p = x
			hits += 2
		}
		if x < 2 {
			small -= uint8(x + 100)
		}
	}
	for i := 0; i < len(xs); i++ {
		level = float64(level*0.5) + float64(misses)
		if misses += xs[i]; misses > 30 {
			break
		}
	}
	for misses < 100 {
		misses += 7
	}
}

func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func main() {
	xs := make([]int, 12)
	for i := range xs {
		xs[i] = i * 7 % 10
	}
	for range 2 {
		counts(xs)
		fmt.Println(hits, misses, small, level, marks(9), recovered(xs), jumps(6), even(9))
	}

	v := vec{1, 2}
	for i := range 9 {
		w := v.plus(vec{0.1, float32(i)})
		w.scale(0.3)
		if w != v {
			v = w
		}
		q, r := divide(i*i, 4)
		table[i*30] = math.Sqrt(float64(q)) + math.Exp(float64(r)) + math.Floor(-0.5*float64(i)) + math.FMA(0.1, 10, -1)
		hi, lo := bits.Mul64(uint64(i)<<60, 77)
		fmt.Println(v, math.Float64bits(table[i*30]), hi, lo, bits.OnesCount8(uint8(i)), cmplx.Abs(complex(float64(i), 2)), min(i, 3, q), max(math.NaN(), 1))
	}
	total := 0.0
	for _, x := range table {
		total += x
	}
	fmt.Println(total)

	r, r2, own := rand.New(rand.NewSource(3)), rand2.New(rand2.NewPCG(1, 2)), rand.New(&counter{})
	for range 5 {
		fmt.Println(r.Intn(100), r.NormFloat64(), r2.IntN(100), r2.Float32(), own.Intn(100), r.Perm(3))
	}

	var grown []int32
	var text []byte
	for i := range 40 {
		grown = append(grown, int32(i))
		if i%9 == 0 {
			grown = append(grown[:i/2], grown[i/3:]...)
			grown, text = append(grown, 1, 2, 3), append(text, strconv.Itoa(i)...)
			clear(grown[:copy(grown, grown[2:])/4])
			fmt.Println(len(grown), len(grown[len(grown):]), [2]int32(grown), string(text)[1:], unsafe.SliceData(grown) == &grown[0])
		}
	}

	tally, words := map[int8]vec{}, map[string][]int{}
	for i := range 30 {
		tally[int8(i%4)] = tally[int8(i%4)].plus(vec{1, 2})
		if list, ok := words[strings.Repeat("a", i%3)]; !ok || len(words) > 1 {
			words[strings.Repeat("a", i%3)] = append(list, i)
		}
	}
	fmt.Println(tally, words)

	type item struct {
		key  uint8
		name string
	}
	var items []item
	for i := range 60 {
		items = append(items, item{uint8(i * 37 % 7), strconv.Itoa(i * i)})
	}
	byKey := func(a, b item) int { return cmp.Compare(a.key, b.key) }
	stable, sliced := slices.Clone(items), slices.Clone(items)
	slices.SortFunc(items, byKey)
	slices.SortStableFunc(stable, byKey)
	sort.Slice(sliced, func(i, j int) bool { return sliced[i].key > sliced[j].key })
	names := byLength{"ccc", "a", "dddd", "bb", "", "e"}
	sort.Sort(names)
	fmt.Println(items, stable, sliced, names, sort.Search(100, func(i int) bool { return i*i > 500 }))
	q := &queue{}
	for _, x := range xs {
		heap.Push(q, x)
	}
	fmt.Println(heap.Pop(q), heap.Pop(q), heap.Pop(q), heap.Pop(q))

	var fib func(int) int
	fib = func(n int) int {
		if n < 2 {
			return n
		}
		return fib(n-1) + fib(n-2)
	}
	fs := []func(float64) float64{math.Sin}
	for i := range 4 {
		fs = append(fs, func(x float64) float64 { return x + float64(i+fib(i+5)) })
	}
	for i := range upTo(9) {
		if i == 7 {
			break
		}
		fmt.Println(fs[i%len(fs)](1))
	}

	var wg sync.WaitGroup
	var sum atomic.Int64
	for w := range 4 {
		wg.Go(func() {
			for i := range 50 {
				sum.Add(int64(fib(i%6) * w))
			}
		})
	}
	wg.Wait()
	fmt.Println(sum.Load())
}

package cpu

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

func notesRig(t testing.TB, workers int) *rig {
	return newRig(t, regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).ReplaceAllString(readSource(t, "notes.cu"), "__global__ void $1(int *x, int *z, int *u)"), workers)
}

// written allocates n values that count as written.
func (r *rig) written(n int) (uint64, []int32) {
	addr, values := r.ints(n)
	r.Fill(addr, 4*uint64(n))
	return addr, values
}

func (r *rig) free(addrs ...uint64) {
	for _, addr := range addrs {
		if err := r.Free(addr); err != nil {
			r.t.Fatal(err)
		}
	}
}

func flawTexts(result Result) (texts []string) {
	for _, f := range result.Flaws {
		texts = append(texts, f.String())
	}
	return texts
}

func TestNotes(t *testing.T) {
	want, kernel, line := map[string][][]string{}, "", 0
	for text := range strings.Lines(readSource(t, "notes.cu")) {
		line++
		m := regexp.MustCompile(`^(?:KERNEL\((\w+)\))?.*?(?://! (.*))?\n$`).FindStringSubmatch(text)
		if kernel = cmp.Or(m[1], kernel); m[2] != "" {
			parts := regexp.MustCompile(`@-?\d+`).ReplaceAllStringFunc(m[2]+" | kernel "+kernel+" at @0,", func(s string) string {
				by, _ := strconv.Atoi(s[1:])
				return fmt.Sprint("In[3]:", line+by)
			})
			want[kernel] = append(want[kernel], strings.Split(parts, " | "))
		}
	}
	for _, workers := range []int{1, 3} {
		r := notesRig(t, workers)
		for _, k := range r.module.Kernels[:len(r.module.Kernels)-3] {
			for run := range 2 {
				x, xs := r.written(1024)
				for i := range xs {
					xs[i] = int32(i + 1)
				}
				z, _ := r.written(1024)
				u, _ := r.ints(1024)
				result := r.run(k.Name, 4, 64, x, z, u)
				got := flawTexts(result)
				if !slices.EqualFunc(got, want[k.Name], func(text string, parts []string) bool {
					return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
				}) {
					t.Errorf("%s on %d workers:\ngot  %q\nwant %q", k.Name, workers, got, want[k.Name])
				}
				atOnce := slices.DeleteFunc(got, func(text string) bool { return run > 0 || !strings.Contains(text, "race on global memory") })
				if !slices.Equal(result.Warnings, atOnce) {
					t.Errorf("%s, run %d, warns %q", k.Name, run+1, result.Warnings)
				}
			}
		}
	}
}

// The operations of the kernel "scripted".
const (
	scriptedLoad = iota + 1
	scriptedStore
	scriptedAtomic
	scriptedBarrier
)

func TestRacesAgreeWithBruteForce(t *testing.T) {
	const blocks, threads, steps = 4, 40, 6
	type access struct{ block, thread, phase, op, size, offset int }
	rigs := []*rig{notesRig(t, 1), notesRig(t, 3)}
	outcomes := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		var script [blocks * threads][steps][4]int32
		var phases [steps + 1]int
		for s := range steps {
			if phases[s+1] = phases[s]; s%2 == 1 && rapid.Bool().Draw(t, "barrier") {
				phases[s+1]++
				for id := range script {
					script[id][s][0] = scriptedBarrier
				}
			}
		}
		var accesses []access
		for range rapid.IntRange(2, 8).Draw(t, "accesses") {
			a := access{
				block: rapid.SampledFrom([]int{0, 0, 0, 1, 3}).Draw(t, "block"), thread: rapid.SampledFrom([]int{0, 0, 1, 29}).Draw(t, "thread"),
				op: rapid.SampledFrom([]int{scriptedLoad, scriptedLoad, scriptedStore, scriptedStore, scriptedAtomic}).Draw(t, "op"), size: 4,
			}
			if a.op != scriptedAtomic {
				a.size = rapid.SampledFrom([]int{4, 4, 4, 1, 2, 8}).Draw(t, "size")
			}
			a.offset = (4076 + rapid.SampledFrom([]int{0, 0, 0, 1, 4, 12, 16, 20, 26, 32, 48}).Draw(t, "offset")) &^ (a.size - 1) // on both sides of a page's end
			s := rapid.IntRange(0, steps-1).Draw(t, "step")
			for range rapid.SampledFrom([]int{1, 1, 4, 8}).Draw(t, "lanes") {
				// A thread that polls gives way to the others, and then a race can be missed.
				polls := a.op == scriptedAtomic && slices.ContainsFunc(accesses, func(b access) bool { b.phase = a.phase; return a == b })
				if step := &script[a.block*threads+a.thread][s]; step[0] == 0 && !polls {
					*step = [4]int32{int32(a.op), int32(a.size), int32(a.offset), int32(len(accesses) + 1)}
					a.phase = phases[s]
					accesses = append(accesses, a)
				}
				a.thread, a.offset = a.thread+1, a.offset+a.size
			}
		}
		var racing []string // as a warning would name each pair
		for _, a := range accesses {
			for _, b := range accesses {
				ordered := a.block == b.block && (a.thread == b.thread || a.phase != b.phase)
				if !ordered && (a.op != b.op || a.op == scriptedStore) && a.offset < b.offset+b.size && b.offset < a.offset+a.size {
					block := map[bool]string{true: "the same block", false: fmt.Sprintf("block (%d,0,0)", b.block)}[a.block == b.block]
					racing = append(racing, fmt.Sprintf("block (%d,0,0), thread (%d,0,0) thread (%d,0,0) of %s", a.block, a.thread, b.thread, block))
				}
			}
		}
		outcomes[len(racing) > 0]++
		var texts [][]string
		for _, r := range rigs {
			x, xs := r.written(len(script) * steps * 4)
			for i := range xs {
				xs[i] = script[i/4/steps][i/4%steps][i%4]
			}
			z, _ := r.written(2048)
			u, _ := r.ints(len(script))
			texts = append(texts, flawTexts(r.run("scripted", blocks, threads, x, z, u)))
			r.free(x, z, u)
		}
		if len(texts[0]) > 0 != (len(racing) > 0) || !slices.Equal(texts[0], texts[1]) {
			t.Fatalf("one worker finds %q, three find %q, and the races are %q", texts[0], texts[1], racing)
		}
		for _, text := range texts[0] {
			if m := parties.FindStringSubmatch(text); m == nil || !slices.Contains(racing, m[1]+" "+m[2]) {
				t.Fatalf("%q is none of %q", text, racing)
			}
		}
	})
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the programs with and without races number %v", outcomes)
	}
}

var parties = regexp.MustCompile(`(block \S+ thread \S+): warning.* which (thread \S+ of (?:the same block|block \S+))`)

func TestTouchedBytesAreExact(t *testing.T) {
	rigs := []*rig{notesRig(t, 1), notesRig(t, 3)}
	rapid.Check(t, func(t *rapid.T) {
		r := rigs[rapid.IntRange(0, 1).Draw(t, "rig")]
		n, first := rapid.IntRange(0, 600).Draw(t, "n"), rapid.SampledFrom([]int{0, 3, granule/4 - 100}).Draw(t, "first")
		stride := rapid.SampledFrom([]int{1, 2, 33, 1024}).Draw(t, "stride")
		x, _ := r.written(1024)
		z, zs := r.written(3)
		u, _ := r.ints(first + n*stride + 1)
		defer r.free(x, z, u)
		copy(zs, []int32{int32(n), int32(first), int32(stride)})
		want, got := map[uint64]bool{}, map[uint64]bool{}
		for i := range n {
			want[x+uint64(i*i%1024*4)], want[u+uint64(first+i*stride)*4] = false, true
		}
		for _, p := range r.run("strided", 4, 64, x, z, u).Touched {
			for i := uint64(0); i < p.Rows*p.Bytes && p.in.addr != z; i += 4 {
				got[p.Address+i/p.Bytes*p.Pitch+i%p.Bytes] = p.Write
			}
			if p.Write && p.Rows*p.Bytes != 4*uint64(n) {
				t.Fatalf("the writes aren't one piece: %+v", p)
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

// One block here has more lines than the runner keeps, and more pieces than it lists.
func TestAVeryScatteredBlockIsRoughButNoRace(t *testing.T) {
	const n = 120_000
	r := notesRig(t, 1)
	z, zs := r.written(1)
	u, _ := r.ints(64 * n)
	zs[0] = n
	result := r.run("scattered", 1, 64, 0, z, u)
	last := result.Touched[len(result.Touched)-1]
	if end := u + 4*uint64(64*(n-1)+bits.OnesCount(n-1)+1); len(result.Flaws) > 0 || !last.Rough || !last.Write || last.Address != u || last.End() != end {
		t.Errorf("got %q and %+v", flawTexts(result), last)
	}
}

func TestWritesOutsideASliceAreWarnedOfOnce(t *testing.T) {
	for _, c := range []struct {
		first, stride int32
		want          string
	}{
		{0, 1, ""},
		{1, 1, "block (1,0,0), thread (35,0,0): warning: wrote outside its slice: at offset 400, past the end of the slice passed as u, which has 400 bytes (index 100 of 100)"},
		{0, 3, "thread (34,0,0): warning: wrote outside its slice: at offset 408"},
		{-2, 1, "at offset -8, before the start"},
	} {
		r := notesRig(t, 1)
		x, _ := r.written(1024)
		z, zs := r.written(3)
		u, _ := r.ints(1024)
		copy(zs, []int32{100, c.first, c.stride})
		l := r.launch("strided", 4, 64, x, z, u+40)
		l.Buffers = []driver.Extent{{Param: 2, Ptr: driver.Ptr(u + 40), Bytes: 400}}
		for _, want := range []string{c.want, ""} {
			result, err := r.Run(l, nil)
			if got := strings.Join(result.Warnings, "\n"); err != nil || !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("got %q and %v, want %q", got, err, want)
			}
		}
	}
}

func TestFilledBitsFollowCopies(t *testing.T) {
	r := notesRig(t, 1)
	rapid.Check(t, func(t *rapid.T) {
		const size = 300
		addr, _ := r.ints(2 * size / 4)
		defer r.free(addr)
		var want [2 * size]bool
		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			n := rapid.IntRange(0, size).Draw(t, "n")
			src, dst := rapid.IntRange(0, size-n).Draw(t, "src"), size+rapid.IntRange(0, size-n).Draw(t, "dst")
			if rapid.Bool().Draw(t, "back") {
				src, dst = dst, src
			}
			if rapid.Bool().Draw(t, "copy") {
				r.FillLike(addr+uint64(dst), addr+uint64(src), uint64(n))
				copy(want[dst:][:n], want[src:])
			} else {
				r.Fill(addr+uint64(dst), uint64(n))
				copy(want[dst:], slices.Repeat([]bool{true}, n))
			}
		}
		for i, filled := range want {
			if got := r.memory.bytes[filledAt+(addr-Arena+uint64(i))/8]>>(i%8)&1 == 1; got != filled {
				t.Fatalf("byte %d: got %v", i, got)
			}
		}
	})
}

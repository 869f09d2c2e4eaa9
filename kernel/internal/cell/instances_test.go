package cell

import "testing"

func TestInstancesThatTheBinaryLacks(t *testing.T) {
	t.Setenv("GPUNB_DEVICE", "sim")
	const v = "type V struct{ X, Y float32 }\ntype W V\nd := gpu.Alloc[V](2)"
	testNotebooks(t,
		notebook("work", "[{1 2}] 2", v, "gpu.Copy(d, []V{{}, {1, 2}})", "fmt.Sprint(d.Slice(1, 2).Download(), d.Len())"),
		notebook("have their own names", "*gpu.Buffer[main.V] iter.Seq[main.V] atomic.Pointer[main.W]", v, `fmt.Sprintf("%T %T %T", d, slices.Values([]V{}), atomic.Pointer[W]{})`),
		notebook("are told apart", "false true", v, "_, w := any(d).(*gpu.Buffer[W])\n_, v := any(d).(*gpu.Buffer[V])\nfmt.Sprint(w, v)"),
		notebook("have their methods", "2", v, "len(any(d).(interface{ Download() []V }).Download())"),
		notebook("are arguments themselves", "1", v, "len(slices.Collect(slices.Values([]*gpu.Buffer[V]{d})))"),
		notebook("local to a generic", "main.pair[int,string]", "func f[A, B any]() any { type pair struct{ a A }; return pair{} }", `fmt.Sprintf("%T", f[int, string]())`),
	)
}

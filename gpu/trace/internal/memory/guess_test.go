package memory

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/trace/internal/order"
)

func TestUnknownMemoryIsNotIndependence(t *testing.T) {
	l := &record.Log{Language: record.PyTorch}
	for i, kind := range []record.OpKind{record.Upload, record.Upload, record.Kernel, record.Upload, record.Kernel, record.Kernel, record.Download} {
		l.Calls = append(l.Calls, record.Call{Kind: record.Issue, Stream: 7})
		l.Ops = append(l.Ops, record.Op{Kind: kind, Call: i, Stream: 7, Unsure: true})
	}
	l.Normalize()
	flow := Follow(order.Build(l))
	if diff := cmp.Diff([][]int{2: {0, 1}, 4: {2, 3}, 5: {4}, 6: {5}}, flow.Producers); diff != "" {
		t.Error(diff)
	}
	var unknown [][2]int
	for _, n := range flow.Needs {
		if n.Why == Unknown {
			unknown = append(unknown, [2]int{n.Op, n.Later})
		}
	}
	if diff := cmp.Diff([][2]int{{0, 1}, {2, 3}}, unknown); diff != "" {
		t.Error(diff)
	}
}

package record

import "testing"

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		name string
		ops  []Op
		want float64
	}{
		{"nothing", nil, 0},
		{"no copies", []Op{{Kind: Kernel, End: 10}}, 0},
		{"in turn", []Op{{Kind: Upload, End: 10}, {Kind: Kernel, Start: 10, End: 20}}, 0},
		{"hidden", []Op{{Kind: Download, Start: 2, End: 8}, {Kind: Kernel, End: 10}}, 1},
		{"two kernels count once", []Op{{Kind: Upload, End: 10}, {Kind: Kernel, End: 4}, {Kind: Kernel, Start: 1, End: 5}}, 0.5},
		{"both directions count", []Op{{Kind: Upload, End: 10}, {Kind: Download, Start: 5, End: 15}, {Kind: Kernel, Start: 10, End: 30}}, 0.25},
		{"device copies don't", []Op{{Kind: Upload, End: 10}, {Kind: DeviceCopy, End: 10}}, 0},
	} {
		if got := (&Log{Ops: c.ops}).Overlap(); got != c.want {
			t.Errorf("%s: overlap = %v, want %v", c.name, got, c.want)
		}
	}
}

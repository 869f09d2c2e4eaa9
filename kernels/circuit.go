package kernels

import (
	"math/rand/v2"
	"slices"

	"github.com/gpunb/gpunb/gpu"
)

// Gate is a logic gate in a circuit of layers, each of the same number of gates:
// the circuit's width. A circuit is its layers one after another in one slice.
//
// A signal is a word, which holds 32 test cases. A row of signals has one for each
// gate of a layer, and a circuit's input and output are any number of such rows.
type Gate struct {
	A, B  uint32 // the outputs of the layer before that it reads, modulo the width
	Table uint32 // bit 2a+b is the output for inputs a and b: 0b1000 is AND, 0b0110 is XOR
}

// RandomCircuit returns layers*width gates. A seed gives the same ones on every
// machine. Most are XORs, so that the outputs still depend on the inputs after many layers.
func RandomCircuit(width, layers int, seed uint64) []Gate {
	require(width > 1 && layers >= 0, "RandomCircuit", "the width is %d and there are %d layers; the least are 2 and 0", width, layers)
	random := rand.NewPCG(seed, 0)
	below := func(n int) int { return int(random.Uint64() % uint64(n)) }
	tables := []uint32{0b0110, 0b1001, 0b0110, 0b1001, 0b0110, 0b1001, 0b1000, 0b1110, 0b0111}
	gates := make([]Gate, width*layers)
	for i := range gates {
		a := i % width
		gates[i] = Gate{A: uint32(a), B: uint32((a + 1 + below(width-1)) % width), Table: tables[below(len(tables))]}
	}
	return gates
}

func requireRows(op string, signals, gates, width int) {
	require(width > 0 && gates%width == 0, op, "%d gates don't make layers of width %d", gates, width)
	require(signals%width == 0, op, "%d signals don't make rows of width %d", signals, width)
}

// CircuitLayer takes the rows in through one layer of gates, to out. They must not overlap.
func CircuitLayer(s *gpu.Stream, out, in *gpu.Buffer[uint32], layer *gpu.Buffer[Gate]) {
	requireRows("CircuitLayer", in.Len(), layer.Len(), layer.Len())
	require(out.Len() == in.Len() && out != in, "CircuitLayer", "out (%d elements) must be another buffer as long as in (%d)", out.Len(), in.Len())
	s.Launch(Kernel("circuit_layer"), cover(in.Len()), out, in, layer, layer.Len(), in.Len())
}

// Circuit takes the rows in through all the layers in one launch, to out, which
// may be the same. Two rows must fit in a block's shared memory: 48 KiB holds a width of 6144.
func Circuit(s *gpu.Stream, out, in *gpu.Buffer[uint32], gates *gpu.Buffer[Gate], width int) {
	requireRows("Circuit", in.Len(), gates.Len(), width)
	require(out.Len() == in.Len() && in.Len() > 0, "Circuit", "out has %d elements and in has %d; they must be equal, and not 0", out.Len(), in.Len())
	shape := gpu.Grid(in.Len()/width, min(ceil(width, 32)*32, 512)).Shared(2 * 4 * width)
	s.Launch(Kernel("circuit_fused"), shape, out, in, gates, width, gates.Len()/width)
}

// CircuitOnCPU returns the output of a circuit for the rows in, to check the device's against.
func CircuitOnCPU(in []uint32, gates []Gate, width int) []uint32 {
	requireRows("CircuitOnCPU", len(in), len(gates), width)
	out, before := slices.Clone(in), make([]uint32, width)
	for row := range slices.Chunk(out, width) {
		for layer := range slices.Chunk(gates, width) {
			copy(before, row)
			for i, g := range layer {
				a, b := before[int(g.A)%width], before[int(g.B)%width]
				row[i] = 0
				for bit, cases := range [4]uint32{^a & ^b, ^a & b, a & ^b, a & b} {
					row[i] |= cases * (g.Table >> bit & 1)
				}
			}
		}
	}
	return out
}

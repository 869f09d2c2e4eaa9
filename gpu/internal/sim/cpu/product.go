package cpu

import (
	"fmt"
	"math"
	"unsafe"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/suspect"
)

const (
	// largeProduct is the FLOPs of one that takes about as long as a launch that is sampled.
	largeProduct = 1 << 30
	// A product's blocks are squares of C with this side, by slices of the inner dimension as deep.
	productSide = 512
)

// ProductLaunch returns a launch of p. The host multiplies, so it has no module.
func ProductLaunch(p driver.Product) Launch {
	blocks := func(n int) int { return (n-1)/productSide + 1 }
	return Launch{Product: &p, Grid: [3]int{blocks(p.M), blocks(p.N), blocks(p.K)}, Buffers: p.Extents()}
}

// multiply is Run for a product. Its work is known beforehand, so a sample computes nothing.
func (m *Machine) multiply(l *Launch, cancel <-chan struct{}) (result Result, err error) {
	var memory [3][]byte
	for i, e := range l.Buffers {
		if memory[i], err = m.Bytes(uint64(e.Ptr), int(e.Bytes)); err != nil {
			return result, err
		}
		piece := Piece{Address: uint64(e.Ptr), Bytes: uint64(e.Bytes), Rows: 1, Write: i == 0}
		piece.in, _ = m.memory.snapshot(piece.Address)
		result.Touched, result.Work.Footprints = append(result.Touched, piece), append(result.Work.Footprints, piece.footprints()...)
	}
	p := l.Product
	if l.Sampling > IfLarge || l.Sampling == IfLarge && p.FLOPs() > largeProduct {
		result.Sampled = l.Blocks()
		return result, nil
	}
	for i, e := range l.Buffers[1:] {
		if at, found := m.firstUnwritten(uint64(e.Ptr), uint64(e.Bytes)); found {
			flaw := new(suspect.Flaw)
			flaw.Describe(func() string {
				return fmt.Sprintf("%s: warning: read element %d of %s, which was never written. On a card it holds whatever was there before, not the simulator's zeros; "+
					"set it first, with gpu.Upload, Memset or an earlier kernel", driver.ProductName, int64(at)/p.Of.Size(), "ab"[i:i+1])
			})
			result.Flaws = append(result.Flaws, flaw)
		}
	}

	defer m.finished().Store(0)
	defer m.Fill(uint64(p.C), uint64(len(memory[0])))
	next := func() bool {
		m.finished().Add(1)
		select {
		case <-cancel:
		case <-m.closing:
		default:
			return true
		}
		return false
	}
	var done bool
	switch c, a, b := memory[0], memory[1], memory[2]; p.Of {
	case driver.Float64:
		done = multiplyBlocks(p, view[float64](c), view[float64](a), view[float64](b), gonum.Implementation{}.Dgemm, next)
	case driver.Float32:
		done = multiplyBlocks(p, view[float32](c), view[float32](a), view[float32](b), gonum.Implementation{}.Sgemm, next)
	default:
		sums := make([]float32, p.M*p.N)
		done = multiplyBlocks(p, sums, widened(p, a), widened(p, b), gonum.Implementation{}.Sgemm, next)
		for i, sum := range sums {
			view[uint16](c)[i] = p.Narrow(sum)
		}
	}
	if !done {
		return Result{}, driver.ErrCancelled
	}
	return result, nil
}

func view[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(*new(T))))
}

func widened(p *driver.Product, b []byte) []float32 {
	wide := make([]float32, len(b)/2)
	for i, bits := range view[uint16](b) {
		wide[i] = p.Widen(bits)
	}
	return wide
}

type gemm[T any] = func(_, _ blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)

// multiplyBlocks calls next after each block, and gives up if that returns false.
func multiplyBlocks[T float32 | float64](p *driver.Product, c, a, b []T, add gemm[T], next func() bool) bool {
	clear(c)
	for i := 0; i < p.M; i += productSide {
		for j := 0; j < p.N; j += productSide {
			for k := 0; k < p.K; k += productSide {
				add(blas.NoTrans, blas.NoTrans, min(productSide, p.M-i), min(productSide, p.N-j), min(productSide, p.K-k),
					1, a[i*p.K+k:], p.K, b[k*p.N+j:], p.N, 1, c[i*p.N+j:], p.N)
				if !next() {
					return false
				}
			}
		}
	}
	// gonum skips the zeros of a, where a card makes a NaN of zero times an infinity or a NaN.
	for at, x := range b {
		for i := 0; i < p.M && math.IsNaN(float64(x-x)); i++ { // x-x is NaN unless x is finite
			if a[i*p.K+at/p.N] == 0 {
				c[i*p.N+at%p.N] = T(math.NaN())
			}
		}
	}
	return true
}

// footprints returns those of a piece with one row.
func (p *Piece) footprints() (all []Footprint) {
	const each = 1 << 20
	for at := p.Address; at < p.End(); at = at/each*each + each {
		f := Footprint{Address: at, Bytes: min(at/each*each+each, p.End()) - at}
		if p.Write {
			f.Written = f.Bytes
		} else {
			f.Read, f.Fetched = f.Bytes, f.Bytes
		}
		all = append(all, f)
	}
	return all
}

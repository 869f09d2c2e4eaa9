package driver

// Products multiplies matrices, with cuBLAS on a card.
type Products interface {
	// PrepareProducts loads what Multiply needs. Only its first success takes any time.
	PrepareProducts(Cancel) error
	// Multiply queues a product, as Launch does a kernel. In a capture it returns how many
	// launches, copies and memsets that has added to the graph.
	Multiply(s Stream, p Product, t Tag) (nodes int, err error)
}

// ProductName stands for a product where a kernel's name would.
const ProductName = "blas.MatMul"

// Float is a format of floating-point numbers.
type Float uint8

// The formats that a product can have.
const (
	Float32 Float = iota
	Float64
	Half
	BFloat16
)

// Size returns the bytes of one number.
func (f Float) Size() int64 { return [...]int64{4, 8, 2, 2}[f] }

// Product sets C (M by N) to A (M by K) times B (K by N). All are in row-major order, and
// C overlaps neither of the others. Numbers of 16 bits are added up as float32.
type Product struct {
	Of      Float
	C, A, B Ptr
	M, K, N int
	// Widen and Narrow convert numbers of 16 bits.
	Widen  func(bits uint16) float32
	Narrow func(float32) (bits uint16)
}

// Extents returns the memory of C, A and B, as the arguments of a launch.
func (p *Product) Extents() []Extent {
	bytes := func(rows, columns int) int64 { return int64(rows) * int64(columns) * p.Of.Size() }
	return []Extent{{0, p.C, bytes(p.M, p.N)}, {1, p.A, bytes(p.M, p.K)}, {2, p.B, bytes(p.K, p.N)}}
}

// FLOPs counts the multiplications and additions.
func (p *Product) FLOPs() float64 { return 2 * float64(p.M) * float64(p.K) * float64(p.N) }

package gpu

import (
	"math"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// MatMul is blas.MatMul, for three buffers of the given format.
func (internals) MatMul(s *Stream, of driver.Float, product, left, right any, m, k, n int) {
	var c call
	defer c.end()
	c.beginOn(s, driver.ProductName)
	if min(m, k, n) < 1 || max(m, k, n) > math.MaxInt32 {
		c.invalid("m, k and n are %d, %d and %d; each must be from 1 to %d", m, k, n, math.MaxInt32)
	}
	if p := c.d.props; of == driver.BFloat16 && p.Major < 8 {
		c.fail(driver.NotSupported, "bfloat16 needs compute capability 8.0, and %s has %d.%d; use gpu.Half or float32", p.Name, p.Major, p.Minor)
	}
	p := driver.Product{Of: of, M: m, K: k, N: n}
	switch of {
	case driver.Half:
		p.Widen, p.Narrow = func(bits uint16) float32 { return Half{bits}.Float32() }, func(f float32) uint16 { return NewHalf(f).half }
	case driver.BFloat16:
		p.Widen, p.Narrow = func(bits uint16) float32 { return BFloat16{bits}.Float32() }, func(f float32) uint16 { return NewBFloat16(f).bfloat }
	}
	p.C, p.A, p.B = c.matrix("c", product, m, n), c.matrix("a", left, m, k), c.matrix("b", right, k, n)
	extents := p.Extents()
	for _, e := range extents[1:] {
		if e.Ptr < p.C+driver.Ptr(extents[0].Bytes) && p.C < e.Ptr+driver.Ptr(e.Bytes) {
			c.invalid("c overlaps a factor, and a product cannot work in place; give it a buffer of its own")
		}
	}
	c.check(c.d.drv.PrepareProducts(interrupt.Done()))
	if c.graph == nil {
		c.s.logLaunch(c.op)
		c.d.noteUncounted(0, 1)
	}
	c.flops = p.FLOPs()
	tag := c.issue(0)
	nodes, err := c.d.drv.Multiply(c.s.handle, p, tag)
	c.check(err)
	if c.moreNodes = max(nodes-1, 0); c.observed() {
		c.issued(tag, record.Op{Kind: record.Kernel, Name: c.op}, false)
	}
}

// matrix claims a buffer of a product, of which it writes the one called c.
func (c *call) matrix(name string, buffer any, rows, columns int) driver.Ptr {
	v := buffer.(deviceMemory).memory()
	if problem := c.claim(v); problem != "" {
		c.invalid("%s %s", name, problem)
	}
	if v.n != rows*columns {
		c.invalid("%s has %d elements, so it is no matrix of %d rows and %d columns; c is m by n, a is m by k, and b is k by n", name, v.n, rows, columns)
	}
	if c.observed() {
		c.use(v.use(name == "c"))
	}
	return v.ptr()
}

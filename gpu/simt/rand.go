package simt

import (
	"math"
	"math/bits"
)

// Rand gives random numbers, which are the same on a card, on the simulator and on the host.
// Its nth draw is the first 64 bits of Philox4x32-10, with the seed as key and n and the stream as counter.
type Rand struct{ seed, stream, draws uint64 }

// NewRand returns one of a seed's independent streams. Give each thread its own, as in simt.NewRand(1, t.Global.X).
func NewRand(seed, stream int) Rand { return Rand{seed: uint64(seed), stream: uint64(stream)} }

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	a, b, c, d := uint32(r.draws), uint32(r.draws>>32), uint32(r.stream), uint32(r.stream>>32)
	k0, k1 := uint32(r.seed), uint32(r.seed>>32)
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, a)
		hi1, lo1 := bits.Mul32(0xCD9E8D57, c)
		a, b, c, d = hi1^b^k0, lo1, hi0^d^k1, lo0
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	r.draws++
	return uint64(b)<<32 | uint64(a)
}

// Uint32 returns 32 random bits.
func (r *Rand) Uint32() uint32 { return uint32(r.Uint64() >> 32) }

// IntN returns a number from 0 to n-1. It panics unless n is positive.
func (r *Rand) IntN(n int) int {
	if n <= 0 {
		panic("invalid argument to IntN")
	}
	hi, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(hi)
}

// Float32 returns a number that is at least 0 and less than 1.
func (r *Rand) Float32() float32 { return float32(r.Uint64()>>40) / (1 << 24) }

// Float64 returns a number that is at least 0 and less than 1.
func (r *Rand) Float64() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// NormFloat32 returns a normal variate with mean 0 and deviation 1. Its last bits may differ between devices.
func (r *Rand) NormFloat32() float32 {
	u, v := 1-r.Float32(), r.Float32()
	return float32(boxMuller(float64(u), float64(v)))
}

// NormFloat64 is NormFloat32 in double precision.
func (r *Rand) NormFloat64() float64 { return boxMuller(1-r.Float64(), r.Float64()) }

func boxMuller(u, v float64) float64 { return math.Sqrt(-2*math.Log(u)) * math.Cos(2*math.Pi*v) }

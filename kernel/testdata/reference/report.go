package main

import (
	"crypto/sha256"
	"fmt"
	"math"
)

// The rest of this file is also a cell, so that both sides have the same inputs and reports.

// inputs returns a mix of limits, small numbers and arbitrary ones.
func inputs() (words []uint64, reals []float64) {
	limits := []int64{0, 1, -1, -1, -2, 127, -128, 255, 1<<15 - 1, -1 << 15, 1<<31 - 1, -1 << 31, 1 << 32, 64, math.MaxInt64, math.MinInt64}
	edges := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.5, -2.5, 1 << 31, -1<<31 - 1, 1 << 32,
		1 << 63, -1 << 63, 1 << 64, 1e-40, 5e-324, 1e300}
	x := uint64(1)
	for range 256 {
		x = x*6364136223846793005 + 1442695040888963407
		words = append(words, []uint64{uint64(limits[x>>40&15]), uint64(limits[x>>44&15]), x>>40&31 - 8, x ^ x>>32}[x>>62])
		reals = append(reals, []float64{edges[x>>48&15], float64(int8(x>>32)) / 4, float64(int32(x>>24)) / 1e7, float64(int64(x<<9) >> (x >> 50 & 63))}[x>>58&3])
	}
	return words, reals
}

var words, reals = inputs()

// report prints a line for a launch with no victim, and one for each of some victims. Once a thread has
// panicked, only its own results are defined. In detail, there is a line for each thread.
func report(victims int, detail bool, launch func(victim int) (out []uint64, fault string)) {
	for i := -1; i < victims; i++ {
		victim := i * 5 % 64
		out, fault := launch(victim)
		if fault != "" && victim >= 0 {
			out = out[victim*32:][:32]
		}
		for at := 0; detail && at < len(out); at += 32 {
			fmt.Printf("victim %d, row %d: %x\n", victim, at/32, out[at:at+32])
		}
		fmt.Printf("victim %d: %.8x %s\n", victim, sha256.Sum256(fmt.Append(nil, out)), fault)
	}
}

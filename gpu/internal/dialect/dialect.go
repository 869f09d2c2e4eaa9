// Package dialect words advice in the language of the kernel that it is about. Advice is written
// with CUDA's names, which one table turns into those of package simt.
package dialect

import (
	"regexp"
	"strings"
)

// A Dialect is CUDA C++ if it is empty. For Go it is the name of the kernel's simt.Thread.
type Dialect string

var thread = regexp.MustCompile(`([\pL_][\pL\pN_]*) \*?\w+\.Thread\b`)

// OfGo returns the dialect at the end of some Go source.
func OfGo(source string) Dialect {
	if all := thread.FindAllStringSubmatch(source, -1); all != nil && all[len(all)-1][1] != "_" {
		return Dialect(all[len(all)-1][1])
	}
	return "t"
}

// Either chooses between two wordings, where more than names differs.
func (d Dialect) Either(inC, inGo string) string {
	if d == "" {
		return inC
	}
	return inGo
}

// inGo has Go's words for CUDA's, with $ for the thread. A phrase comes before its parts.
var inGo = []string{
	"blockIdx.x * blockDim.x + threadIdx.x", "$.Global.X", "threadIdx.x % 32", "$.Lane()", "threadIdx.x / 32", "$.Warp()",
	"threadIdx.x", "$.Index.X", "threadIdx.y", "$.Index.Y", "threadIdx.z", "$.Index.Z",
	"blockDim.x", "$.BlockDim.X", "blockDim.y", "$.BlockDim.Y", "gridDim.x", "$.GridDim.X",
	"__syncthreads", "$.Sync", "__syncwarp", "$.SyncWarp",
	"`__shared__ float tile[32][33]`", "`tile := simt.Shared[[32][33]float32]()`", "__shared__", "simt.Shared",
	"__shfl_down_sync", "simt.ShuffleDown", "__shfl_xor_sync", "simt.ShuffleXor",
	"an `simt.", "a `simt.", "`float`", "`float32`",
}

var atomic = regexp.MustCompile(`\batomic(Add|Sub|Min|Max|And|Or|Xor|Exch|CAS)\b`)

// Say returns advice with the dialect's names in place of CUDA's.
func (d Dialect) Say(advice string) string {
	if d == "" {
		return advice
	}
	var pairs []string
	for _, words := range inGo {
		pairs = append(pairs, strings.ReplaceAll(words, "$", string(d)))
	}
	return strings.NewReplacer(pairs...).Replace(atomic.ReplaceAllString(advice, "simt.Atomic$1"))
}

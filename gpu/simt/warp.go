package simt

// Number is a type of number that threads can pass to each other.
type Number interface {
	Word | ~int8 | ~uint8 | ~int16 | ~uint16
}

// Shuffle returns the v of one of the warp's lanes, which is taken modulo 32. As with every
// shuffle and vote, all the warp's threads that have not returned must make the same call.
// As in CUDA, what comes from a lane that has returned, or that a small block lacks, is undefined.
func Shuffle[T Number](v T, lane int) T { panic(onlyInKernel("Shuffle")) } //nolint:revive // help shows the parameters' names

// ShuffleDown returns the v of the lane that is d higher, or its own if there is none. It takes d modulo 32.
func ShuffleDown[T Number](v T, d int) T { panic(onlyInKernel("ShuffleDown")) } //nolint:revive // as above

// ShuffleUp returns the v of the lane that is d lower, or its own if there is none. It takes d modulo 32.
func ShuffleUp[T Number](v T, d int) T { panic(onlyInKernel("ShuffleUp")) } //nolint:revive // as above

// ShuffleXor returns the v of the lane whose number is this one's ^ mask, modulo 32.
func ShuffleXor[T Number](v T, mask int) T { panic(onlyInKernel("ShuffleXor")) } //nolint:revive // as above

// Ballot returns a bit for each of the warp's lanes, which is set if that lane's vote is true.
func Ballot(vote bool) uint32 { panic(onlyInKernel("Ballot")) } //nolint:revive // as above

// Any reports whether any of the warp's votes is true.
func Any(vote bool) bool { panic(onlyInKernel("Any")) } //nolint:revive // as above

// All reports whether all of the warp's votes are true.
func All(vote bool) bool { panic(onlyInKernel("All")) } //nolint:revive // as above

// Package conformance holds the tests that both back ends must pass. They use only
// package gpu's public API, and each runs on the simulator and on a card. Without a
// card that half is skipped, or fails if GPUNB_DEVICE is cuda.
package conformance

// Package participant lets an interpreter tell the simulator when its goroutines start,
// wait and end. The simulator's time may pass only when none can still make a GPU call,
// and these announcements tell it whom to wait for. On a card they change nothing.
//
// Like its parent, this package serves gpunb's own kernel.
package participant

import (
	"time"

	"github.com/gpunb/gpunb/gpu/internal/sim/clock"
)

// Run calls f, which runs a cell, on the calling goroutine.
func Run(f func()) { clock.Run(f) }

// Go is the statement go f().
func Go(f func()) { clock.Go(f) }

// Wait calls block, which waits for a channel, a lock or the like. It may do so on another goroutine.
func Wait(block func()) { clock.Wait(block) }

// Sleep is time.Sleep.
func Sleep(d time.Duration) { clock.Sleep(d) }

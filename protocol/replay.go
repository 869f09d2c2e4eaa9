package protocol

import (
	"sync"
	"time"
)

// replayMemory is how many signatures one generation of a replayGuard holds.
const replayMemory = 1 << 17

// replayGuard refuses a message that it has admitted before, in bounded memory.
// It remembers two generations of signatures. Once it forgets one, it refuses
// every message dated no later than the newest that it forgot.
type replayGuard struct {
	size int

	mu            sync.Mutex
	recent, older generation
	floor         time.Time
}

type generation struct {
	signatures map[[32]byte]struct{} // 128 bits, in hex
	newest     time.Time
}

func (g *replayGuard) admit(signature []byte, date string) bool {
	var key [32]byte
	copy(key[:], signature)
	sent, _ := time.Parse(time.RFC3339Nano, date) // a bad date counts as the oldest

	g.mu.Lock()
	defer g.mu.Unlock()
	_, recent := g.recent.signatures[key]
	_, older := g.older.signatures[key]
	if recent || older || !g.floor.IsZero() && !sent.After(g.floor) {
		return false
	}
	if g.recent.signatures == nil || len(g.recent.signatures) >= g.size {
		if g.older.newest.After(g.floor) {
			g.floor = g.older.newest
		}
		g.older, g.recent = g.recent, generation{signatures: map[[32]byte]struct{}{}}
	}
	g.recent.signatures[key] = struct{}{}
	// One client whose clock runs ahead must not lock the others out.
	if now := time.Now(); sent.IsZero() || sent.After(now) {
		sent = now
	}
	if sent.After(g.recent.newest) {
		g.recent.newest = sent
	}
	return true
}

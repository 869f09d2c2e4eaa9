package order

// clock is a vector clock: for each lane, one more than the index of its latest
// operation that is known to come first. It is an immutable trie, so clocks share
// what they have in common, and a trace with thousands of streams doesn't pay for
// a full vector at each event. The nil clock is all zeros.
type clock struct {
	value int32 // of lane 0; lane n is lane (n-1)/2 of child (n-1)%2
	child [2]*clock
}

func (c *clock) get(lane int32) int32 {
	for ; c != nil; lane = (lane - 1) / 2 {
		if lane == 0 {
			return c.value
		}
		c = c.child[(lane-1)%2]
	}
	return 0
}

// with returns c with a lane raised to value.
func (c *clock) with(lane, value int32) *clock {
	var n clock
	if c != nil {
		n = *c
	}
	if lane == 0 {
		n.value = max(n.value, value)
	} else {
		side := (lane - 1) % 2
		n.child[side] = n.child[side].with((lane-1)/2, value)
	}
	return &n
}

// join returns the later of a and b in every lane.
func join(a, b *clock) *clock {
	if a == b || b == nil {
		return a
	}
	if a == nil {
		return b
	}
	n := clock{max(a.value, b.value), [2]*clock{join(a.child[0], b.child[0]), join(a.child[1], b.child[1])}}
	switch n {
	case *b:
		return b
	case *a:
		return a
	}
	return &clock{n.value, n.child}
}

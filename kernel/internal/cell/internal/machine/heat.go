package machine

import "slices"

// Heat is interpreted work, in instructions. A thread gathers it at each call and each turn
// of a loop, and the code in which it passes TickHeat gets a tick. So ticks sample where time goes.

// TickHeat takes the interpreter about 0.1 ms. Only tests change it.
var TickHeat = 8000

// coolingPerCall is the heat that a call of the GPU takes away.
const coolingPerCall = 100

// Tier compiles code that turns out hot.
type Tier interface {
	// Tick says that the code has had so many ticks, and must not block. Chain returns
	// the code, and then that of the calls that led to it.
	Tick(ticks int, chain func() []*Code)
}

// Latch is the end of a turn of a loop.
type Latch struct{ Weight int }

// Poll stops an interrupted cell. It is also where compiled code takes a loop over.
func (l *Latch) Poll(f *Frame) {
	t := f.thread
	t.poll()
	if t.heat += l.Weight; t.heat > TickHeat {
		f.tick(l)
	}
}

func (f *Frame) tick(l *Latch) {
	f.thread.heat = 0
	c, g := f.code, gate.Load()
	if c.Tier == nil || g == closed {
		return
	}
	if !c.IsCompiled() {
		c.Tier.Tick(int(c.ticks.Add(1)), f.chain)
	}
	switch n := c.compiled.Load(); {
	case n == nil:
	case !n.Unit.holds(g):
		if c.compiled.CompareAndSwap(n, nil) {
			c.callable.CompareAndSwap(n, nil)
			c.ticks.Store(0)
		}
	case n.Loops[l] != nil:
		f.running = n
		panic(n.Loops[l]) // the only way out of a script
	}
}

// takeOverHeat is about the work that the interpreter does in the time that it takes to leave a script.
const takeOverHeat = 2000

// startingHeat returns the heat with which a cell's statements start. Those that are run again and again, as
// by %timeit, go on gathering it. Once they are compiled, a loop that is worth it is taken over in its first turn.
func (c *Code) startingHeat() int {
	if !c.IsCompiled() {
		c.runs++
	} else if int(c.ticks.Load())*TickHeat >= c.runs*takeOverHeat {
		return TickHeat - c.Weight
	}
	return c.leftHeat
}

// maxChain is how many calls chain looks at.
const maxChain = 64

func (f *Frame) chain() (codes []*Code) {
	for n := 0; f != nil && n < maxChain; f, n = f.caller, n+1 {
		if f.code.Tier != nil && !slices.Contains(codes, f.code) {
			codes = append(codes, f.code)
		}
	}
	return codes
}

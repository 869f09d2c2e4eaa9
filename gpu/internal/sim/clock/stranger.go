package clock

import (
	"runtime"
	"slices"
	"time"
)

// callers is what a clock knows of those who call it. Clock.mu guards it.
type callers struct {
	latest int64 // the goroutine that made the latest call
	away   int64 // a stranger that was let go and hasn't come back, or 0
	news   news
	// slept has an entry for the function of each stranger that has joined: how long the clock has
	// waited for such goroutines to wake. Those that start alike will probably call too.
	slept map[uintptr]time.Duration
}

// news is what has happened among the callers since the stepper last asked.
type news struct {
	changed   bool // more than one goroutine has made calls
	strangers bool // a stranger that uses the device is somewhere else than in a call
}

func (cs *callers) arrived(t *turn) {
	cs.news.changed = cs.news.changed || t.goroutine != cs.latest
	if cs.latest = t.goroutine; cs.away == t.goroutine {
		cs.away = 0
	}
}

func (cs *callers) released(t *turn) {
	if t.stranger {
		cs.away = t.goroutine
	}
}

func (c *Clock) takeNews() news {
	c.mu.Lock()
	defer c.mu.Unlock()
	cs := &c.callers
	n := cs.news
	n.strangers = n.strangers || cs.away != 0
	cs.news, cs.away = news{}, 0
	return n
}

// Join says that the calling goroutine uses the device, which earns it more patience.
// Call it once for each goroutine, no later than its first call.
func (c *Clock) Join() {
	if p := current(); p != nil {
		if !p.caller.Swap(true) {
			participants.workers.Add(1)
		}
		return
	}
	var stack [128]uintptr
	function := goroutineFunction(stack[:runtime.Callers(1, stack[:])])
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.callers.slept == nil {
		c.callers.slept = map[uintptr]time.Duration{}
	}
	c.callers.slept[function], c.callers.news.strangers = 0, true
}

// goroutineFunction returns the address of the function that a go statement started. Below it is only runtime.goexit.
func goroutineFunction(stack []uintptr) uintptr {
	if len(stack) < 2 {
		return 0
	}
	return runtime.FuncForPC(stack[len(stack)-2] - 1).Entry()
}

// mostProfiled is the most goroutines among which the clock looks for sleepers.
const mostProfiled = 128

// lookForSleepers is called when the program seems quiet. No counter tells a stranger in
// time.Sleep from one that is parked, so this takes a goroutine profile while that is cheap.
func (c *Clock) lookForSleepers(waited time.Duration) verdict {
	if runtime.NumGoroutine() > mostProfiled {
		return quiet
	}
	records := make([]runtime.StackRecord, runtime.NumGoroutine())
	n, ok := runtime.GoroutineProfile(records)
	if !ok {
		return busy // a goroutine has just started
	}
	asleep := map[uintptr]bool{}
	for _, r := range records[:n] {
		stack := r.Stack()
		if slices.ContainsFunc(stack[:min(len(stack), 2)], func(pc uintptr) bool { return runtime.FuncForPC(pc-1).Name() == "time.Sleep" }) {
			asleep[goroutineFunction(stack)] = true
		}
	}
	v := quiet
	c.mu.Lock()
	for function := range asleep {
		if slept, joined := c.callers.slept[function]; joined && slept <= sleepPatience {
			c.callers.slept[function], v = slept+waited, holding
		}
	}
	c.mu.Unlock()
	if v == quiet {
		v, _ = c.watch.look() // one may have woken just before the profile
	}
	return v
}

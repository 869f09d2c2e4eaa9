package hot

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
)

// Builder compiles and loads a package main, and returns the value of its variable Exports.
type Builder func(source string) (any, error)

// Variable names the environment variable that turns compiling off, or has it report what it does.
const Variable = "GPUNB_HOT"

func setting() string { return strings.ToLower(strings.TrimSpace(os.Getenv(Variable))) }

// cells counts the calls of BeginCell.
var cells atomic.Int64

// BeginCell is called as a cell's Go is prepared. It makes the variable take effect.
func BeginCell() {
	cells.Add(1)
	machine.AllowCompiled(!slices.Contains([]string{"off", "0", "false", "no"}, setting()))
}

// Ticks at which code looks for a build of its text, and asks for one. It asks again whenever they have doubled.
const (
	lookupTicks = 8
	buildTicks  = 128
)

// A process never frees a plugin, and each takes a third of a megabyte.
const maxBuilds = 2000

// maxWaiting bounds the requests that wait. The oldest is dropped: its cell has most likely ended.
const maxWaiting = 8

// queue is the one line of builds. Plugins belong to the process, so all sessions share it.
var queue struct {
	sync.Mutex
	waiting [][]*Listing // chains
	working bool
	builds  int
	loaded  map[string][]any // the exports of each unit's text, by key
}

// Force is set by tests, and is then called at every tick in place of the rules above.
var Force func(chain func() []*Listing)

// Tick implements [machine.Tier].
func (l *Listing) Tick(ticks int, codes func() []*machine.Code) {
	l.ticked.Store(cells.Load())
	chain := func() (list []*Listing) {
		for _, c := range codes() {
			list = append(list, listingOf(c))
		}
		return list
	}
	switch {
	case Force != nil:
		Force(chain)
	case ticks == lookupTicks:
		go func(chain []*Listing) {
			defer survive(chain)
			Reuse(chain)
		}(chain())
	case ticks >= buildTicks && ticks&(ticks-1) == 0:
		request(chain())
	}
}

// Reuse attaches the compiled code for a chain, if its text has been built before.
func Reuse(chain []*Listing) bool { return newUnit(chain).reuse() }

func (u *unit) reuse() bool {
	queue.Lock()
	exports := queue.loaded[u.key]
	queue.Unlock()
	if exports != nil {
		if slices.ContainsFunc(u.members, func(m *member) bool { return m.ticked.Load() == cells.Load() }) {
			background.Switches.Add(1)
		}
		u.attach(exports)
	}
	return exports != nil
}

func request(chain []*Listing) {
	queue.Lock()
	defer queue.Unlock()
	if queue.builds > maxBuilds {
		return
	}
	background.Requests.Add(1)
	queue.waiting = slices.DeleteFunc(queue.waiting, func(old []*Listing) bool { return old[0] == chain[0] })
	queue.waiting = append(queue.waiting, chain)
	queue.waiting = slices.Delete(queue.waiting, 0, max(len(queue.waiting)-maxWaiting, 0))
	if !queue.working {
		queue.working = true
		go work()
	}
}

// gathering is how long a build waits for company: a loop and the function that it is given turn hot together.
const gathering = 20 * time.Millisecond

func work() {
	for {
		time.Sleep(gathering)
		var chains [][]*Listing
		background.Do(func() {
			queue.Lock()
			defer queue.Unlock()
			chains, queue.waiting = slices.DeleteFunc(queue.waiting, func(chain []*Listing) bool { return chain[0].Code.IsCompiled() }), nil
			queue.working = len(chains) > 0
		})
		if len(chains) == 0 {
			return
		}
		func() {
			defer survive(chains[0])
			if err := Compile(chains...); err != nil {
				panic(err)
			}
		}()
	}
}

// survive is deferred by background work. Whatever that fails of, such as a missing compiler, the code stays interpreted.
func survive(chain []*Listing) {
	if why := recover(); why != nil && setting() == "verbose" {
		notice.Printf("A hot loop of In[%d] stays interpreted: %v", chain[0].Code.Cell, why)
	}
}

// Compile builds some chains as one plugin, and attaches it.
func Compile(chains ...[]*Listing) error {
	var units []*unit
	for _, chain := range chains {
		var u *unit
		background.Do(func() { u = newUnit(chain) })
		if !u.reuse() {
			units = append(units, u)
		}
	}
	if len(units) == 0 {
		return nil
	}
	if err := build(chains[0][0].Build, fileOf(units)); err != nil {
		return err
	}
	background.Do(func() {
		for _, u := range units {
			u.reuse()
		}
	})
	return nil
}

func build(builder Builder, source string) error {
	exports, err := builder(source)
	if err != nil {
		return err
	}
	queue.Lock()
	defer queue.Unlock()
	if queue.loaded == nil {
		queue.loaded = map[string][]any{}
	}
	for key, values := range exports.(map[string][]any) {
		queue.loaded[key] = values
	}
	if queue.builds++; queue.builds > maxBuilds {
		queue.waiting = nil
		notice.Printf("This kernel has compiled %d hot loops, which is its limit. New ones stay interpreted until you restart it.", maxBuilds)
	}
	return nil
}

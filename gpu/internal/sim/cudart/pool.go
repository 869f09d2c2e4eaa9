package cudart

import "github.com/gpunb/gpunb/gpu/internal/driver"

// A pool has its attributes, by cudaMemPoolAttr. All pools draw on the same memory.
type pool [9]uint64

const (
	releaseThreshold = iota + 4 // those before it are ints
	reservedNow
	reservedMost
	usedNow
	usedMost
)

func (t *thread) pool(h handle) *pool { return lookUp[*pool](t, h, invalidValue, "pool") }

func (p *pool) take(bytes uint64) {
	p[usedNow] += bytes
	p[usedMost], p[reservedNow] = max(p[usedMost], p[usedNow]), max(p[reservedNow], p[usedNow])
	p[reservedMost] = max(p[reservedMost], p[reservedNow])
}

func (p *pool) give(bytes uint64) {
	if p != nil {
		p[usedNow] -= bytes
		p[reservedNow] = max(p[usedNow], min(p[reservedNow], p[releaseThreshold]))
	}
}

func (t *thread) mallocAsync(p address, n uint64, from, in handle) {
	pool, s := t.pool(from), t.streamForWork(in)
	obtain := func(n int64) (driver.Ptr, error) { return t.dev.AllocAsync(s.handle, n) }
	t.allocate(p, n, onDevice, obtain).pool = pool
	pool.take(n)
}

// freeAsync keeps memory that a graph frees, since each launch of the graph uses it again.
func (t *thread) freeAsync(p address, in handle) {
	s := t.streamForWork(in)
	if p == 0 {
		return
	}
	if a := t.owned(p, "cudaMallocAsync", onDevice); s.capture == nil {
		t.memory.remove(a)
		a.pool.give(a.size)
		t.device(func() error { return t.dev.FreeAsync(s.handle, a.ptr) })
	}
}

func (t *thread) destroyPool(h handle) {
	t.pool(h)
	check(h != defaultPool, "the default pool cannot be destroyed")
	if delete(t.objects, h); t.settings.pool == h {
		t.settings.pool = defaultPool
	}
}

func (t *thread) setPoolAttribute(h handle, attribute uint32, from address) {
	p := t.pool(h)
	check(attribute > 0 && int(attribute) < len(p) && attribute != reservedNow && attribute != usedNow, "the attribute %d cannot be set", attribute)
	if attribute < releaseThreshold {
		var allowed int32
		t.get(&allowed, from)
		p[attribute] = uint64(truth(allowed == 0)) // they start as allowed
	} else {
		t.get(&p[attribute], from)
	}
}

func (t *thread) getPoolAttribute(h handle, attribute uint32, to address) {
	p := t.pool(h)
	check(attribute > 0 && int(attribute) < len(p), "there is no attribute %d", attribute)
	if attribute < releaseThreshold {
		t.put(to, truth(p[attribute] == 0))
	} else {
		t.put(to, p[attribute])
	}
}

func (t *thread) trimPool(h handle, keep uint64) {
	p := t.pool(h)
	p[reservedNow] = max(p[usedNow], min(p[reservedNow], keep))
}

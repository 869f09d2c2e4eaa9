package cudart

import (
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
)

// work is a checked launch, copy, memset or host function, which can be queued at once or kept in a graph.
type work struct {
	op  record.Op
	run func(driver.Stream, driver.Tag) error // nil for a copy within the host

	blocks            bool          // by contract, its call returns only when it is done
	before, after     func(*thread) // fetch and deliver pageable memory
	written, uploaded []byte        // pinned memory
	kernel            *kernel
}

// submit queues the work of one call in a stream, or makes it a node of the stream's capture.
func (t *thread) submit(h handle, works ...*work) {
	s := t.streamForWork(h)
	if s.capture != nil {
		s.tail = []*node{t.newNode(s.capture.graph, s.tail, works)}
		return
	}
	for _, w := range works {
		t.issue(s, w)
		t.began = t.dev.Now()
	}
}

func (t *thread) issue(s *stream, w *work) {
	if w.blocks || w.op.Pageable {
		t.waits(record.NoStream)
	}
	if w.run == nil {
		t.device(func() error { return t.dev.SyncStream(s.handle, nil) })
		t.note(record.Call{Kind: record.SyncStream}, s)
	}
	if w.before != nil {
		w.before(t)
	}
	if w.run != nil {
		var tag driver.Tag
		if t.Recorder != nil {
			tag = t.Recorder.Issue(t.began, s.ID, w.written, w.uploaded)
		}
		t.count(w)
		t.device(func() error { return w.run(s.handle, tag) })
		t.noteWork(record.Call{Kind: record.Issue, Blocks: w.blocks}, s, tag, []record.Op{w.op})
	}
	if w.after != nil {
		w.after(t)
	}
}

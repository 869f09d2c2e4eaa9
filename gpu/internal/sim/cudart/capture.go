package cudart

import "slices"

// A capture turns the work of some streams into a graph.
type capture struct {
	graph   *graph
	streams []*stream // the first began it
	owner   *thread
	mode    uint32
	spoilt  bool
}

// The cudaStreamCaptureModes.
const (
	global = iota
	threadLocal
	relaxed
)

// spoil fails a call that some captures forbid, if there are any. They can then only be ended.
func (t *thread) spoil(captures []*capture, c code, why string) {
	for _, cp := range captures {
		cp.spoilt = true
	}
	if len(captures) > 0 {
		fail(c, "%s", why)
	}
}

func (t *thread) capturesWhere(f func(*capture) bool) []*capture {
	return slices.DeleteFunc(slices.Clone(t.captures), func(cp *capture) bool { return !f(cp) })
}

// refuseDuringCapture fails a call that a graph would silently leave out.
func (t *thread) refuseDuringCapture() {
	t.spoil(t.capturesWhere(func(cp *capture) bool { return cp.mode == global || cp.mode == threadLocal && cp.owner == t }),
		captureUnsupported, "a stream is being captured, and a graph cannot hold this call; move it before cudaStreamBeginCapture")
}

// streamForWork returns a stream that can take work.
func (t *thread) streamForWork(h handle) *stream {
	s := t.stream(h)
	if s == t.legacy {
		blocking := func(s *stream) bool { return !s.NonBlocking }
		t.spoil(t.capturesWhere(func(cp *capture) bool { return slices.ContainsFunc(cp.streams, blocking) }),
			captureImplicit, "it uses the default stream, which would wait for the stream that is being captured; use that stream")
	} else if s.capture != nil && s.capture.spoilt {
		fail(captureInvalidated, "an earlier call has spoilt the capture")
	}
	return s
}

func (t *thread) beginCapture(h handle, mode uint32) {
	s := t.stream(h)
	check(mode <= relaxed, "%d is no cudaStreamCaptureMode", mode)
	if s == t.legacy {
		fail(captureUnsupported, "the default stream cannot be captured; use one from cudaStreamCreate")
	} else if s.capture != nil {
		fail(illegalState, "the stream is being captured already")
	}
	s.capture = &capture{graph: &graph{}, streams: []*stream{s}, owner: t, mode: mode}
	t.captures = append(t.captures, s.capture)
}

// join makes a stream wait for a captured event, and so take part in its capture.
func (t *thread) join(s *stream, e *event) {
	switch cp := e.capture; {
	case !slices.Contains(t.captures, cp):
		fail(capturedEvent, "the event was recorded in a capture that has ended")
	case s == t.legacy:
		t.spoil([]*capture{cp}, captureImplicit, "the default stream cannot join a capture")
	case s.capture == nil:
		s.capture, cp.streams = cp, append(cp.streams, s)
	case s.capture != cp:
		t.spoil([]*capture{cp, s.capture}, captureMerge, "the stream and the event belong to different captures")
	}
	s.tail = slices.Concat(s.tail, e.after)
}

func (t *thread) endCapture(h handle, p address) {
	s := t.stream(h)
	cp := s.capture
	switch {
	case cp == nil:
		fail(illegalState, "the stream is not being captured")
	case cp.streams[0] != s:
		t.spoil([]*capture{cp}, captureUnmatched, "another stream began the capture, and must end it")
	case cp.owner != t && cp.mode != relaxed:
		t.spoil([]*capture{cp}, captureWrongThread, "another thread began the capture, and must end it")
	}
	joined := len(inOrder(s.tail)) == len(cp.graph.nodes)
	for _, member := range cp.streams {
		member.capture, member.tail = nil, nil
	}
	t.captures = t.capturesWhere(func(other *capture) bool { return other != cp })
	if t.put(p, handle(0)); cp.spoilt {
		fail(captureInvalidated, "an earlier call has spoilt the capture")
	} else if !joined {
		fail(captureUnjoined, "another stream joined the capture, and this one has not waited for all its work")
	}
	t.create(p, cp.graph)
}

func (t *thread) isCapturing(h handle, p address) {
	cp := t.stream(h).capture
	t.put(p, truth(cp != nil)+truth(cp != nil && cp.spoilt))
}

package callsite

import (
	"runtime"
	"sync"
	"testing"
)

func TestHereIsTheCallersLineUntilMarked(t *testing.T) {
	for range 2 { // the second time from the cache
		_, file, line, _ := runtime.Caller(0)
		if got, want := Here(), (Site{File: file, Line: line + 1}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	Mark(3, 7)
	if got := Here().String(); got != "In[3]:7" {
		t.Errorf("after Mark: got %s", got)
	}
}

func TestMarksAreNeverAnotherGoroutines(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 2*markSlots + 1 {
		wg.Go(func() {
			if got := Marked(); got != (Site{}) {
				t.Errorf("a new goroutine has the mark %v", got)
			}
			Mark(i, 1)
			runtime.Gosched()
			if got := Marked(); got.Line != 0 && got.Cell != i {
				t.Errorf("goroutine %d read the mark %v", i, got)
			}
		})
	}
	wg.Wait()
}

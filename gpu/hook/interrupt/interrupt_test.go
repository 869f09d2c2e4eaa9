package interrupt

import (
	"errors"
	"sync"
	"testing"
)

func TestInterruptStopsOnlyTheForeground(t *testing.T) {
	Raise()
	end := Begin()
	Poll() // an interrupt from before Begin is forgotten
	Raise()
	Raise()
	<-Done()
	var wg sync.WaitGroup
	wg.Go(func() {
		if Raised() || Done() != nil {
			t.Error("a background goroutine was interrupted")
		}
	})
	wg.Wait()
	defer func() {
		err, _ := recover().(error)
		if end(); !errors.Is(err, Err) || Raised() {
			t.Errorf("Poll panicked with %v; after the end, Raised is %v", err, Raised())
		}
	}()
	Poll()
}

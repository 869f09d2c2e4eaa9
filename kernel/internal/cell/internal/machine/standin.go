package machine

import (
	"fmt"
	"log"
	"reflect"
	"sort"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/hook/interrupt"
	"github.com/gpunb/gpunb/gpu/hook/participant"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// StandIns holds, by full name, what cells get in place of the functions that
// would end the process, that no interrupt could stop, or that call a cell's function
// very often. A method's receiver comes first.
var StandIns = map[string]any{
	"os.Exit":        exit,
	"syscall.Exit":   exit,
	"runtime.Goexit": func() { panic(errGoexit) },

	"log.Fatal":             func(v ...any) { fatal(log.Default(), fmt.Sprint(v...)) },
	"log.Fatalf":            func(format string, v ...any) { fatal(log.Default(), fmt.Sprintf(format, v...)) },
	"log.Fatalln":           func(v ...any) { fatal(log.Default(), fmt.Sprintln(v...)) },
	"(*log.Logger).Fatal":   func(l *log.Logger, v ...any) { fatal(l, fmt.Sprint(v...)) },
	"(*log.Logger).Fatalf":  func(l *log.Logger, format string, v ...any) { fatal(l, fmt.Sprintf(format, v...)) },
	"(*log.Logger).Fatalln": func(l *log.Logger, v ...any) { fatal(l, fmt.Sprintln(v...)) },

	"sort.Slice":       sorting(sort.Slice),
	"sort.SliceStable": sorting(sort.SliceStable),

	"(*sync.Cond).Wait":       waitCond,
	"(*sync.WaitGroup).Wait":  waitGroup,
	"(*sync.WaitGroup).Done":  doneWith,
	"(*sync.WaitGroup).Go":    goWith,
	"(*sync.Mutex).Lock":      func(m *sync.Mutex) { lock(m, m.TryLock, m.Lock) },
	"(*sync.Mutex).Unlock":    func(m *sync.Mutex) { unlock(m, m.Unlock, "sync: unlock of unlocked mutex") },
	"(*sync.RWMutex).Lock":    func(m *sync.RWMutex) { lock(m, m.TryLock, m.Lock) },
	"(*sync.RWMutex).RLock":   func(m *sync.RWMutex) { lock(m, m.TryRLock, m.RLock) },
	"(*sync.RWMutex).Unlock":  func(m *sync.RWMutex) { unlock(m, m.Unlock, "sync: Unlock of unlocked RWMutex") },
	"(*sync.RWMutex).RUnlock": func(m *sync.RWMutex) { unlock(m, m.RUnlock, "sync: RUnlock of unlocked RWMutex") },
}

// methodStandIns returns the stand-ins for the methods of one name, by their receivers' types.
func methodStandIns(name string) (byType map[unsafe.Pointer]unsafe.Pointer) {
	for fullName, standIn := range StandIns {
		if strings.HasSuffix(fullName, ")."+name) {
			if byType == nil {
				byType = map[unsafe.Pointer]unsafe.Pointer{}
			}
			fn := reflect.ValueOf(standIn)
			byType[rtype.Word(fn.Type().In(0))] = rtype.FuncValue(fn)
		}
	}
	return byType
}

func exit(status int) { panic(Exit(status)) }

func fatal(l *log.Logger, message string) {
	l.Print(message)
	exit(1)
}

// Sleep is time.Sleep, which an interrupt stops. It reports whether the goroutine is the cell's own.
func Sleep(d time.Duration) (own bool) {
	stop := stopSignal()
	if stop == nil {
		participant.Sleep(d)
		return false
	}
	participant.Wait(func() {
		select {
		case <-time.After(d):
		case <-stop:
			panic(interrupt.Err)
		}
	})
	return true
}

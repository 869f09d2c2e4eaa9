package background

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestAHoldStopsACommandsChildren(t *testing.T) {
	cmd := exec.Command("sh", "-c", `sh -c 'echo $$; read line'; exit`)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	ended := make(chan error)
	go func() { ended <- Run(cmd) }()
	pid, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	await := func(state string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
			stat, _ := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
			if strings.Contains(string(stat), ") "+state) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("the child is %s, not in state %s", stat, state)
			}
		}
	}
	outer, inner := Hold(), Hold()
	await("T")
	var held atomic.Bool
	held.Store(true)
	sawHold := make(chan bool)
	go Do(func() { sawHold <- held.Load() })
	inner()
	await("T")
	held.Store(false)
	outer()
	if <-sawHold {
		t.Error("Do did not wait for the last release")
	}
	await("S")
	fmt.Fprintln(in)
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

package kernel

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/gpunb/gpunb/protocol"
)

func descriptors(t *testing.T, pid int) int {
	entries, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}

func TestTwoHundredFaults(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	s, connection := serveHere(t, nil)
	c := connect(t, connection, "a")
	c.execute("func twice(n int) int { return 2 * n }")
	open, goroutines := descriptors(t, os.Getpid()), runtime.NumGoroutine()

	type fault struct{ code, ename string }
	var faults []fault
	for _, code := range blockers {
		faults = append(faults, fault{code, "Interrupted"})
	}
	for i := 0; i < len(fatal); i += 2 {
		faults = append(faults, fault{fatal[i], "WorkerDied"})
	}
	faults = append(faults, fault{"os.Exit(1)", "Panic"},
		// An interrupt and a death at once.
		fault{"{ defer syscall.Kill(os.Getpid(), syscall.SIGKILL)\n" + announce + "for {} }", "WorkerDied"})

	random, workers := rand.New(rand.NewPCG(1, 2)), map[int]bool{}
	for i := range 200 {
		f := faults[random.IntN(len(faults))]
		// client.reply fails if any request gets a second reply, or none.
		id := c.send(c.shell, protocol.TypeExecute, object{"code": f.code, "stop_on_error": false})
		next := c.send(c.shell, protocol.TypeExecute, object{"code": fmt.Sprintf("fmt.Print(twice(%d), os.Getpid())", i)})
		c.published(id, func(m message) {
			if m.content["text"] == cue {
				c.reply(c.control, c.send(c.control, protocol.TypeInterrupt, object{}))
			}
		})
		if reply := c.reply(c.shell, id); reply["ename"] != f.ename {
			t.Fatalf("fault %d, %s: got %v", i, f.code, reply)
		}
		var result, pid int
		for _, m := range c.published(next, nil) {
			if text, ok := m.content["text"].(string); ok {
				_, _ = fmt.Sscan(text, &result, &pid)
			}
		}
		if reply := c.reply(c.shell, next); reply["status"] != "ok" || result != 2*i {
			t.Fatalf("after fault %d, %s: got %d and %v", i, f.code, result, reply)
		}
		workers[pid] = true
	}
	c.call(protocol.TypeKernelInfo, object{})

	current := s.supervisor.worker.cmd.Process.Pid
	for pid := range workers {
		eventually(t, "the end of old processes", func() bool { return len(living(pid)) == 0 || pid == current && len(living(pid)) == 1 })
		if pid != current && procFile(pid, "stat") != "" {
			t.Errorf("worker %d was never reaped", pid)
		}
	}
	eventually(t, "as few descriptors and goroutines as at the start", func() bool {
		return descriptors(t, os.Getpid()) <= open && runtime.NumGoroutine() <= goroutines
	})
	t.Logf("%d workers", len(workers))
}

func residentKiB(t *testing.T, pid int) int {
	_, rest, _ := strings.Cut(procFile(pid, "status"), "VmRSS:")
	n, err := strconv.Atoi(strings.Fields(rest + " none")[0])
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestTenThousandCells(t *testing.T) {
	t.Parallel()
	kernel, connection := serveApart(t)
	c := connect(t, connection, "a")
	_, printed := c.execute("total := 0; fmt.Print(os.Getpid())")
	worker, _ := strconv.Atoi(printed)
	cells := []string{
		"x := %d",
		"total += x %% (%d + 1)",
		"func f(n int) int { return n + %d }",
		"xs := make([]float64, 1000); xs[0] = float64(f(%d))",
		"for i := range 3 { fmt.Println(i, total, %d) }",
		"f(x) + len(xs) + %d",
	}
	var at [2]int
	start := time.Now()
	for i := range 10_000 {
		if reply, _ := c.execute(fmt.Sprintf(cells[i%len(cells)], i)); reply["status"] != "ok" {
			t.Fatalf("cell %d: %v", i, reply)
		}
		if i+1 == 1000 || i+1 == 10_000 {
			supervisor, worker := residentKiB(t, kernel.Process.Pid), residentKiB(t, worker)
			at[i/1000/9] = supervisor + worker
			t.Logf("after %d cells and %v: supervisor %d MiB, worker %d MiB", i+1, time.Since(start).Round(time.Millisecond), supervisor>>10, worker>>10)
		}
	}
	if at[1] > 2*at[0] {
		t.Errorf("memory grew from %d MiB to %d MiB", at[0]>>10, at[1]>>10)
	}
}

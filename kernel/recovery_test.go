package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpunb/gpunb/kernel/internal/children"
	"github.com/gpunb/gpunb/kernel/internal/wire"
)

func touch(t *testing.T, path string) {
	t.Helper()
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

// blockers are cells that print the cue and then never end by themselves.
var blockers = []string{
	announce + "for {}",
	announce + "time.Sleep(time.Hour)",
	announce + "<-make(chan int)",
	announce + "select {}",
	announce + "{ var wg sync.WaitGroup; wg.Add(1); wg.Wait() }",
	"!printf '" + cue + "'; sleep 3600 | cat",
}

// survivable cells cost no variables.
var survivable = script{
	"os.Exit(3)", "Panic: …",
	`log.Fatal("x")`, "…Panic: …",
	"runtime.Goexit()", "",
	"{ var f func() int; f = func() int { return f() + 1 }; f() }", "Panic: …",
}

// fatal cells end the worker.
var fatal = script{
	`reflect.ValueOf(new(sync.Mutex)).MethodByName("Unlock").Call(nil)`, "WorkerDied: the worker process crashed: fatal error: sync: unlock of unlocked mutex\n…",
	"syscall.Kill(os.Getpid(), syscall.SIGSEGV); select {}", "WorkerDied: the worker process crashed: SIGSEGV…",
	"syscall.Kill(os.Getpid(), syscall.SIGKILL); select {}", "WorkerDied: the worker process was killed (SIGKILL)…",
	"!sleep 3600 & kill -TERM $PPID; wait", "WorkerDied: the worker process was killed by SIGTERM…",
}

func TestInterruptKeepsState(t *testing.T) {
	n := newNotebook(t)
	n.expect(`count := 0
next := func() int { count++; return count }
ask := make(chan int)
go func() { for { ask <- next() } }()`, "")
	worker := n.worker
	for _, code := range append(blockers, "!trap '' INT; printf '"+cue+"'; sleep 3600") {
		n.expect(code+"\nfmt.Print(\"went on\")", "Interrupted: …")
		n.expect("<-ask < <-ask", "=> true")
	}
	n.expect("{ defer fmt.Print(\"deferred \")\n"+announce+"for {} }", "deferred Interrupted: In[16]:…")
	n.Interrupt()
	n.expect("time.Sleep(10 * time.Millisecond); 1", "=> 1")
	eventually(t, "the shell commands' end", func() bool { return len(living(worker.cmd.Process.Pid)) == 1 })
}

// living lists a session's processes, less those that only wait to be reaped.
func living(leader int) (pids []int) {
	for _, pid := range children.Members(leader) {
		if stat := procFile(pid, "stat"); stat != "" && !strings.Contains(stat, ") Z ") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestFaultsThatCostNoVariables(t *testing.T) {
	n := newNotebook(t)
	n.expect("x := new(int); *x = 7", "")
	survivable.play(n)
	said := make(chan string, 10)
	n.Execute(Request{Code: `go func() { panic("in the background") }()`, Output: func(o Output) { said <- o.Text }})
	for !strings.Contains(await(t, said), "in the background") {
		continue
	}
	n.expect("*x", "…=> 7")
}

func TestCrashRestoresDeclarations(t *testing.T) {
	n := newNotebook(t)
	script{
		"import str \"strings\"\nconst k = 2\ntype T struct{ n int }\nfunc (t T) Twice() int { return k * t.n }", "",
		"!mkdir sub\n%cd sub\n%env GPUNB_TEST=kept", "…",
		"total, name := 5, \"a\"\nfmt.Print(\"ran\")\nfunc sum() int { return total }", "ran",
	}.play(n)
	for i := 0; i < len(fatal); i += 2 {
		old := n.worker.cmd.Process.Pid
		got := n.expect("fmt.Print(\"last \")\n"+fatal[i], "last "+fatal[i+1]+"Restored: T, k, sum\nVariables lost: name, total\nRun %replay…")
		if strings.Contains(got, "goroutine ") || strings.Contains(got, "ran") {
			t.Errorf("the report has a stack dump, or a statement ran again:\n%s", got)
		}
		eventually(t, "the old worker's children's end", func() bool { return len(living(old)) == 0 })
		script{
			`fmt.Print(T{4}.Twice(), str.ToUpper(os.Getenv("GPUNB_TEST")))`, "8KEPT",
			"!basename $(pwd)", "sub\n",
			"total", "…Error: …total…",
			"%replay", "…ran…",
			"sum()", "=> 5",
		}.play(n)
	}
}

func TestDeathBetweenCellsIsToldOnce(t *testing.T) {
	n := newNotebook(t)
	n.expect("x := 1\nfunc twice(n int) int { return 2 * n }", "")
	n.worker.kill()
	<-n.worker.exited
	if o := n.ask(wire.Command{Verb: wire.Complete, Cell: wire.Cell{Code: "twi"}, Offset: 3}); len(o.Matches) != 1 {
		t.Errorf("completion gave %+v", o)
	}
	n.request(Request{Code: "1", Silent: true})
	n.expect(`fmt.Print("ran")`, "WorkerDied: …SIGKILL…Variables lost: x…the cell was not run.")
	n.expect("twice(2)", "=> 4")
}

func TestResetIsNotUndoneByACrash(t *testing.T) {
	script{
		"x := 1\nfunc f() {}", "", "%reset", "",
		fatal[0], "…taken over.\nNo variables were lost.",
		"f()", "CompileError: …",
	}.play(newNotebook(t))
}

func TestRemovedDirectoryDoesNotStopRecovery(t *testing.T) {
	n := newNotebook(t)
	script{"!mkdir gone\n%cd gone", "…", "!rmdir ../gone", "", fatal[0], "…" + filepath.Join(n.dir, "gone") + ", which is gone…", "1", "=> 1"}.play(n)
}

// expectRetirement interrupts a cell that is stuck in a system call.
func (n notebook) expectRetirement(want string) {
	n.t.Helper()
	n.grace.device, n.grace.notice, n.grace.code = time.Millisecond, time.Millisecond, time.Millisecond
	defer func() { n.grace = patient }()
	// Once a byte of the write has arrived, the cell is in it, and it never ends.
	n.expect(`{ r, w, _ := os.Pipe()
go func() { r.Read(make([]byte, 1)); `+announce+`time.Sleep(time.Hour); r.Close() }()
w.Write(make([]byte, 1<<20)) }`, "gpunb: the cell has not stopped…Interrupted: …can't be interrupted"+want)
}

func TestStuckCellIsReplacedAndKeepsPlainValues(t *testing.T) {
	n := newNotebook(t)
	script{
		`type Celsius float64
type Point struct{ x, y int; tag string }
t, xs, ps, m := Celsius(21.5), []int{1, 2, 3}, []Point{{1, 2, "p"}}, map[string][]float64{"a": {0.5}}
tail, p := xs[1:], new(int)
var boxed any = 1
func sum() int { return xs[0] + xs[1] }`, "",
	}.play(n)
	n.expectRetirement("…Values kept: m, ps, t, tail, xs\nVariables lost: boxed, p\n…")
	script{
		`tail[0] = 9; fmt.Printf("%T %v %v %v %v", t, t, ps, m, sum())`, "main.Celsius 21.5 [{1 2 p}] map[a:[0.5]] 10",
		fatal[0], "…Variables lost: m, ps, t, tail, xs\n…",
	}.play(n)
}

func TestChildThatACellWaitsForIsInterrupted(t *testing.T) {
	n := newNotebook(t)
	n.grace.device = time.Millisecond
	script{
		"p := new(7)\nc := exec.Command(\"sleep\", \"3600\"); c.Start()", "",
		"{ defer c.Wait()\n" + announce + "for {} }", "Interrupted: …",
		"*p", "=> 7",
	}.play(n)
}

func TestSlowCrashReportIsKeptBack(t *testing.T) {
	const head = "runtime: goroutine stack exceeds 1000000000-byte limit\nfatal error: stack overflow\n"
	c := capture{since: time.Now().Add(-2 * crashWait)}
	if c.report = []byte(head); !c.falseAlarm() {
		t.Error("text that only starts like a report is kept for too long")
	}
	if c.report = []byte(head + "\nruntime stack:\nruntime.throw()\n"); c.falseAlarm() {
		t.Error("a dump in progress would reach the cell")
	}
	if got := describeCrash("exit 2", string(c.report)); got != "the worker process crashed: "+strings.TrimSpace(head) {
		t.Errorf("got %q", got)
	}
}

func TestRepeatedInterruptsSpareTheRestore(t *testing.T) {
	n := newNotebook(t)
	n.expect("func one() int { return 1 }", "")
	replaced := make(chan struct{})
	reply := n.Execute(Request{Code: "{ defer syscall.Kill(os.Getpid(), syscall.SIGKILL); fmt.Print(1); for {} }", Output: func(o Output) {
		if o.Type == ErrorOutput {
			close(replaced)
			return
		}
		go func() {
			for {
				select {
				case <-replaced:
					return
				case n.interrupts <- struct{}{}:
				}
			}
		}()
	}})
	if reply.Error == nil || !matches(reply.Error.Value, "…Restored: one\nNo variables were lost.") {
		t.Errorf("got %v", reply.Error)
	}
}

func TestEnvironmentThatBreaksWorkersIsDropped(t *testing.T) {
	script{
		"func one() int { return 1 }\n%env GOMEMLIMIT=lots", "…",
		fatal[0], "…Restored: one\nNot restored: the environment…",
		"one()", "=> 1",
	}.play(newNotebook(t))
}

func TestFrozenWorkerIsKilled(t *testing.T) {
	n := newNotebook(t)
	n.expect("x := 1", "")
	n.grace = grace{time.Millisecond, time.Millisecond, time.Millisecond, time.Millisecond, patience}
	if err := n.worker.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	n.turn.Lock()
	reply := n.execute(Request{Code: "for {} //" + strings.Repeat("x", 1<<20)}, func(int) { n.Interrupt() })
	n.turn.Unlock()
	if reply.Error == nil || !matches(reply.Error.Error(), "Interrupted: …was killed…Variables lost: x…") {
		t.Errorf("got %v", reply.Error)
	}
	n.expect("2", "=> 2")
}

func TestCloseEndsARunningCell(t *testing.T) {
	n := newNotebook(t)
	pid := n.worker.cmd.Process.Pid
	reply := n.Execute(Request{Code: "!sleep 3600 & echo started; wait", Output: func(o Output) {
		if o.Type == Stream {
			go func() { _ = n.Close() }()
		}
	}})
	if reply.Error == nil || reply.Error.Name != "WorkerDied" {
		t.Errorf("got %v", reply.Error)
	}
	eventually(t, "the children's end", func() bool { return len(living(pid)) == 0 })
	n.expect("1", "WorkerDied: the kernel was shut down")
}

func TestJournalStaysShort(t *testing.T) {
	var j journal
	for run := range 50 {
		for _, code := range []string{"a := 1", "b := a", "b := a", "func f() {}"} {
			j.add(&wire.Entry{Code: code, Count: run}, nil)
		}
		j.add(&wire.Entry{Magic: "device", Args: strings.Repeat("x", run), Setting: true}, nil)
	}
	if len(j.entries) > 6 || len(j.entries[0].Args) != 49 {
		t.Errorf("got %+v", j.entries)
	}
	j.reset()
	j.add(&wire.Entry{Magic: "cuda", Code: "old", Names: []string{"k"}}, nil)
	j.add(&wire.Entry{Code: "func launch() { use(k) }"}, nil)
	j.add(&wire.Entry{Magic: "cuda", Code: "new", Names: []string{"k"}}, nil)
	if len(j.entries) != 4 || !j.entries[0].Setting || j.entries[1].Code != "new" {
		t.Errorf("got %+v", j.entries)
	}
}

package kernel

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gpunb/gpunb/protocol"
)

func newClient(t testing.TB) *client {
	_, c := serveHere(t, nil)
	return connect(t, c, "a")
}

func typesOf(all []message) string {
	var types []string
	for _, m := range all {
		if state, ok := m.content["execution_state"].(string); ok {
			types = append(types, state)
		} else {
			types = append(types, string(m.Header.Type))
		}
	}
	return strings.Join(types, " ")
}

var exchanges = []struct {
	request                    protocol.Type
	content, reply, publishing string
}{
	{"kernel_info_request", `{}`, `…"name":"go"…"protocol_version":"5.4","status":"ok"…`, ""},
	{"execute_request", `{"code":"größe := 2; fmt.Print(1); größe"}`, `{"execution_count":1,"payload":[],"status":"ok","user_expressions":{}}`, "execute_input stream execute_result"},
	{"execute_request", `{"code":"fmt.Print(1); 1","silent":true}`, `{"execution_count":1,…`, ""},
	{"execute_request", `{"code":"7","store_history":false}`, `{"execution_count":1,…`, "execute_input execute_result"},
	{"execute_request", `{"code":"","silent":true,"user_expressions":{"a":"größe * 2","b":"nope","c":"1"}}`,
		`…{"a":{"data":{"text/plain":"4"},"metadata":{},"status":"ok"},"b":{"ename":"CompileError",…"status":"error",…"c":{"data":{"text/plain":"1"}…`, ""},
	{"execute_request", `{"code":"nope"}`, `{"ename":"CompileError",…"execution_count":2,…"status":"error","traceback":["…`, "execute_input error"},
	{"execute_request", `{"code":7}`, `{"ename":"UsageError",…malformed…"execution_count":2,…`, ""},
	{"execute_request", `{"code":"%who?"}`, `…"payload":[{"data":{"text/plain":"%who [TYPE…"source":"page"…`, "execute_input"},
	{"complete_request", `{"code":"\"😀\"; größ + 1","cursor_pos":9}`, `{"cursor_end":9,"cursor_start":5,"matches":["größe"]…`, ""},
	{"complete_request", `{"code":"!echo '\n%time größ"}`, `{"cursor_end":18,"cursor_start":14,"matches":["größe"]…`, ""},
	{"complete_request", `{"code":"%re","cursor_pos":99}`, `{"cursor_end":3,"cursor_start":0,"matches":["%reset","%replay"]…`, ""},
	{"complete_request", `{"code":"%cd /pro"}`, `…"matches":["/proc/"]…`, ""},
	{"complete_request", `{"code":"%%writefile f\ngröß"}`, `{"cursor_end":18,"cursor_start":18,"matches":[]…`, ""},
	{"inspect_request", `{"code":"größe","cursor_pos":2}`, `{"data":{"text/plain":"…int…Value: 2"},"found":true…`, ""},
	{"inspect_request", `{"code":"%reset","cursor_pos":3}`, `{"data":{"text/plain":"%reset…`, ""},
	{"inspect_request", `{"code":"nope"}`, `{"data":{},"found":false,"metadata":{},"status":"ok"}`, ""},
	{"is_complete_request", `{"code":"!ls (\nfor {"}`, `{"indent":"…","status":"incomplete"}`, ""},
	{"history_request", `{"hist_access_type":"tail","n":2}`, `{"history":[[1,2,"nope"],[1,3,"%who?"]],"status":"ok"}`, ""},
	{"history_request", `{"hist_access_type":"range","start":1,"stop":3,"output":true}`, `{"history":[[1,1,["größe…","2"]],[1,2,["nope",null]]]…`, ""},
	{"history_request", `{"hist_access_type":"range","session":-1}`, `{"history":[]…`, ""},
	{"history_request", `{"hist_access_type":"search","pattern":"gr??e*(1)*"}`, `{"history":[[1,1,"größe := 2; fmt.Print(1); größe"]]…`, ""},
	{"comm_info_request", `{}`, `{"comms":{},"status":"ok"}`, ""},
	{"connect_request", `{}`, `…"shell_port":1…`, ""},
	{"debug_request", `{}`, `…doesn't support debug_request…"status":"error"…`, ""},
	{"comm_open", `{"comm_id":"c","target_name":"t"}`, "", "comm_close"},
	{"comm_msg", `{"comm_id":"c"}`, "", ""},
	{"kernel_info_request", `[]`, `…"status":"ok"…`, ""},
}

func TestRequests(t *testing.T) {
	c := newClient(t)
	for _, e := range exchanges {
		id := c.send(c.shell, e.request, json.RawMessage(e.content))
		if got, want := typesOf(c.published(id, nil)), strings.TrimSpace("busy "+e.publishing)+" idle"; got != want {
			t.Errorf("%s %s published %q, want %q", e.request, e.content, got, want)
		}
		if e.reply != "" {
			expectJSON(t, c.reply(c.shell, id), e.reply)
		}
	}
}

// Whatever a request holds, it gets one reply, and the worker lives.
func FuzzRequests(f *testing.F) {
	kinds := []protocol.Type{protocol.TypeComplete, protocol.TypeInspect, protocol.TypeIsComplete, protocol.TypeHistory}
	for _, e := range exchanges {
		f.Add(e.content)
	}
	s, connection := serveHere(f, nil)
	c, worker := connect(f, connection, "a"), s.supervisor.worker
	f.Fuzz(func(t *testing.T, text string) {
		c.t = t
		var content any = object{"code": text, "cursor_pos": len(text) / 2, "pattern": text, "hist_access_type": "search"}
		if json.Valid([]byte(text)) {
			content = json.RawMessage(text)
		}
		for _, kind := range kinds {
			if reply, _ := c.call(kind, content); reply["status"] == nil || worker.dead() {
				t.Fatalf("%s got %v", kind, reply)
			}
		}
	})
}

func TestErrorAbortsTheQueue(t *testing.T) {
	s, connection := serveHere(t, nil)
	c := connect(t, connection, "a")
	for _, stop := range []bool{true, false} {
		gate := fmt.Sprint("gate-", stop)
		failing := c.send(c.shell, protocol.TypeExecute, object{"code": "!until test -e " + gate + "; do sleep 0.01; done\npanic(1)", "stop_on_error": stop})
		var queued []string
		for range 50 {
			queued = append(queued, c.send(c.shell, protocol.TypeExecute, object{"code": "1"}))
		}
		info := c.send(c.shell, protocol.TypeKernelInfo, object{})
		// Control answers while the cell runs.
		expectJSON(t, c.reply(c.control, c.send(c.control, protocol.TypeKernelInfo, object{}))["status"], `"ok"`)
		eventually(t, "the requests' arrival", func() bool { return len(s.queue) == len(queued)+1 })
		touch(t, s.supervisor.worker.cmd.Dir+"/"+gate)

		expectJSON(t, c.reply(c.shell, failing)["status"], `"error"`)
		after := c.send(c.shell, protocol.TypeExecute, object{"code": "1"})
		for _, id := range queued {
			expectJSON(t, c.reply(c.shell, id)["status"], map[bool]string{true: `"aborted"`, false: `"ok"`}[stop])
		}
		expectJSON(t, c.reply(c.shell, info)["status"], `"ok"`)
		expectJSON(t, c.reply(c.shell, after)["status"], `"ok"`)
	}
}

func TestSeveralClients(t *testing.T) {
	_, connection := serveHere(t, nil)
	a, b := connect(t, connection, "a"), connect(t, connection, "b")
	id := b.send(b.shell, protocol.TypeExecute, object{"code": `fmt.Print("name? "); var s string; fmt.Scan(&s); len(s)`, "allow_stdin": true})
	expectJSON(t, b.reply(b.stdin, id), `{"password":false,"prompt":""}`)
	b.send(b.stdin, "input_reply", object{"value": "four"})
	expectJSON(t, b.reply(b.shell, id)["status"], `"ok"`)
	seen := a.published(id, nil)
	if got := typesOf(seen); got != "busy execute_input stream execute_result idle" || len(a.stdin.messages)+len(a.shell.messages) > 0 {
		t.Fatalf("the other client saw %q, or got what wasn't its own", got)
	}
	expectJSON(t, seen[3].content, `{"data":{"text/plain":"4"},"execution_count":1,"metadata":{}}`)
}

func TestInterruptRightAfterBusyIsKept(t *testing.T) {
	c := newClient(t)
	for range 20 {
		id := c.send(c.shell, protocol.TypeExecute, object{"code": "for {}", "stop_on_error": false})
		c.published(id, func(m message) {
			if m.content["execution_state"] == "busy" {
				c.reply(c.control, c.send(c.control, protocol.TypeInterrupt, object{}))
			}
		})
		expectJSON(t, c.reply(c.shell, id)["ename"], `"Interrupted"`)
	}
}

func TestPacerStaysUnderTheServersLimits(t *testing.T) {
	for _, size := range []float64{envelopeBytes + 1, 6*textChunk + envelopeBytes} {
		p, now := newPacer(), time.Now()
		var sent []time.Time
		for oldest := 0; len(sent) < 10_000; {
			wait, _ := p.reserve(size, now)
			now = now.Add(max(wait, 0))
			for sent = append(sent, now); now.Sub(sent[oldest]) > 3*time.Second; {
				oldest++
			}
			if n := len(sent) - oldest; n >= 3000 || float64(n)*size >= 3e6 {
				t.Fatalf("%d messages of %g bytes went in three seconds", n, size)
			}
		}
	}
}

func TestPacedFloodIsInterruptible(t *testing.T) {
	_, connection := serveHere(t, func(s *server) { s.pace.enabled = true })
	c := connect(t, connection, "a")
	id := c.send(c.shell, protocol.TypeExecute, object{"code": `line := strings.Repeat("x", 999); for { fmt.Println(line) }`})
	printed := 0
	c.published(id, func(m message) {
		text, _ := m.content["text"].(string)
		if printed += len(text); printed > burstBytes && printed-len(text) <= burstBytes {
			c.send(c.control, protocol.TypeInterrupt, object{})
		}
	})
	expectJSON(t, c.reply(c.shell, id)["ename"], `"Interrupted"`)
	if _, text := c.execute("fmt.Print(len(line))"); text != "999" {
		t.Errorf("the next cell printed %q", text)
	}
}

func TestEveryEndLeavesNoChild(t *testing.T) {
	parent := exec.Command("sleep", "3600")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	endParent := func() { _, _ = parent.Process.Kill(), parent.Wait() }
	defer endParent()
	for _, way := range []struct {
		name  string
		end   func(*exec.Cmd, *client)
		clean bool
	}{
		{"shutdown", func(_ *exec.Cmd, c *client) {
			expectJSON(t, c.reply(c.control, c.send(c.control, protocol.TypeShutdown, object{"restart": true})), `{"restart":true,"status":"ok"}`)
		}, true},
		{"SIGTERM", func(k *exec.Cmd, _ *client) { _ = k.Process.Signal(syscall.SIGTERM) }, true},
		{"SIGKILL", func(k *exec.Cmd, _ *client) { _ = k.Process.Kill() }, false},
		{"the parent's death", func(*exec.Cmd, *client) { endParent() }, true},
	} {
		kernel, connection := serveApart(t, "JPY_PARENT_PID="+strconv.Itoa(parent.Process.Pid))
		c := connect(t, connection, "a")
		_, printed := c.execute("!sleep 3600 &\nfmt.Print(os.Getpid())")
		worker, _ := strconv.Atoi(printed)
		if len(living(worker)) != 2 {
			t.Fatalf("the worker %q has the processes %v", printed, living(worker))
		}
		c.send(c.shell, protocol.TypeExecute, object{"code": "time.Sleep(time.Hour)"})
		way.end(kernel, c)
		ended := make(chan error)
		go func() { ended <- kernel.Wait() }()
		if err := await(t, ended); (err == nil) != way.clean {
			t.Errorf("after %s the kernel ended with %v", way.name, err)
		}
		eventually(t, "the children's end after "+way.name, func() bool { return len(living(worker)) == 0 })
	}
}

package kernel

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/protocol"
)

// page is a front end that keeps the models of widgets.
type page struct {
	*client
	models map[string]object
	box    string // the widget that was shown last
}

func newPage(t *testing.T) *page { return &page{client: newClient(t), models: map[string]object{}} }

// follow applies what a request publishes, and returns the text that is not a widget's. A cue interrupts it.
func (p *page) follow(id string) (text string) {
	p.t.Helper()
	interrupted := false
	p.published(id, func(m message) {
		comm, _ := m.content["comm_id"].(string)
		data, _ := m.content["data"].(object)
		state, _ := data["state"].(object)
		switch m.Header.Type {
		case protocol.TypeCommOpen:
			expectJSON(p.t, m.Metadata, `{"version":"2.1.0"}`)
			p.models[comm] = state
		case protocol.TypeCommClose:
			delete(p.models, comm)
		case protocol.TypeCommMsg:
			if data["method"] == "update_states" {
				for id, model := range data["states"].(object) {
					p.models[id] = model.(object)["state"].(object)
				}
			}
			maps.Copy(p.models[comm], state)
			if strings.Contains(fmt.Sprint(state["outputs"]), cue) && !interrupted {
				interrupted = true
				p.reply(p.control, p.send(p.control, protocol.TypeInterrupt, object{}))
			}
		default:
			if view, ok := data["application/vnd.jupyter.widget-view+json"].(object); ok {
				p.box, text = view["model_id"].(string), text+"<controls>"
			} else if m.Header.Type == protocol.Type(ClearOutput) {
				text = ""
			}
			text += textOf(m.content)
		}
	})
	return text
}

func textOf(output object) string {
	data, _ := output["data"].(object)
	for _, form := range []any{output["text"], data["text/plain"], output["traceback"]} {
		if form != nil && form != "" {
			return strings.TrimSpace(fmt.Sprint(form)) + ";"
		}
	}
	return ""
}

func (p *page) run(cell, code, want string) {
	p.t.Helper()
	id := p.send(p.shell, protocol.TypeExecute, protocol.WithMetadata{Content: object{"code": code}, Metadata: object{"cellId": cell}})
	if got := p.follow(id); !matches(got, want) {
		p.t.Errorf("%s\n--- got:\n%s\n--- want:\n%s", code, got, want)
	}
	p.reply(p.shell, id)
}

// child returns the id of one of the last widget's controls, or for -1 of its output.
func (p *page) child(i int) string {
	children := p.models[p.box]["children"].([]any)
	return strings.TrimPrefix(children[(i+len(children))%len(children)].(string), "IPY_MODEL_")
}

func (p *page) set(control int, state string) (id string) {
	return p.send(p.shell, protocol.TypeCommMsg, object{"comm_id": p.child(control), "data": object{"method": "update", "state": json.RawMessage(state)}})
}

func (p *page) shows(want string) {
	p.t.Helper()
	var got string
	for _, output := range p.models[p.child(-1)]["outputs"].([]any) {
		got += textOf(output.(object))
	}
	if !matches(got, want) {
		p.t.Errorf("the widget shows:\n%s\n--- want:\n%s", got, want)
	}
}

func (p *page) drag(value any, want string) {
	p.t.Helper()
	if stray := p.follow(p.set(0, fmt.Sprintf(`{"value":%v}`, value))); stray != "" {
		p.t.Errorf("outside the widget: %s", stray)
	}
	p.shows(want)
}

func TestControls(t *testing.T) {
	t.Parallel()
	p := newPage(t)
	p.run("a", `type Mode string
var calls []int
func show(n int, by float32, m Mode) (any, error) {
	calls = append(calls, n)
	fmt.Println(m, by)
	display.NewProgress("bar", 2).Set(2)
	switch n {
	case 5:
		return []int{}[n], nil
	case 6:
		fmt.Print("`+cue+`")
		for {}
	case 7:
		os.Exit(3)
	case 8:
		gpu.Alloc[byte](-1)
	}
	return n * n, nil
}`, "")
	const interact = `display.Interact(show, display.Slider("n", 1, 40), display.Slider("by", 0, 1), display.Dropdown("m", "a", "<b>"))`
	p.run("b", interact, "<controls>n = 1, by = 0, m = a;a 0;bar…;1;")
	expectJSON(t, p.models[p.child(0)], `…"_model_name":"IntSliderModel"…"description":"n"…"max":40,"min":1,"step":1…"value":1}`)
	p.shows("")
	p.drag(3, "a 0;bar [####################] 2/2;9;")
	p.follow(p.set(1, `{"index":30}`))
	p.follow(p.set(2, `{"index":1}`))
	p.shows("<b> 0.3;bar…;9;")

	// Failures stay in the widget, which lives on.
	p.drag(5, "…Panic: …index out of range…In[1]:9 in show  |  return []int{}[n], nil];")
	p.drag(6, "…Interrupted…In[1]:12…")
	p.drag(7, "…exit status 3…")
	p.drag(8, "…In[1]:16…")
	for _, value := range []string{"999", "null", `"x"`, "1.5", "[]"} {
		p.drag(value, "…;1600;")
		expectJSON(t, p.models[p.child(0)]["value"], "40")
	}

	// Moves wait for a running cell, and only the last of them makes a call.
	cell := p.send(p.shell, protocol.TypeExecute, object{"code": "calls = nil; fmt.Scanln()", "allow_stdin": true})
	await(t, p.stdin.messages)
	moves := []string{p.set(0, `{"value":10}`), p.set(0, `{"value":11}`), p.set(0, `{"value":12}`)}
	p.send(p.shell, protocol.TypeInterrupt, object{}) // it is read after them, and doesn't wait
	for _, id := range append([]string{cell}, moves...) {
		p.follow(id)
	}
	await(t, p.shell.messages) // the two replies, in either order
	await(t, p.shell.messages)
	p.run("", "calls", "[12];")

	// A page that is loaded again gets all the models, in either of the protocol's ways.
	before, _ := json.Marshal(p.models)
	clear(p.models)
	p.follow(p.send(p.shell, protocol.TypeCommOpen, object{"comm_id": "c", "target_name": controlTarget}))
	p.follow(p.send(p.shell, protocol.TypeCommMsg, object{"comm_id": "c", "data": object{"method": "request_states"}}))
	expectJSON(t, p.models, string(before))
	info, _ := p.call(protocol.TypeCommInfo, object{"target_name": widgetTarget})
	clear(p.models)
	for id := range info["comms"].(object) {
		p.models[id] = object{}
		p.follow(p.send(p.shell, protocol.TypeCommMsg, object{"comm_id": id, "data": object{"method": "request_state"}}))
	}
	expectJSON(t, p.models, string(before))

	p.run("a", "type Mode string\nfunc show(n int, by float32, m Mode) (any, error) { return -n, nil }", "")
	p.drag(2, "-2;")
	old := slices.Collect(maps.Keys(p.models))
	p.run("b", interact, "<controls>n = 1, by = 0, m = a;-1;")
	if len(p.models) != len(old) || p.models[old[0]] != nil {
		t.Errorf("a rerun leaves %d models", len(p.models))
	}
	p.run("a", "func show() {}", "…")
	p.drag(3, "Note: In[6] still has the old show. Run In[6] again.;-3;")

	p.run("", "%reset", "…")
	p.drag(4, "These controls stopped working at %reset. Run their cell again.;Note…-3;")
	expectJSON(t, p.models[p.child(0)], `…"disabled":true…"value":3}`)
}

func TestControlsThroughEditsAndCrashes(t *testing.T) {
	t.Parallel()
	p := newPage(t)
	p.run("a", "const k = 2\nfunc twice(n int) int { return 2 * n }\nlive := display.NewLive()", "")
	p.run("b", `display.Interact(func(n int) {
	fmt.Println("old")
	display.Clear()
	live.Update(k * twice(n))
}, display.Slider("n", 1, 9))
fmt.Println("after")`, "<controls>n = 1;4;after;")
	p.drag(2, "8;")
	p.run("a", "const k = 2\nfunc twice(n int) int { return n + n + 1 }\nlive := display.NewLive()", "")
	p.drag(3, "14;")
	p.run("c", `display.Interact(func(n int) int { return k * 6 / n }, display.Slider("n", 0, 9))`, "<controls>n = 0;[Panic…divide by zero…")
	p.run("a", "const k = 3\nfunc twice(n int) int { return n + n + 1 }\nlive := display.NewLive()", "")
	p.drag(3, "Note: In[4] still has the old k. Run In[4] again.;4;")

	p.run("d", "%%cuda\n__global__ void one() {}", "…")
	p.run("c", `display.Interact(func(n int, k *gpu.Kernel) { gpu.Launch(k, gpu.Cover(n, 32)) }, display.Slider("n", 1, 9), display.Dropdown("k", one))`, "<controls>n = 1, k = one;")
	p.drag(2, "")
	p.run("d", "%%cuda\n__global__ void one() { __syncthreads(); }", "…")
	p.drag(3, "Note: In[7] still has the old one. Run In[7] again.;")

	// Controls that a function makes end with its output, and old ones make room for new ones.
	p.run("c", `display.Interact(func(n int) { display.Interact(func(int) {}, display.Slider("m", 0, n)) }, display.Slider("n", 1, 9))`, "<controls>n = 1;<controls>m = 0;")
	p.run("c", `for i := range 150 { display.Interact(func(n int) int { return i + n }, display.Slider("n", 0, 9)) }`, "…149;")
	p.drag(1, "150;")
	if p.run("c", "", ""); len(p.models) != 0 {
		t.Errorf("%d models are left", len(p.models))
	}

	p.run("b", `display.Interact(func(n int) { if n == 9 { syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} } }, display.Slider("n", 1, 9))`, "<controls>n = 1;")
	p.drag(9, "These controls stopped working when the worker process was replaced. Run their cell again.;[WorkerDied…Restored: k, one, twice…")
	p.run("b", `display.Interact(twice, display.Slider("n", 1, 9))`, "<controls>n = 1;3;")
	p.drag(2, "5;")

	// A widget that this kernel never had, or will have no more, is closed.
	p.models["old-box"] = object{}
	p.follow(p.send(p.shell, protocol.TypeCommMsg, object{"comm_id": "old-0", "data": object{"method": "update"}}))
	shutdown := p.send(p.control, protocol.TypeShutdown, object{})
	for len(p.models) > 0 {
		if m := await(t, p.iopub.messages); m.Header.Type == protocol.TypeCommClose {
			delete(p.models, m.content["comm_id"].(string))
		}
	}
	p.reply(p.control, shutdown)
}

func TestControlsWithNoFrontEnd(t *testing.T) {
	t.Parallel()
	script{
		`display.Interact(func(n int) int { return n }, display.Slider("n", 4, 9))`, "<display_data n = 4><display_data 4>",
		`display.Interact(func(n string) {}, display.Slider("n", 4, 9))`, `Panic: …display.Slider "n": its parameter has the type string…`,
	}.play(newNotebook(t))
}

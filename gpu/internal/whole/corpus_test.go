package whole_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/bridge"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

const programs = "../../testdata/programs/"

// These tests run on the simulator, or on a card under GPUNB_DEVICE=cuda.
func TestMain(m *testing.M) {
	if os.Getenv("GPUNB_DEVICE") == "" && os.Setenv("GPUNB_DEVICE", "sim") != nil {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

type outcome struct {
	stdout, notices string
	timed           bool // it got the notice about simulated times, which is not among the others
	err             error
}

func (o outcome) status() int {
	if exit, ok := errors.AsType[*whole.ExitError](o.err); ok {
		return exit.Status
	} else if o.err != nil {
		return -1
	}
	return 0
}

func run(cell *whole.File, options []string, call whole.Call) (o outcome) {
	src, err := whole.New(cell, options)
	if err != nil {
		return outcome{err: err}
	}
	var stdout, notices strings.Builder
	call.Stdout = &stdout
	lines := make(chan string, 100)
	defer notice.Route(func(text string) { lines <- text + "\n" })()
	if failure := gpu.Try(func() { err = gpu.Internals(bridge.Key{}).RunProgram(src, call) }); failure != nil {
		err = failure
	}
	for len(lines) > 0 {
		if line := <-lines; strings.Contains(line, "simulated, not measured") {
			o.timed = true
		} else {
			notices.WriteString(line)
		}
	}
	return outcome{stdout.String(), notices.String(), o.timed, err}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Each NAME.out is what a card printed: an H100, or for a few an H200. record.sh there writes them.
func TestProgramsPrintWhatACardDoes(t *testing.T) {
	outputs, _ := filepath.Glob(programs + "*.out")
	if len(outputs) < 20 {
		t.Fatalf("there are only %d programs", len(outputs))
	}
	for _, output := range outputs {
		name := strings.TrimSuffix(output, ".out")
		t.Run(filepath.Base(name), func(t *testing.T) {
			want, main, files := read(t, output), name+".cu", []string{name + ".cu"}
			if strings.HasSuffix(name, "properties") && !strings.Contains(gpu.Current().Properties().Name, "H100") {
				t.Skip("these are an H100's")
			}
			if entries, err := os.ReadDir(name); err == nil {
				t.Chdir(name)
				main, files = "main.cu", nil
				for _, e := range entries {
					files = append(files, e.Name())
				}
			}
			given := func(what string) string {
				m := regexp.MustCompile(`(?m)^// ` + what + `: (.*\n)`).FindStringSubmatch(read(t, main))
				return append(m, "", "")[1]
			}
			files = slices.DeleteFunc(files, func(name string) bool { return whole.LanguageOf(name) == 0 })
			o := run(nil, append(strings.Fields(given("options")), files...), whole.Call{Args: strings.Fields(given("args")), Stdin: strings.NewReader(given("stdin"))})
			if got := fmt.Sprintf("%s[exit %d]\n", o.stdout, o.status()); got != want {
				t.Errorf("got\n%s\nwant\n%s\n%s%v", got, want, o.notices, o.err)
			}
			mayWarn := strings.Contains(name, "sticky") || strings.Contains(name, "unchecked") || !gpu.Current().Simulated()
			if o.notices != "" && !mayWarn {
				t.Errorf("a sound program got the notice %s", o.notices)
			}
		})
	}
}

func TestEachRuleFiresAtItsLine(t *testing.T) {
	sources, _ := filepath.Glob(programs + "rules/*.cu")
	for _, source := range sources {
		rule := strings.TrimSuffix(filepath.Base(source), ".cu")
		t.Run(rule, func(t *testing.T) {
			var o outcome
			findings := gpu.Trace(func() { o = run(nil, []string{source}, whole.Call{}) }).Findings()
			before, _, marked := strings.Cut(read(t, source), "// FINDING")
			switch line := strings.Count(before, "\n") + 1; {
			case o.err != nil:
				t.Fatal(o.err)
			case !marked && len(findings) > 0:
				t.Errorf("want no finding, got %v", findings)
			case marked && (len(findings) == 0 || findings[0].Rule != rule || findings[0].Line != line || filepath.Base(findings[0].File) != rule+".cu"):
				t.Errorf("want %s at line %d first, got %v", rule, line, findings)
			case marked && strings.Contains(findings[0].Fix, "gpu."):
				t.Errorf("the fix is for Go: %s", findings[0].Fix)
			}
		})
	}
}

package worker

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/edit"
	"github.com/gpunb/gpunb/kernel/internal/show"
	"github.com/gpunb/gpunb/kernel/internal/steps"
	"github.com/gpunb/gpunb/kernel/internal/wire"
	"github.com/gpunb/gpunb/magics"
)

const maxPaths = 1000

var (
	// inFlags matches a line magic as far as a flag, which stands in front of its Go.
	inFlags   = regexp.MustCompile(`^\s*%\w+ +(-[\w-]+ +([^\s-]\S* +)?)*-[a-z-]*$`)
	usageFlag = regexp.MustCompile(`[[ ](--?[a-z][a-z-]*)`)
)

// view is a cell as an editor's question sees it.
type view struct {
	goText string       // the cell, with spaces in place of all that isn't Go
	step   *magics.Step // the magic or shell command whose own text holds the cursor, if any
}

func viewAt(code string, offset int) view {
	text := []byte(code)
	var v view
	var blank func(from, to, depth int)
	blank = func(from, to, depth int) {
		list, _ := magics.Parse(code[from:to], 0, 1) // a half-typed magic still gives a step
		for _, s := range list {
			if s.Magic == nil {
				continue
			}
			s.Start, s.GoStart, s.End = from+s.Start, from+s.GoStart, from+s.End
			for i := s.Start; i < s.GoStart; i++ {
				if text[i] != '\n' {
					text[i] = ' '
				}
			}
			if s.Start <= offset && (offset < s.GoStart || offset == s.GoStart && (code[offset-1] != '\n' || s.CellForm && !s.Magic.GoBody)) ||
				s.GoStart < offset && offset <= s.End && inFlags.MatchString(code[s.Start:offset]) {
				v.step = &s
			}
			if depth < steps.MaxNesting && s.GoStart < s.End {
				blank(s.GoStart, s.End, depth+1)
			}
		}
	}
	if strings.ContainsAny(code, "%!") {
		blank(0, len(code), 0)
	}
	v.goText = string(text)
	return v
}

// cudaAt returns the %%cuda cell whose body holds the cursor, and where that starts.
func cudaAt(code string, s *magics.Step, offset int) (c host.CUDACell, start int, ok bool) {
	if s == nil || s.Magic.Name != "cuda" || !s.CellForm {
		return c, 0, false
	}
	start = s.End - len(s.Body)
	return s.CUDACell(), start, start <= offset && code[start-1] == '\n'
}

func (w *worker) complete(code string, offset int) wire.Outcome {
	v := viewAt(code, offset)
	if c, start, ok := cudaAt(code, v.step, offset); ok {
		from, matches := w.kernels.loans.cells.Complete(c, offset-start)
		o := wire.Outcome{Start: start + from, End: offset}
		for _, m := range matches {
			o.Matches = append(o.Matches, wire.Match(m))
		}
		return o
	} else if v.step != nil {
		return completeMagic(code, offset, v.step)
	}
	c := edit.Complete(w.session, v.goText, offset)
	o := wire.Outcome{Start: c.Start, End: c.End, Matches: make([]wire.Match, len(c.Matches))}
	for i, m := range c.Matches {
		o.Matches[i] = wire.Match(m)
	}
	return o
}

func completeMagic(code string, offset int, s *magics.Step) wire.Outcome {
	typed := strings.TrimLeft(code[s.Start:offset], " \t")
	word := typed[strings.LastIndexAny(typed, " \t\n")+1:]
	o := wire.Outcome{Start: offset - len(word), End: offset}
	switch {
	case strings.Contains(typed, "\n"): // a body in another language
	case word == typed && strings.HasPrefix(word, "%"), s.Magic.Name == "help":
		name := strings.ToLower(strings.TrimLeft(word, "%"))
		for _, m := range magics.All() {
			for _, form := range m.Forms() {
				if strings.HasPrefix(m.Name, name) && (strings.HasPrefix(form, "%%") || !strings.HasPrefix(word, "%%")) {
					o.Matches = append(o.Matches, wire.Match{Text: form, Kind: "magic", Signature: m.Summary})
				}
			}
		}
	case word != typed && (s.Magic.Name == "device" || strings.HasPrefix(word, "-")):
		for _, choice := range choices(s.Magic) {
			if strings.HasPrefix(choice, strings.ToLower(word)) {
				o.Matches = append(o.Matches, wire.Match{Text: choice, Kind: "keyword"})
			}
		}
	case word != typed && (s.Magic.Name == "cd" || s.Magic.Name == "writefile" || s.Magic.Name == "!"):
		o.Matches = completePath(word, s.Magic.Name == "cd")
	}
	return o
}

// choices returns the fixed words among a magic's arguments.
func choices(m *magics.Magic) (words []string) {
	switch m.Name {
	case "device":
		words = []string{"auto", "cuda", "sim"}
		for _, profile := range host.Profiles() {
			words = append(words, "sim:"+profile)
		}
	case "cuda":
		words = []string{"--use_fast_math", "--maxrregcount=", "-std=c++20"}
	}
	for _, flag := range usageFlag.FindAllStringSubmatch(m.Usage, -1) {
		words = append(words, flag[1])
	}
	return words
}

func completePath(typed string, onlyDirectories bool) (matches []wire.Match) {
	dir, prefix := filepath.Split(typed)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // what can't be listed has no matches
	for _, e := range entries {
		name := e.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' || len(matches) == maxPaths {
			continue
		}
		if info, err := os.Stat(dir + name); err == nil && info.IsDir() {
			name += "/"
		} else if onlyDirectories {
			continue
		}
		matches = append(matches, wire.Match{Text: dir + name, Kind: "path"})
	}
	return matches
}

func (w *worker) inspect(code string, offset int) string {
	v := viewAt(code, offset)
	if c, start, ok := cudaAt(code, v.step, offset); ok {
		return w.kernels.loans.cells.Inspect(c, offset-start)
	} else if v.step != nil {
		if v.step.Magic.Usage == "" {
			return ""
		}
		return v.step.Magic.Help()
	}
	help, ok := edit.Inspect(w.session, v.goText, offset)
	if !ok {
		return ""
	}
	text := help.String()
	if strings.HasPrefix(help.Declaration, "var "+help.Name+" ") {
		for _, variable := range w.session.Variables() {
			if variable.Name == help.Name && strings.HasSuffix(help.Declaration, " "+variable.Type) {
				text += "\n\nValue: " + show.Text(variable.Value)
			}
		}
	}
	return text
}

// answer answers a cell such as "gpu.Pinned?", as IPython does.
func (w *worker) answer(name string) string {
	if m, ok := magics.Lookup(strings.TrimLeft(name, "%")); ok && name[0] == '%' {
		return m.Help()
	}
	return cmp.Or(w.inspect(name, len(name)), "Nothing is known of "+name+".")
}

func isComplete(code string) wire.Outcome {
	list, err := magics.Parse(code, 0, 1)
	if err != nil {
		return wire.Outcome{Status: string(edit.Invalid)}
	}
	if n := len(list); n > 0 && list[n-1].Magic != nil {
		// In a console, a blank line ends a cell magic.
		lastLine := code[strings.LastIndexByte(code, '\n')+1:]
		if s := list[n-1]; s.CellForm && (s.Body == "" || strings.TrimSpace(lastLine) != "") || strings.HasSuffix(code, `\`) {
			return wire.Outcome{Status: string(edit.Unfinished)}
		}
	}
	status, indent := edit.IsComplete(viewAt(code, -1).goText)
	return wire.Outcome{Status: string(status), Text: indent}
}

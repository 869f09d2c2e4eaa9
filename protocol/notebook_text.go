package protocol

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	percentMarker  = regexp.MustCompile(`^\s*//\s*%%(\s.*)?$`)
	commentedMagic = regexp.MustCompile(`^(\s*)// ?((?:// ?)*(?:!|%%?)[a-zA-Z].*)$`)
	fenceMarker    = regexp.MustCompile("^(`{3,}|~{3,})\\s*([^\\s`]*)(.*)$")
	regionMarker   = regexp.MustCompile(`^<!--\s*#(region|markdown|md|raw)\b(.*)-->\s*$`)
	optionKey      = regexp.MustCompile(`(?:^|\s)([\w.-]+)\s*=\s*`)
)

// parseNotebookText reads jupytext's two usual formats: Markdown with ```go
// cells, and a Go script whose cells start with "// %%".
func parseNotebookText(text string) (*Notebook, error) {
	lines := strings.Split(strings.TrimRight(text, " \t\n"), "\n")
	first := skipFrontMatter(lines)
	nb := &Notebook{Metadata: map[string]any{}, minor: minorWithIDs}
	read := nb.readMarkdown
	for _, line := range lines[first:] {
		if percentMarker.MatchString(line) {
			read = nb.readPercent
		}
		// Either format may quote the other's marker further down.
		if percentMarker.MatchString(line) || fenceMarker.MatchString(line) {
			break
		}
	}
	if err := read(lines, first); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(nb.Cells, func(c *NotebookCell) bool { return c.Type == "code" }) {
		return nil, errors.New("this isn't a notebook: expected .ipynb JSON, Markdown with ```go cells, or a script with `// %%` cells; " +
			"convert jupytext's other formats with `jupytext --to ipynb`")
	}
	return nb, nil
}

// skipFrontMatter returns the index of the first line after jupytext's header.
func skipFrontMatter(lines []string) int {
	isRule := func(line string) bool { return strings.Trim(line, "/ \t") == "---" }
	start := slices.IndexFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) != "" && !strings.Contains(line, "-*- coding")
	})
	if start < 0 || !isRule(lines[start]) {
		return 0
	}
	end := slices.IndexFunc(lines[start+1:], isRule)
	if end < 0 || !strings.Contains(strings.Join(lines[start:start+end+1], "\n"), "jupyt") {
		return 0
	}
	return start + end + 2
}

func (nb *Notebook) readPercent(lines []string, at int) error {
	for at < len(lines) {
		marker, options, kind := at, "", "code"
		if m := percentMarker.FindStringSubmatch(lines[at]); m != nil {
			options, at = m[1], at+1
		}
		title, _, _ := strings.Cut(strings.ToLower(options), "=")
		switch {
		case strings.Contains(title, "[markdown]"), strings.Contains(title, "[md]"):
			kind = "markdown"
		case strings.Contains(title, "[raw]"):
			kind = "raw"
		}
		var body []string
		for ; at < len(lines) && !percentMarker.MatchString(lines[at]); at++ {
			if kind == "code" {
				body = append(body, commentedMagic.ReplaceAllString(lines[at], "$1$2"))
			} else {
				body = append(body, strings.TrimPrefix(strings.TrimPrefix(lines[at], "//"), " "))
			}
		}
		if err := nb.addTextCell(kind, options, body, marker); err != nil {
			return err
		}
	}
	return nil
}

func (nb *Notebook) readMarkdown(lines []string, at int) error {
	prose := at
	for ; at < len(lines); at++ {
		kind, options, closes := markdownBlock(lines[at])
		if closes == nil {
			continue
		}
		length := slices.IndexFunc(lines[at+1:], closes)
		if length < 0 {
			return fmt.Errorf("line %d: the block that starts here is never closed", at+1)
		}
		end := at + 1 + length
		if kind != "" {
			if err := errors.Join(
				nb.addTextCell("markdown", "", lines[prose:at], prose),
				nb.addTextCell(kind, options, lines[at+1:end], at),
			); err != nil {
				return err
			}
			prose = end + 1
		}
		at = end
	}
	return nb.addTextCell("markdown", "", lines[prose:], prose)
}

// markdownBlock recognises a line that opens a block. The kind is empty for a
// fence in another language, which stays part of the prose.
func markdownBlock(line string) (kind, options string, closes func(string) bool) {
	if m := regionMarker.FindStringSubmatch(line); m != nil {
		kind = "markdown"
		if m[1] == "raw" {
			kind = "raw"
		}
		return kind, m[2], func(l string) bool { return strings.Join(strings.Fields(l), "") == "<!--#end"+m[1]+"-->" }
	}
	m := fenceMarker.FindStringSubmatch(line)
	if m == nil {
		return "", "", nil
	}
	if strings.EqualFold(m[2], "go") && !strings.Contains(m[3], ".noeval") {
		kind = "code"
	}
	return kind, m[3], func(l string) bool {
		return strings.HasPrefix(l, m[1]) && strings.TrimRight(l, m[1][:1]+" \t") == ""
	}
}

// addTextCell appends a cell unless it is blank. Its options are key=JSON pairs, or one JSON object.
func (nb *Notebook) addTextCell(kind, options string, body []string, line int) error {
	for len(body) > 0 && strings.TrimSpace(body[0]) == "" {
		body = body[1:]
	}
	if len(body) == 0 {
		return nil
	}
	metadata := map[string]any{}
	if i := strings.IndexByte(options, '{'); i >= 0 && !strings.Contains(options[:i], "=") {
		if _, err := decodeJSON([]byte(options[i:]), &metadata); err != nil {
			return fmt.Errorf("line %d: the cell's options aren't JSON: %w", line+1, err)
		}
		options = ""
	}
	for m := optionKey.FindStringSubmatchIndex(options); m != nil; m = optionKey.FindStringSubmatchIndex(options) {
		var value any
		key := options[m[2]:m[3]]
		rest, err := decodeJSON([]byte(options[m[1]:]), &value)
		if err != nil {
			return fmt.Errorf(`line %d: the cell's option %s isn't JSON, as in tags=["parameters"]: %w`, line+1, key, err)
		}
		metadata[key], options = value, string(rest)
	}
	source := strings.TrimRight(strings.Join(body, "\n"), " \t\n")
	nb.Cells = append(nb.Cells, &NotebookCell{Type: kind, Source: source, Metadata: metadata})
	return nil
}

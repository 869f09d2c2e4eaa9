package magics

import (
	"fmt"
	"strings"
)

func helpMagic() Magic {
	return Magic{
		Name:    "help",
		Usage:   "%help [NAME]",
		Summary: "list the magics, or explain one",
	}.asLine(parseHelp)
}

func parseHelp(c Call) (command, error) {
	name := strings.TrimLeft(c.Args, "%")
	m, ok := Lookup(name)
	if strings.HasPrefix(name, "!") {
		m, ok = shellMagic(), true
	}
	text := overview()
	if ok {
		text = m.Help() + "\n"
	} else if c.Args != "" {
		return command{}, unknown(name, strings.HasPrefix(c.Args, "%%"))
	}
	return command{run: func(Host) error {
		fmt.Print(text)
		return nil
	}}, nil
}

// Help returns what %help says of the magic.
func (m Magic) Help() string {
	return strings.TrimSpace(m.Usage + "\n    " + m.Summary + "\n\n" + m.Doc)
}

// Forms returns the ways to write the magic, such as "%time" and "%%time".
func (m Magic) Forms() []string {
	var forms []string
	if m.Line != nil {
		forms = append(forms, "%"+m.Name)
	}
	if m.Cell != nil {
		forms = append(forms, "%%"+m.Name)
	}
	return forms
}

func overview() string {
	var b strings.Builder
	b.WriteString(`Cells are Go. Values last from cell to cell, and the last expression is shown.
The standard library and gpu, trace, counters, bench, blas, plot, check, simt,
kernels and display are imported on first use.

`)
	const row = "  %-20s %s\n"
	for _, m := range All() {
		fmt.Fprintf(&b, row, strings.Join(m.Forms(), ", "), m.Summary)
	}
	fmt.Fprintf(&b, row, shellMagic().Usage, shellMagic().Summary)
	b.WriteString("\n%help NAME explains a magic, and a cell such as gpu.Pinned? explains a Go name.\n")
	return b.String()
}

package magics

import "strings"

func bashMagic() Magic {
	return Magic{
		Name:    "bash",
		Usage:   "%%bash",
		Summary: "run the rest of the cell as a shell script",
		Doc: `The script runs in bash, or sh where there is none, with no standard input. As in
IPython, the cell fails if the script's exit status is not 0. Its cd and export end
with it; %cd and %env last. %%sh and %%shell are other names for it. Below a line with
%%timeline or %%counters on a card, what the script does on the GPU is measured.`,
		aliases: []string{"sh", "shell"},
	}.asCell(parseBash)
}

func parseBash(c Call) (command, error) {
	if c.Args != "" || strings.TrimSpace(c.Body) == "" {
		return command{}, usagef("%%%%bash takes no arguments, and its commands go on the lines below it")
	}
	script := c.Body
	if !strings.Contains(script, "<<") { // a here-document is data
		script = plainSpaces(script)
	}
	run := func(Host) error {
		state, err := runShell(script)
		if err == nil && !state.Success() {
			return usagef("the script ended with %v; end it with the line true if that is no failure", state)
		}
		return err
	}
	return command{run: run, export: calling("‹script›", script)}, nil
}

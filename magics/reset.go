package magics

func resetMagic() Magic {
	return Magic{
		Name:    "reset",
		Usage:   "%reset",
		Summary: "forget every variable and declaration",
		Doc: `The device, the directory, the environment and running goroutines stay as they
are. To end those too, restart the kernel.`,
	}.asLine(parseReset)
}

func parseReset(c Call) (command, error) {
	if c.Args != "" && c.Args != "-f" { // IPython's way to skip a question that isn't asked here
		return command{}, usagef("%%reset takes no arguments; it forgets everything")
	}
	return command{run: Host.Reset, export: func(p Program) (string, error) {
		p.Reset()
		return "// %reset: from here on, names start afresh.\n", nil
	}}, nil
}

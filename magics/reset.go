package magics

func resetMagic() Magic {
	return Magic{
		Name:    "reset",
		Usage:   "%reset",
		Summary: "forget every variable and declaration",
		Doc: `The device, the directory, the environment and running goroutines stay as they
are. To end those too, restart the kernel.`,
		Line: func(h Host, c Call) error {
			if c.Args != "" && c.Args != "-f" { // IPython's way to skip a question that isn't asked here
				return usagef("%%reset takes no arguments; it forgets everything")
			}
			return h.Reset()
		},
	}
}

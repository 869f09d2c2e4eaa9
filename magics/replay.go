package magics

func replayMagic() Magic {
	return Magic{
		Name:    "replay",
		Usage:   "%replay",
		Summary: "run the cells that have succeeded again, in order",
		Doc: `This brings back the variables that a crash has lost. Cells that failed or were
interrupted are left out, as are those from before a %reset that other cells have
followed. Each cell runs in the directory that it first ran in, and does again all
that it did, such as writing files. The replay stops at the first error.`,
		Line: func(h Host, c Call) error {
			if c.Args != "" {
				return usagef("%%replay takes no arguments")
			}
			return h.Replay()
		},
	}
}

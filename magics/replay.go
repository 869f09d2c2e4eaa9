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
	}.asLine(parseReplay)
}

func parseReplay(c Call) (command, error) {
	if c.Args != "" {
		return command{}, usagef("%%replay takes no arguments")
	}
	return command{run: Host.Replay, export: func(p Program) (string, error) {
		return p.LeaveOut("%replay", "so the earlier cells run only once"), nil
	}}, nil
}

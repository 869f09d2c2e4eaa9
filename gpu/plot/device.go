package plot

func onSimulator() bool { return false }

package cell

// For the tests that need package native, which imports this one.
var (
	Capture, Execute, Transcript = capture, execute, transcript
	GoRun, FirstDifference       = goRun, firstDifference
	FirstSeed                    = firstSeed
)

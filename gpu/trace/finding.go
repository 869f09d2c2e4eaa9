package trace

import "time"

// Finding is one thing worth changing.
type Finding struct {
	Rule string // such as "pageable-copy" or "race"

	Cell int    // execution count of the cell to change; 0 in compiled Go
	File string // the Go file to change; empty in a cell
	Line int    // the line to change, counted from 1; 0 if unknown

	Cause string // what happened, in one sentence
	Fix   string // the change to make
	Count int    // how many calls or operations it stands for

	Gain      time.Duration // the time that the change would save; 0 for a race
	Predicted time.Duration // the elapsed time after the change; 0 for a race

	// OtherCell, OtherFile and OtherLine give the second place in a race.
	OtherCell int
	OtherFile string
	OtherLine int

	ops []int // the operations concerned, for the timeline to mark
}

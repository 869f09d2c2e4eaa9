package cpu

// FaultKind says what a kernel did wrong.
type FaultKind int

// The kinds of fault.
const (
	IllegalAddress   FaultKind = iota + 1 // outside every buffer or shared array, freed memory, a stack overflow
	Misaligned                            // an address that is no multiple of the value's size
	DivergentBarrier                      // a barrier or warp operation that not all its threads reach
	SharedRace                            // a missing barrier between two threads' shared-memory accesses
	Assert                                // a failed assert
	Trap                                  // __trap, or a crash
	Deadlock                              // a wait for something that cannot happen on the simulator
)

// Fault is the error of a launch that a check stopped.
type Fault struct {
	Kind          FaultKind
	Kernel        string
	File          string // Source.Name, or a file that it includes
	Line          int    // 0 if unknown
	Source        string // the text of that line, or its start
	Block, Thread [3]int
	Buffer        string // the label of the memory or the name of the shared array; may be empty
	Message       string // the whole story, naming all of the above and what to do
	OnCard        bool   // a card has an error for it, though it may miss an access that is only just out of bounds
}

func (f *Fault) Error() string { return f.Message }

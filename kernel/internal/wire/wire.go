// Package wire is what the supervisor and its worker say to each other: a stream
// of JSON values each way, on pipes of their own. Both are the same executable,
// so the format has no version.
package wire

import (
	"encoding/json"

	"github.com/gpunb/gpunb/gpu/host"
	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

// WorkerEnv is set in the environment of a process that is to be a worker.
const WorkerEnv = "GPUNB_WORKER"

// The worker's descriptors, after the three standard ones.
const (
	CommandFD     = 3 + iota // read: Commands
	EventFD                  // write: Events
	SnapshotOutFD            // write: values for the next worker
	SnapshotInFD             // read: values from the last worker
	Descriptors              // the first number after these
)

// MaxDisplay is the most bytes of JSON that one rich output may have.
const MaxDisplay = 32 << 20

// Verb says what a Command asks for.
type Verb string

// Jobs run one at a time, and each ends with a Done event.
const (
	Execute    Verb = "execute"     // Cell, Expressions, Stdin
	Move       Verb = "move"        // ID, Positions: call the function of controls
	Restore    Verb = "restore"     // Journal, Texts
	Complete   Verb = "complete"    // Cell.Code, Offset
	Inspect    Verb = "inspect"     // Cell.Code, Offset, Detail
	IsComplete Verb = "is-complete" // Cell.Code
)

// These take effect at once, whatever is running.
const (
	Interrupt    Verb = "interrupt"
	RetireIfBusy Verb = "retire-if-busy" // give up, if the device still works on what was interrupted
	Retire       Verb = "retire"         // give up
	Shown        Verb = "shown"          // answers each event of output
	Release      Verb = "release"        // ID: forget the function of controls
	Line         Verb = "line"           // answers NeedLine: Text, or EOF
	Past         Verb = "past"           // answers NeedPast: Cells
)

// RunsCode reports whether a job runs a cell's code, which may use the device or change the process.
func (v Verb) RunsCode() bool { return v == Execute || v == Move }

// Command goes from the supervisor to the worker.
type Command struct {
	Verb        Verb
	Cell        Cell              `json:",omitzero"`
	Expressions map[string]string `json:",omitempty"`
	Stdin       bool              `json:",omitempty"` // reads of standard input can be answered
	Journal     []Entry           `json:",omitempty"`
	Texts       map[int]string    `json:",omitempty"` // of the journal's cells, by count, for advice to quote
	Offset      int               `json:",omitempty"` // of the cursor, in bytes
	Detail      int               `json:",omitempty"`
	Text        string            `json:",omitempty"`
	EOF         bool              `json:",omitempty"`
	Cells       []Cell            `json:",omitempty"`
	ID          string            `json:",omitempty"`
	Positions   []int64           `json:",omitempty"`
}

// Cell is source with its execution count.
type Cell struct {
	Code  string
	Count int
	ID    string `json:",omitempty"` // the notebook's own, which an edit leaves the same
	Dir   string `json:",omitempty"` // for a replay: the directory that it first ran in
}

// Entry is a part of a cell that declared something. A new worker is given the
// entries in order, and redoes their declarations and nothing else.
type Entry struct {
	Magic, Args string // empty for Go
	Code        string // Go, or the body of a cell magic
	CellForm    bool   // the magic had two % signs
	Dir         string // where it ran, which its paths and imports are relative to
	Count, Line int
	ID          string   // of the cell
	Withdrawn   []string // if set, all that the entry says is that the cell no longer declares these
	Names       []string // the variables that a magic defines
	Setting     bool     // it sets the worker's state: it comes first, and outlasts %reset
	Recompiled  bool     // it repeats a magic for the sake of the kernels in Names, after an edit of what they use
	Loan        *Loan    // what a %%cuda cell has borrowed, if anything
	// Lent, if set, is all that the entry says: later %%cuda cells can borrow from this one.
	Lent *host.CUDACell
}

// Loan is a %%cuda cell, and the source that it was compiled as.
type Loan struct {
	Cell   host.CUDACell
	Source host.CUDASource
}

// InGo reports whether the entry is a %%kernel cell, whose meaning depends on the entries before it.
func (e *Entry) InGo() bool { return e.Magic == "kernel" }

// Kind says what an Event reports.
type Kind string

// Output may come at any time. The worker waits for Shown after each, which
// keeps it in order with standard output and holds back a cell that floods.
const (
	Display Kind = "display" // Bundle, ID, Update
	Result  Kind = "result"  // Bundle
	Clear   Kind = "clear"   // Wait

	Controls    Kind = "controls"     // ID, Controls, Caption; the output of their first call follows
	FirstResult Kind = "first-result" // ID: that call has returned
)

// These come only during a job.
const (
	Declared  Kind = "declared"  // Entry, which may be nil, and the Variables that it can't restore
	Forgot    Kind = "forgot"    // %reset
	Restoring Kind = "restoring" // Index, into the journal
	NeedLine  Kind = "need-line"
	NeedPast  Kind = "need-past"
	Retiring  Kind = "retiring" // the worker is saving its values; Done follows
	Done      Kind = "done"     // Outcome
)

// Event goes from the worker to the supervisor.
type Event struct {
	Kind      Kind
	Bundle    json.RawMessage  `json:",omitempty"` // a Bundle
	ID        string           `json:",omitempty"`
	Update    bool             `json:",omitempty"`
	Wait      bool             `json:",omitempty"`
	Controls  []outlet.Control `json:",omitempty"`
	Caption   string           `json:",omitempty"`
	Entry     *Entry           `json:",omitempty"`
	Variables []string         `json:",omitempty"`
	Index     int              `json:",omitempty"`
	Outcome   Outcome          `json:",omitzero"`
}

// Bundle is a value in several MIME types.
type Bundle struct {
	Data, Metadata map[string]any `json:",omitempty"` // never null, so that a reader keeps its empty maps
}

// Outcome is the end of a job.
type Outcome struct {
	Failure *Failure `json:",omitempty"`
	// Retired says that the worker is of no more use, and has saved what values it could.
	Retired bool `json:",omitempty"`
	// Dir and Env are set when the job has changed them.
	Dir string   `json:",omitempty"`
	Env []string `json:",omitempty"`

	Values map[string]Value `json:",omitempty"` // Execute
	Text   string           `json:",omitempty"` // Execute: for the pager. Inspect: the answer. IsComplete: the indent

	Restored   []string `json:",omitempty"` // Restore: constants, types, functions and kernels
	Kept       []string `json:",omitempty"` // Restore: variables that have their old values
	Unrestored []string `json:",omitempty"` // Restore: what failed, and why

	Matches    []Match `json:",omitempty"` // Complete
	Start, End int     `json:",omitempty"` // Complete: the bytes to replace
	Status     string  `json:",omitempty"` // IsComplete
}

// Value is the result of one of Command.Expressions.
type Value struct {
	Bundle  json.RawMessage `json:",omitempty"`
	Failure *Failure        `json:",omitempty"`
}

// Match is one completion.
type Match struct {
	Text, Kind, Signature string
}

// The names of failures.
const (
	CompileError = "CompileError"
	Panic        = "Panic"
	GPUError     = "GPUError"
	Interrupted  = "Interrupted"
	WorkerDied   = "WorkerDied"
	UsageError   = "UsageError"
	CheckFailed  = "CheckFailed"
	ProgramError = "ProgramError"
)

// Failure is why a job failed.
type Failure struct {
	Name, Message string
	Sites         []Site // the lines at fault, innermost first
}

// Site is a line of a cell.
type Site struct {
	Count, Line int
	Function    string // empty for a cell's own statements
	File        string // in place of Count, for a package of the notebook's module
}

package kernel

// Request is a cell to execute.
type Request struct {
	Code string
	// ID tells which cell of a notebook this is, and may be empty. When a cell is edited and
	// runs again under its ID, the declarations that depend on it are declared again.
	ID string
	// Silent drops the cell's output, and implies NoHistory.
	Silent bool
	// NoHistory leaves the execution count, the history and %replay's list alone.
	// Messages name its lines by the count that the next cell will have.
	NoHistory bool
	// Expressions are evaluated, key by key, after a cell that succeeds.
	Expressions map[string]string
	// Output receives the cell's outputs in order, one call at a time. Until the
	// next cell starts it also receives what background goroutines write, so it
	// may be called after Execute returns. While it blocks, the cell is held back.
	// It may be nil.
	Output func(Output)
	// Input answers a read of standard input with one line, or with false for the
	// end of input. It must return once cancel is closed. If it is nil, reads
	// find the end of input.
	Input func(cancel <-chan struct{}) (line string, ok bool)

	watched bool // a person is looking at the output, in a notebook's front end
}

// Reply is the outcome of a cell.
type Reply struct {
	Count       int                   // the execution count
	Error       *Error                // nil if the cell succeeded
	Expressions map[string]Expression // the values of Request.Expressions
	Page        string                // text for the pager, from a cell such as "gpu.Alloc?"
}

// Expression is the value of an expression as a MIME bundle, or its error.
type Expression struct {
	Data, Metadata map[string]any
	Error          *Error
}

// Error is the failure of a cell.
type Error struct {
	// Name is CompileError, Unsupported, Panic, GPUError, Interrupted, WorkerDied,
	// UsageError or CheckFailed.
	Name      string
	Value     string   // the message
	Traceback []string // the lines that a front end shows, the message among them
}

func (e *Error) Error() string { return e.Name + ": " + e.Value }

// OutputType is the Jupyter message type of an Output.
type OutputType string

// The types of output.
const (
	Stream        OutputType = "stream"
	DisplayData   OutputType = "display_data"
	UpdateDisplay OutputType = "update_display_data"
	ClearOutput   OutputType = "clear_output"
	ExecuteResult OutputType = "execute_result"
	ErrorOutput   OutputType = "error"
)

// Output is one thing that a cell shows. Its type says which fields are set.
type Output struct {
	Type OutputType

	Name, Text string // Stream: "stdout" or "stderr", and valid UTF-8

	// Data and Metadata belong to DisplayData, UpdateDisplay and ExecuteResult.
	// They hold decoded JSON, with numbers as json.Number and images in base64.
	Data, Metadata map[string]any
	DisplayID      string // names a DisplayData for later UpdateDisplays

	Count int    // ExecuteResult: the execution count
	Wait  bool   // ClearOutput: clear only when the next output arrives
	Error *Error // ErrorOutput: the same error as in the Reply
}

// Content returns the fields that the output has in Jupyter's messages and notebook
// files alike. A message adds a display's id to them, and a file adds the type.
func (o Output) Content() map[string]any {
	switch o.Type {
	case Stream:
		return object{"name": o.Name, "text": o.Text}
	case ClearOutput:
		return object{"wait": o.Wait}
	case ErrorOutput:
		return object{"ename": o.Error.Name, "evalue": o.Error.Value, "traceback": o.Error.Traceback}
	case ExecuteResult:
		return object{"data": o.Data, "metadata": o.Metadata, "execution_count": o.Count}
	}
	return object{"data": o.Data, "metadata": o.Metadata}
}

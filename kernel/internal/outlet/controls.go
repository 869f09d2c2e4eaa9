package outlet

// Interactor is an Outlet that can show controls.
type Interactor interface {
	// Interact shows controls, and then what a call shows for their first positions.
	Interact(Interaction)
}

// Interaction is a function with a control for each parameter.
type Interaction struct {
	Controls []Control
	Caption  string // the first values, in words
	Choices  []any  // the values of all the drop-downs
	Function any
	// Call calls Function, or a later version of it, for the controls' positions, and shows its results.
	Call func(function any, positions []int64)
}

// Control chooses a position: a whole number, or the index of a label.
type Control struct {
	Name           string
	Min, Max, Step int64
	Position       int64
	Labels         []string `json:",omitempty"`
	Dropdown       bool     `json:",omitempty"`
}

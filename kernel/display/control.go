package display

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/gpunb/gpunb/gpu/text/plain"
	"github.com/gpunb/gpunb/kernel/internal/outlet"
)

// Control is a slider or a drop-down, for [Interact]. Its methods return a changed copy.
type Control struct {
	kind           string // the function that made it
	name           string
	from, to, step any
	values         []any
	labels         []string
	start          []any // none, or the first value, which may be nil
}

const (
	maxChoices = 10_001 // in a drop-down, or on a slider of floats or durations
	maxWhole   = 1 << 53
	maxLabel   = 60 // characters
)

// Slider chooses a number or a time.Duration between two ends, and starts at the first. The type of its
// parameter says which. Integers go in steps of 1, and the others in about a hundred round steps.
func Slider(name string, from, to any) Control {
	return Control{kind: "Slider", name: name, from: from, to: to}
}

// Dropdown chooses one of the values, and starts at the first. They may be of any type that
// suits its parameter, and may also be given as one slice.
func Dropdown(name string, values ...any) Control {
	return Control{kind: "Dropdown", name: name, values: slices.Clone(values)}
}

// Step sets the distance between a slider's values.
func (c Control) Step(step any) Control {
	if c.kind != "Slider" {
		c.fail("only a slider has a Step")
	}
	c.step = step
	return c
}

// Start sets the first value.
func (c Control) Start(value any) Control { c.start = []any{value}; return c }

// Labels names a drop-down's values, in order. Without it they are shown as they print, and kernels by name.
func (c Control) Labels(labels ...string) Control {
	if c.kind != "Dropdown" {
		c.fail("only a drop-down has Labels")
	}
	c.labels = slices.Clone(labels)
	return c
}

func (c Control) fail(format string, args ...any) {
	misuse(fmt.Sprintf("%s %q", c.kind, c.name), format, args...)
}

// A binding is a control that has been fitted to a parameter.
type binding struct {
	outlet.Control
	value   func(position int64) reflect.Value
	choices []any // a drop-down's
}

func (b binding) label(position int64) string {
	if b.Labels == nil {
		return strconv.FormatInt(position, 10)
	}
	return b.Labels[position]
}

func (c Control) bind(parameter reflect.Type) (b binding) {
	switch c.kind {
	case "Slider":
		b = c.slider(parameter)
	case "Dropdown":
		b = c.dropdown(parameter)
	default:
		misuse("Interact", "a control is empty; make it with display.Slider or display.Dropdown")
	}
	b.Name = plain.Line(c.name)
	return b
}

func (c Control) slider(t reflect.Type) binding {
	if t.Kind() == reflect.Interface && c.from != nil && c.to != nil && reflect.TypeOf(c.to).AssignableTo(t) {
		// The parameter doesn't say, so the values do: Slider("x", 0, 0.5) has floats.
		t = reflect.TypeOf(c.to)
		for _, v := range append(c.start, c.step, c.from) {
			if reflect.ValueOf(v).CanFloat() {
				t = reflect.TypeOf(v)
			}
		}
	}
	if _, isNumber := numberOf(reflect.Zero(t)); !isNumber {
		c.fail("its parameter has the type %v, and a slider gives a number; use display.Dropdown, or put the controls in the parameters' order", t)
	}
	number := func(what string, value any) float64 {
		f, _ := numberOf(c.fit(what, value, t))
		if t.Kind() == reflect.Float32 {
			f, _ = numberOf(reflect.ValueOf(value)) // as it was typed
		}
		if !(math.Abs(f) <= maxWhole || reflect.Zero(t).CanFloat() && math.Abs(f) < 1e300) {
			c.fail("%s, %v, is beyond what a slider can hold", what, value)
		}
		return f
	}
	from, to := number("the first end", c.from), number("the second end", c.to)
	if from > to {
		c.fail("it runs from %v down to %v; pass the lower end first", c.from, c.to)
	}
	whole := !reflect.Zero(t).CanFloat() && t != durationType
	step, start := 1.0, from
	if !whole && to > from {
		step = math.Pow(10, math.Round(math.Log10(to-from))-2)
	}
	if t == durationType {
		step = max(math.Round(step), 1)
	}
	if c.step != nil {
		if step = number("the step", c.step); step <= 0 {
			c.fail("the step is %v, and must be above 0", c.step)
		}
	}
	if c.start != nil {
		if start = number("the start", c.start[0]); start < from || start > to {
			c.fail("the start, %v, is not between %v and %v", c.start[0], c.from, c.to)
		}
	}
	if whole {
		b := binding{Control: outlet.Control{Min: int64(from), Max: int64(to), Step: int64(step), Position: int64(start)}}
		if b.Max -= (b.Max - b.Min) % b.Step; (b.Position-b.Min)%b.Step != 0 {
			c.fail("steps of %v from %v miss the start, %v", c.step, c.from, c.start[0])
		}
		b.value = func(position int64) reflect.Value { return reflect.ValueOf(position).Convert(t) }
		return b
	}

	// A front end rounds fractions in its own way, so it is given their names, and answers with an index.
	if (to-from)/step > maxChoices-1 {
		c.fail("steps of %v make over %d values; use a larger Step", c.step, maxChoices-1)
	}
	numbers := []float64{from, start, to}
	for i := 1.0; from+i*step < to-step*1e-6; i++ {
		round, _ := strconv.ParseFloat(strconv.FormatFloat(from+i*step, 'f', max(6-int(math.Log10(step)), 0), 64), 64)
		numbers = append(numbers, round)
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	values := make([]reflect.Value, len(numbers))
	for i, f := range numbers {
		values[i] = reflect.ValueOf(f + 0).Convert(t) // the sum has no negative zero
	}
	return choice(values, nil, slices.Index(numbers, start))
}

func (c Control) dropdown(t reflect.Type) binding {
	given := c.values
	if len(given) == 1 {
		list := reflect.ValueOf(given[0])
		if k := list.Kind(); (k == reflect.Slice || k == reflect.Array) && (t.Kind() == reflect.Interface || !list.Type().AssignableTo(t)) {
			given = make([]any, min(list.Len(), maxChoices))
			for i := range given {
				given[i] = list.Index(i).Interface()
			}
		}
	}
	switch {
	case len(given) == 0:
		c.fail("there are no values to choose from")
	case len(given) >= maxChoices:
		c.fail("there are over %d values; use a slider for their index", maxChoices-1)
	case c.labels != nil && len(c.labels) != len(given):
		c.fail("it needs one label for each value: %d, not %d", len(given), len(c.labels))
	}
	values, start := make([]reflect.Value, len(given)), 0
	for i, v := range given {
		values[i] = c.fit(fmt.Sprint("value ", i+1), v, t)
	}
	if c.start != nil {
		want := c.fit("the start", c.start[0], t)
		same := func(v reflect.Value) bool {
			if want.Comparable() {
				return want.Equal(v)
			}
			return reflect.DeepEqual(v.Interface(), want.Interface())
		}
		if start = slices.IndexFunc(values, same); start < 0 {
			c.fail("the start equals none of the values; put the value to start with first")
		}
	}
	b := choice(values, c.labels, start)
	b.Dropdown, b.choices = true, given
	return b
}

// choice returns a control over values. Labels may be nil.
func choice(values []reflect.Value, labels []string, start int) binding {
	b := binding{Control: outlet.Control{Max: int64(len(values) - 1), Step: 1, Position: int64(start)}}
	b.value = func(position int64) reflect.Value { return values[position] }
	for i, v := range values {
		var label string
		switch named, hasName := v.Interface().(interface{ Name() string }); {
		case labels != nil:
			label = labels[i]
		case v.Kind() == reflect.Func:
			label = fmt.Sprint("function ", i+1)
		case hasName && v.Kind() == reflect.Pointer && !v.IsNil():
			label = named.Name()
		case v.Kind() == reflect.String:
			label = fmt.Sprint(v.Interface())
		default:
			label = destination().Text(v.Interface())
		}
		if letters := []rune(label); len(letters) > maxLabel {
			label = string(letters[:maxLabel-1]) + "…"
		}
		b.Labels = append(b.Labels, plain.Line(label))
	}
	return b
}

var durationType = reflect.TypeFor[time.Duration]()

// fit gives a value a parameter's type, as Go does with a constant.
func (c Control) fit(what string, value any, t reflect.Type) reflect.Value {
	v := reflect.ValueOf(value)
	f, isNumber := numberOf(v)
	_, wantsNumber := numberOf(reflect.Zero(t))
	switch {
	case value == nil:
		if slices.Contains([]reflect.Kind{reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map, reflect.Func, reflect.Chan}, t.Kind()) {
			return reflect.Zero(t)
		}
	case v.Type().AssignableTo(t):
		return v
	case isNumber && wantsNumber:
		fitted := v.Convert(t)
		got, _ := numberOf(fitted)
		// A plain 5 is no duration, nor is a duration a count.
		if timed := t == durationType || v.Type() == durationType; (got == f || fitted.CanFloat() && !math.IsInf(got, 0)) && (!timed || f == 0) {
			return fitted
		}
	case v.Kind() == t.Kind() && (v.Kind() == reflect.String || v.Kind() == reflect.Bool):
		return v.Convert(t)
	}
	c.fail("%s is the %T %.40s, which doesn't fit its parameter of type %v; change one of them, or put the controls in the parameters' order",
		what, value, destination().Text(value), t)
	return v
}

func numberOf(v reflect.Value) (f float64, ok bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	}
	return 0, false
}

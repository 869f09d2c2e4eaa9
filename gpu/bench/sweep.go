package bench

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/hook"
	"github.com/gpunb/gpunb/gpu/hook/background"
	"github.com/gpunb/gpunb/gpu/text/units"
)

// Axis is a parameter of a sweep, with its values.
type Axis struct {
	name   string
	values []int
	labels []string // of each value
	bytes  bool
	named  bool // the values only number the labels

	macro, argument bool // Tune compiles the value into the kernel
}

const maxPoints = 10_000

// Over returns an axis with the given values.
func Over(name string, values ...int) Axis {
	a := Axis{name: name, values: slices.Clone(values)}
	for _, v := range values {
		a.labels = append(a.labels, strconv.Itoa(v))
	}
	return a
}

// Doubling returns an axis that doubles from one value up to another.
func Doubling(name string, from, to int) Axis {
	if from < 1 || to < from {
		fail("Doubling", "%s cannot double from %d to %d; start at 1 or more, and end no lower", name, from, to)
	}
	var values []int
	for v := from; v <= to && v > 0; v *= 2 {
		values = append(values, v)
	}
	return Over(name, values...)
}

// Sizes is Doubling for a number of bytes.
func Sizes(name string, from, to int) Axis { return Doubling(name, from, to).InBytes() }

// InBytes returns the axis with its values shown as sizes, such as 4 MiB.
func (a Axis) InBytes() Axis {
	a.bytes, a.labels = true, nil
	for _, v := range a.values {
		a.labels = append(a.labels, units.Bytes(v))
	}
	return a
}

// Labels returns an axis of named cases. The measured function gets each one's index.
func Labels(name string, labels ...string) Axis {
	a := Axis{name: name, labels: slices.Clone(labels), named: true}
	for i := range labels {
		a.values = append(a.values, i)
	}
	return a
}

// AsDefine returns the axis as a macro of its name, for Tune: each value or label is given to the
// compiler as with -D. It takes the place of the cell's own #define or -D of that name.
func (a Axis) AsDefine() Axis {
	if !macroName.MatchString(a.name) {
		fail("AsDefine", "%q cannot be the name of a macro; name the axis as the source does", a.name)
	}
	a.macro = true
	return a
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// AsTemplate returns the axis as an argument of a kernel template, for Tune. Such axes are passed in their order.
func (a Axis) AsTemplate() Axis {
	a.argument = true
	return a
}

// settings spells a point, as "name=value" for each axis.
func settings(axes []Axis, at []int) (all []string) {
	for i, a := range axes {
		all = append(all, a.name+"="+a.key(at[i]))
	}
	return all
}

// pointName puts a point's settings on one line.
func pointName(axes []Axis, at []int) string { return strings.Join(settings(axes, at), " ") }

// key spells a value exactly, for a result's name and for files.
func (a Axis) key(value int) string {
	if a.named {
		return a.labels[value]
	}
	return strconv.Itoa(value)
}

func (a Axis) label(value int) string { return a.labels[slices.Index(a.values, value)] }

func (a Axis) check(op string) {
	if a.name == "" || len(a.values) == 0 {
		fail(op, `an axis needs a name and values, as in bench.Over("chunks", 1, 2, 4)`)
	}
	seen := map[string]bool{}
	for _, v := range a.values {
		key := a.key(v)
		if seen[key] {
			fail(op, "%s has the value %s twice; list each once", a.name, key)
		}
		seen[key] = true
	}
}

// Sweep measures f at each value of a parameter. If one point must be timed end to
// end, all are. A point at which a call of package gpu fails goes among the table's Failures.
func Sweep(name string, x Axis, f func(x int), options ...Option) *Table {
	if f == nil {
		fail("Sweep", "the function is nil")
	}
	x.check("Sweep")
	return sweep("Sweep", name, []Axis{x}, func(x, _ int) { f(x) }, options)
}

// Sweep2 measures f at each pair of values of two parameters.
func Sweep2(name string, x, y Axis, f func(x, y int), options ...Option) *Table {
	if f == nil {
		fail("Sweep2", "the function is nil")
	}
	x.check("Sweep2")
	y.check("Sweep2")
	return sweep("Sweep2", name, []Axis{x, y}, f, options)
}

func sweep(op, name string, axes []Axis, f func(x, y int), options []Option) *Table {
	xs, ys := axes[0].values, []int{0}
	if len(axes) == 2 {
		ys = axes[1].values
	}
	if n := len(xs) * len(ys); n > maxPoints {
		fail(op, "%d points are too many; a sweep has at most %d", n, maxPoints)
	}
	if slices.ContainsFunc(axes, func(a Axis) bool { return a.macro || a.argument }) {
		fail(op, "a sweep compiles nothing; give axes from AsDefine and AsTemplate to Tune")
	}
	defer background.Hold()()
	t := &Table{name: cmp.Or(name, "sweep"), axes: axes}
	c := configure(sweepBudget, options).unchecked(op)
	c.sweeping, t.bytesGiven = true, c.bytes != nil
	report := hook.Notify().Progress(t.name, len(xs)*len(ys))
	work := func(at []int) { f(pair(at)) }
	for _, y := range ys {
		for _, x := range xs {
			at := []int{x, y}[:len(axes)]
			var r *Result
			if err := attempt(func() { r = c.run(t.nameAt(at), at, work) }); err != nil {
				t.Failures = append(t.Failures, Failure{at, err})
			} else if t.Results = append(t.Results, r); r.method == endToEnd && !c.endToEnd { // points are comparable only if timed alike
				c.endToEnd = true
				for i, old := range t.Results {
					if old.method == onDevice {
						t.Results[i] = c.run(old.Name, old.At, work)
					}
				}
			}
			report(len(t.Results) + len(t.Failures))
		}
	}
	if len(t.Results) == 0 {
		panic(t.Failures[0].Err)
	}
	for _, r := range t.Results {
		r.announce()
	}
	return t
}

// attempt returns the error of a GPU call in f, if the device is still of use, and leaves none for later calls to meet.
func attempt(f func()) error {
	err := gpu.Try(f)
	if err == nil {
		return nil
	}
	for _, met := range []error{err, gpu.Try(gpu.Sync)} {
		if e, ok := errors.AsType[*gpu.Error](met); ok && e.Sticky {
			panic(e)
		}
	}
	return err
}

package display

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type mode string

func TestControlsGiveTheirParametersValues(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		control   Control
		parameter any
		want      string // how many values there are, the start, and the first two and the last
	}{
		{Slider("", 1, 16), 0, "16 1: 1 2 16"},
		{Slider("", 32, 1e3).Step(32).Start(256), uint16(0), "31 256: 32 64 992"},
		{Slider("", 0, 1), 0.0, "101 0: 0 0.01 1"},
		{Slider("", -0.3, 0.35).Step(0.1).Start(0), float32(0), "8 0: -0.3 -0.2 0.35"},
		{Slider("", 1e-9, 2e-9).Start(1.234e-9), 0.0, "102 1.234e-09: 1e-09 1.01e-09 2e-09"},
		{Slider("", 0, 10*ms).Step(ms), ms, "11 0s: 0s 1ms 10ms"},
		{Slider("", 0, 0.5), nil, "51 0: 0 0.01 0.5"},
		{Dropdown("", 1, 2.5).Start(2.5), float32(0), "2 2.5: 1 2.5 2.5"},
		{Dropdown("", []int{8, 16, 32}), int64(0), "3 8: 8 16 32"},
		{Dropdown("", []int{1}, nil).Labels("one", "none").Start(nil), []int{}, "2 none: [1] [] []"},
		{Dropdown("", "a", "b"), mode(""), "2 a: a b b"},
		{Dropdown("", false, true), nil, "2 false: false true true"},
	} {
		parameter := reflect.TypeOf(c.parameter)
		if parameter == nil {
			parameter = reflect.TypeFor[any]()
		}
		b := c.control.bind(parameter)
		got := fmt.Sprint((b.Max-b.Min)/b.Step+1, " ", b.label(b.Position), ": ", b.value(b.Min), " ", b.value(b.Min+b.Step), " ", b.value(b.Max))
		if got != c.want || !b.value(b.Max).Type().AssignableTo(parameter) {
			t.Errorf("%+v gives %s, want %s", c.control, got, c.want)
		}
	}
}

func TestAFloatSliderRisesFromEndToEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Float64Range(-1e200, 1e200).Draw(t, "x"), rapid.Float64Range(-1e200, 1e200).Draw(t, "y")
		b := Slider("", min(x, y), max(x, y)).bind(reflect.TypeFor[float64]())
		if b.value(0).Float() != min(x, y) || b.value(b.Max).Float() != max(x, y) || b.Position != 0 || b.Max > 320 {
			t.Fatalf("%+v", b.Control)
		}
	})
}

func TestControlsThatDoNotFitAreRefused(t *testing.T) {
	n := inNotebook(t)
	count, slider := func(int) {}, Slider("n", 1, 8)
	for want, f := range map[string]func(){
		"is int, not a function":                func() { Interact(1, slider) },
		"the function is nil":                   func() { Interact((func(int))(nil), slider) },
		"variadic":                              func() { Interact(func(...int) {}, slider) },
		"there is no control":                   func() { Interact(count) },
		"in order: 1, not 2":                    func() { Interact(count, slider, slider) },
		"a control is empty":                    func() { Interact(count, Control{}) },
		`Slider "n": its parameter has the typ`: func() { Interact(func(string) {}, slider) },
		"second end is the float64 1.5":         func() { Interact(count, Slider("", 0, 1.5)) },
		"is the int 256, which doesn't fit":     func() { Interact(func(byte) {}, Slider("", 0, 256)) },
		"is the int -1, which doesn't fit":      func() { Interact(func(uint) {}, Slider("", -1, 1)) },
		"of type time.Duration":                 func() { Interact(func(time.Duration) {}, slider) },
		"NaN, is beyond":                        func() { Interact(func(float64) {}, Slider("", 0, math.NaN())) },
		"9223372036854775807, is beyond":        func() { Interact(count, Slider("", 0, math.MaxInt64)) },
		"pass the lower end first":              func() { Interact(count, Slider("", 2, 1)) },
		"must be above 0":                       func() { Interact(count, slider.Step(0)) },
		"the start, 9, is not between 1 and 8":  func() { Interact(count, slider.Start(9)) },
		"miss the start, 2":                     func() { Interact(count, slider.Step(2).Start(2)) },
		"use a larger Step":                     func() { Interact(func(float64) {}, slider.Step(1e-12)) },
		"no values to choose from":              func() { Interact(count, Dropdown("", []int{})) },
		"over 10000 values":                     func() { Interact(count, Dropdown("", make([]int, 1<<20))) },
		"value 2 is the string b":               func() { Interact(count, Dropdown("", 1, "b")) },
		"one label for each value: 2, not 1":    func() { Interact(count, Dropdown("", 1, 2).Labels("a")) },
		"equals none of the values":             func() { Interact(count, Dropdown("", 1, 2).Start(3)) },
		"only a slider has a Step":              func() { Dropdown("", 1).Step(1) },
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) || len(n.outputs) > 0 {
					t.Errorf("got %v and %d outputs, want an error with %q", err, len(n.outputs), want)
				}
			}()
			f()
		}()
	}
}

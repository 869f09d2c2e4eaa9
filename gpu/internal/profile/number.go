package profile

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// get returns the key's field as a number, which for a switch is 0 or 1.
func (k key) get() float64 {
	if on, ok := k.field.(*bool); ok {
		return map[bool]float64{true: 1}[*on]
	}
	return reflect.ValueOf(k.field).Elem().Convert(reflect.TypeFor[float64]()).Float()
}

func (k key) set(v float64) {
	if on, ok := k.field.(*bool); ok {
		*on = v != 0
		return
	}
	field := reflect.ValueOf(k.field).Elem()
	field.Set(reflect.ValueOf(math.Round(v)).Convert(field.Type()))
}

func (k key) isSwitch() bool {
	_, ok := k.field.(*bool)
	return ok
}

// format writes v with the key's unit.
func (k key) format(v float64) string {
	if k.isSwitch() {
		return map[bool]string{true: "yes", false: "no"}[v != 0]
	}
	u := k.units[0]
	if u == size[0] && v != 0 {
		for _, larger := range size {
			if math.Mod(v, larger.scale) == 0 {
				u = larger
			}
		}
	}
	return strings.TrimSpace(strconv.FormatFloat(math.Round(v)/u.scale, 'f', -1, 64) + " " + u.name)
}

var numberAndUnit = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*)$`)

// parse reads a number with one of the key's units, and checks its bounds.
func (k key) parse(text string) (float64, error) {
	if k.isSwitch() {
		switch strings.ToLower(text) {
		case "yes", "true":
			return 1, nil
		case "no", "false":
			return 0, nil
		}
		return 0, fmt.Errorf("%s must be yes or no, not %q", k.name, text)
	}
	if strings.Contains(text, ",") {
		return 0, fmt.Errorf("%s: %q has a comma; write decimals with a point, and no separator for thousands", k.name, text)
	}
	m := numberAndUnit.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%s must be a number, not %q", k.name, text)
	}
	v, err := strconv.ParseFloat(m[1], 64)
	if err != nil {
		return 0, fmt.Errorf("%s: %s is out of range", k.name, m[1])
	}
	var names []string
	for _, u := range k.units {
		if strings.EqualFold(u.name, m[2]) {
			if u.name == "" && v != math.Trunc(v) {
				return 0, fmt.Errorf("%s must be a whole number, not %s", k.name, m[1])
			}
			return v * u.scale, k.check(v * u.scale)
		}
		if u.name != "μs" { // the Greek letter looks the same as the micro sign
			names = append(names, u.name)
		}
	}
	if names[0] == "" {
		return 0, fmt.Errorf("%s takes no unit, but has %q", k.name, m[2])
	}
	return 0, fmt.Errorf("%s: %q needs one of the units %s", k.name, text, strings.Join(names, ", "))
}

func (k key) check(v float64) error {
	if r := math.Round(v); r >= k.min && r <= k.max {
		return nil
	}
	return fmt.Errorf("%s must lie between %s and %s", k.name, k.format(k.min), k.format(k.max))
}

// Validate reports the first number that no card could have.
func (p *Profile) Validate() error {
	for _, k := range p.keys() {
		if err := k.check(k.get()); err != nil {
			return err
		}
	}
	l := p.Limits
	switch {
	case l.ThreadsPerBlock > l.ThreadsPerSM:
		return fmt.Errorf("limits.threads_per_block (%d) exceeds limits.threads_per_sm (%d)", l.ThreadsPerBlock, l.ThreadsPerSM)
	case l.RegistersPerBlock > l.RegistersPerSM:
		return fmt.Errorf("limits.registers_per_block (%d) exceeds limits.registers_per_sm (%d)", l.RegistersPerBlock, l.RegistersPerSM)
	case l.SharedPerBlock > l.SharedOptIn:
		return fmt.Errorf("limits.shared_per_block (%d) exceeds limits.shared_opt_in (%d)", l.SharedPerBlock, l.SharedOptIn)
	case l.SharedOptIn > l.SharedPerSM:
		return fmt.Errorf("limits.shared_opt_in (%d) exceeds limits.shared_per_sm (%d)", l.SharedOptIn, l.SharedPerSM)
	}
	return nil
}

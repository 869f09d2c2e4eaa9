package magics

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/text/table"
)

func whoMagic() Magic {
	return Magic{
		Name:    "who",
		Usage:   "%who [TYPE ...]",
		Summary: "list the variables, with their types",
		Doc:     "With arguments, lists only the variables whose type contains one of them, as in %who Buffer.",
	}.asLine(parseWho)
}

func parseWho(c Call) (command, error) {
	return command{run: func(h Host) error { return listVariables(h, strings.Fields(c.Args)) }}, nil
}

func listVariables(h Host, wanted []string) error {
	rows := table.Table{Left: true}
	for _, v := range h.Variables() {
		if len(wanted) == 0 || slices.ContainsFunc(wanted, func(t string) bool { return strings.Contains(v.Type, t) }) {
			rows.Add(v.Name, v.Type, glimpse(v.Value))
		}
	}
	fmt.Println(cmp.Or(rows.String(), "There are no such variables."))
	return nil
}

// glimpse describes a value in a few characters, at no cost that grows with it.
func glimpse(value any) string {
	const longest = 40
	v := reflect.ValueOf(value)
	switch kind := v.Kind(); {
	case kind == reflect.Invalid, (kind == reflect.Pointer || kind == reflect.Func) && v.IsNil():
		return "nil"
	case kind == reflect.String && v.Len() <= longest:
		return fmt.Sprintf("%q", v.String())
	case kind == reflect.String, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map, kind == reflect.Chan:
		return fmt.Sprintf("len %d", v.Len())
	case kind <= reflect.Complex128:
		return fmt.Sprint(value)
	}
	return ""
}

package hot

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/gpunb/kernel/internal/cell/internal/machine"
	"github.com/gpunb/gpunb/kernel/internal/cell/internal/rtype"
)

// unit is listings that are written as one piece of Go source.
type unit struct {
	*machine.Unit
	members []*member
	byCode  map[*machine.Code]*member
	slots   map[*unsafe.Pointer]unsafe.Pointer // each is read once
	size    int

	lines   []line
	types   map[reflect.Type]string
	aliases []string // the types that the source names, as T0, T1...
	exports []string
	imports []Package

	key, source string
}

// member is one listing in a unit.
type member struct {
	*Listing
	number int
	whole  bool  // it is written as a function
	env    []any // after machine.NewEnv's: an unsafe.Pointer, or a *member for its environment
	loops  map[*machine.Latch]*machine.Loop
	// uses has, for each of the member's functions in the unit's exports, where its value goes.
	uses     []unsafe.Pointer
	compiled machine.Compiled
}

type line struct {
	text   string
	places []machine.Place
}

// own starts every name that a unit declares. It is replaced by one that no other unit has.
const own = "§"

// newUnit writes the source for a hot listing, which comes first, and those of its callers.
func newUnit(chain []*Listing) *unit {
	u := &unit{slots: map[*unsafe.Pointer]unsafe.Pointer{}, types: map[reflect.Type]string{}}
	// Callers come first, so that the text doesn't depend on where the sample fell.
	for n := len(chain); n > 0 && (u.byCode == nil || u.size > maxUnitOps); n-- {
		u.members, u.byCode, u.size = nil, map[*machine.Code]*member{}, 0
		for _, l := range slices.Backward(chain[:n]) {
			u.include(l)
		}
	}
	u.Unit = &machine.Unit{Lines: &machine.Lines{}, Assumed: map[*unsafe.Pointer]unsafe.Pointer{}}
	for _, m := range u.members {
		if m.whole {
			u.writeFunction(m)
			u.writeEntries(m)
		}
		for _, header := range m.nests {
			u.writeLoop(m, header)
		}
	}

	var b strings.Builder
	u.Lines.Places = [][]machine.Place{nil}
	for _, l := range u.lines {
		b.WriteString(l.text + "\n")
		u.Lines.Places = append(u.Lines.Places, l.places)
	}
	for i, t := range u.aliases {
		fmt.Fprintf(&b, "type %sT%d = %s;", own, i, t)
	}
	fmt.Fprintf(&b, "var %s = []any{%s}\n", own, strings.Join(u.exports, ", "))
	u.key = fmt.Sprintf("u%.12x", sha256.Sum256([]byte(b.String())))
	u.Lines.File = u.key + ".go"
	u.source = "//line " + u.Lines.File + ":1\n" + strings.ReplaceAll(b.String(), own, u.key)
	return u
}

//go:embed prelude.txt
var prelude string

// fileOf returns a package main whose variable Exports has the exports of each unit, by key.
func fileOf(units []*unit) string {
	var imports []Package
	var head, sources, table strings.Builder
	written := map[string]bool{}
	for _, u := range units {
		for _, p := range u.imports {
			numberOf(&imports, p)
		}
		if !written[u.key] {
			written[u.key] = true
			sources.WriteString(u.source)
			fmt.Fprintf(&table, "%q: %[1]s, ", u.key)
		}
	}
	for _, p := range imports {
		fmt.Fprintf(&head, "import %s %q\n", p.name(), p)
	}
	return fmt.Sprintf("package main\n%s%s%svar Exports = map[string][]any{%s}\n", &head, prelude, &sources, &table)
}

// include adds a listing and, while there is room, the functions that its compiled parts
// call by name, and those of its literals that compute something.
func (u *unit) include(l *Listing) {
	if u.byCode[l.Code] != nil {
		return
	}
	m := &member{Listing: l, number: len(u.members), loops: map[*machine.Latch]*machine.Loop{}}
	u.members, u.byCode[l.Code] = append(u.members, m), m
	if m.whole = l.callable && (l.size <= maxOnceOps || l.Code.CalledAgain()); m.whole {
		u.size += l.size
	} else {
		u.size, m.compiled.ForOneCall = u.size+l.loopSize, l.callable
	}
	for label, b := range l.Blocks {
		if !m.whole && !slices.Contains(l.nests, l.nestOf(Label(label))) {
			continue
		}
		for _, op := range b.Ops {
			if call, ok := op.What.(Call); ok && u.size <= maxUnitOps {
				if _, callee := u.named(l, call); callee != nil {
					u.include(callee)
				}
			}
		}
	}
	for _, code := range l.Literals {
		if literal := listingOf(code); literal != nil && u.size+literal.size <= maxUnitOps && (len(code.Results) > 0 || len(literal.nests) > 0) {
			u.include(literal)
		}
	}
}

// named returns the slot of the function that a call names, and the listing of the one that is there.
func (u *unit) named(l *Listing, call Call) (*unsafe.Pointer, *Listing) {
	slot := (*unsafe.Pointer)(l.Code.Registers[call.Fn].Shared)
	if slot == nil || call.Method >= 0 {
		return nil, nil
	}
	if _, read := u.slots[slot]; !read {
		u.slots[slot] = atomic.LoadPointer(slot)
	}
	return slot, listingOf(machine.CodeOf(u.slots[slot]))
}

// export lists one of a member's functions, whose value will be stored at an address.
func (u *unit) export(m *member, name string, to unsafe.Pointer) {
	u.exports, m.uses = append(u.exports, name), append(m.uses, to)
}

// envStart is how many addresses machine.NewEnv gives.
var envStart = len(machine.NewEnv(nil))

// address returns an expression for an unsafe.Pointer, or for a member's environment.
func (m *member) address(of any) string {
	return fmt.Sprintf("e[%d]", envStart+numberOf(&m.env, of))
}

// attach gives the members their compiled forms, from the values of the unit's exports.
func (u *unit) attach(values []any) {
	envs := map[*member][]unsafe.Pointer{}
	for _, m := range u.members {
		envs[m] = append(machine.NewEnv(u.Unit), make([]unsafe.Pointer, len(m.env))...)
		m.compiled.Unit, m.compiled.Loops, m.compiled.Env = u.Unit, m.loops, unsafe.Pointer(&envs[m][0])
		for _, to := range m.uses {
			*(*unsafe.Pointer)(to), values = rtype.FuncValue(reflect.ValueOf(values[0])), values[1:]
		}
	}
	for _, m := range u.members {
		for i, of := range m.env {
			if callee, ok := of.(*member); ok {
				of = callee.compiled.Env
			}
			envs[m][envStart+i] = of.(unsafe.Pointer)
		}
	}
	for _, m := range u.members {
		m.Code.Attach(new(m.compiled))
	}
}

// typeOf spells a layout's type. Types that are stored alike are spelt alike.
func (u *unit) typeOf(t reflect.Type) string {
	if name, ok := u.types[t]; ok {
		return name
	}
	var text string
	switch t.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Map, reflect.Chan, reflect.Func:
		return "P"
	case reflect.Slice:
		return "S"
	case reflect.Interface:
		return "I"
	case reflect.Array:
		text = fmt.Sprintf("[%d]%s", t.Len(), u.typeOf(t.Elem()))
	case reflect.Struct:
		fields := make([]string, t.NumField())
		for i := range fields {
			fields[i] = fmt.Sprintf("F%d %s", i, u.typeOf(t.Field(i).Type))
		}
		text = "struct{" + strings.Join(fields, "; ") + "}"
	default:
		return t.Kind().String()
	}
	u.types[t] = fmt.Sprintf("%sT%d", own, numberOf(&u.aliases, text))
	return u.types[t]
}

package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/gpunb/gpu/internal/cxx"
)

// Side is what a source is rewritten for.
//
// The two sides of a whole program keep all its code, since the host's launches instantiate the device's templates.
//
//	template <class T> __global__ void f(T *x, int) { BODY }
//	f<<<2, 32>>>(p, 1);
//
// becomes, for the Host and for the Device,
//
//	template <class T> void f(T *x, int _1) { return launch<decltype(x), decltype(_1)>(x, _1); BODY }
//	template <class T> KEPT void f(T *x, int _1) { describe<decltype(x), decltype(_1)>(); BODY }
//	(configure(2, 32), f(p, 1));
//
// An instance has the same name on both, which is how a launch finds it. The linker drops what no kernel reaches.
type Side int

// The sides.
const (
	Kernels Side = iota // a source of device code alone, where every function is for the device
	Device
	Host
)

// Main is what the device's side calls main, so that a compiler may leave it out.
const Main = "__gpunb_main"

// isForDevice reports whether a function's head, or an earlier declaration of its name, says so.
func (e *editor) isForDevice(h head) bool {
	name := e.text(h.parameters - 1)
	e.kernels[name] = e.kernels[name] || e.has(h.from, h.to, "__global__")
	e.onHost[name] = e.onHost[name] || e.has(h.from, h.to, "__host__") || !e.has(h.from, h.to, "__device__")
	if e.has(h.from, h.to, "__device__", "__global__") {
		e.onDevice[name] = e.onDevice[name] || e.text(h.to) != "{"
		return true
	}
	return e.onDevice[name]
}

// prototype takes a declaration with parentheses, which may yet be of a variable, as in float (*op)(float) and int n(4).
func (e *editor) prototype(h head) {
	name, isPointer := h.parameters-1, e.text(h.parameters+1) == "*"
	if isPointer {
		name = h.parameters + 2
	}
	if (isPointer || e.token(h.parameters+1).Kind == cxx.Number) && e.has(h.from, h.parameters, "__device__", "__constant__") {
		e.variable(h.from, h.to)
		e.variables[e.text(name)] = Global
		return
	}
	// g++ takes a template's attributes from its first declaration.
	if global := e.find(h.from, h.to, "__global__"); global < h.to && e.text(e.find(h.from, h.to, "template")+1) == "<" {
		e.replace(global, global+1, kernelAttributes[e.side])
	}
	e.isForDevice(h)
}

func (e *editor) hostFunction(h head, constant bool) {
	name := h.parameters - 1
	switch isMain := e.text(name) == "main" && e.depth == 1; {
	case isMain && e.side == Device:
		e.replace(h.from, name+1, `extern "C" `+map[bool]string{false: "int ", true: "auto "}[e.has(h.from, name, "auto")]+Main)
	case isMain && (name == h.from || e.join(h.from, name) == "__host__"): // nvcc lets it go without a type
		e.tokens[name].before += "int "
	case e.side == Device && !constant && e.text(h.to+1) != "}":
		e.tokens[h.to].after += ` asm volatile("` + HostLabel + `%=: nop" :);`
	}
}

// guard makes the host's copy of a __device__ function complain if it is called. Members are
// spared, since the host constructs and destroys its stand-ins for variables and arguments.
func (e *editor) guard(h head, inClass bool) {
	name := h.parameters - 1
	if e.side == Host && !inClass && e.isName(name) && e.text(name-1) != "::" && !e.onHost[e.text(name)] &&
		!e.has(h.from, h.to, "constexpr", "consteval", "operator", "~") {
		e.tokens[h.to].after += " gpunbDeviceOnly();"
	}
}

// programVariable keeps a device variable on both sides. The host's is a stand-in whose
// address names it, but for a managed one, whose pages are replaced by the device's own.
func (e *editor) programVariable(from, to, keyword int) {
	attributes, managed := "used, externally_visible", e.find(from, to, "__managed__")
	if e.side == Host {
		attributes = "used, retain" // even unnamed, a static one shows that its file has its own
	}
	if managed < to {
		if e.replace(managed, managed+1, ""); e.side == Host {
			attributes = `used, aligned(65536), section("gpunb_managed")`
		}
	}
	if !e.has(from, to, "extern") {
		e.tokens[keyword].before += " __attribute__((" + attributes + ")) "
	}
}

func (e *editor) programKernel(h head) {
	var types, values []string
	for _, name := range e.nameParameters(h.parameters) {
		name, pack := strings.CutSuffix(name, "...")
		rest := map[bool]string{true: "..."}[pack]
		types, values = append(types, "decltype("+name+")"+rest), append(values, name+rest)
	}
	list := "<" + strings.Join(types, ", ") + ">("
	if e.side == Host {
		e.tokens[h.to].after += " return __gpunb::__launch" + list + strings.Join(values, ", ") + ");"
	} else {
		e.tokens[h.to].after += " __gpunb::__offer" + list + ");"
	}
}

var (
	qualifiers = []string{"const", "volatile", "__restrict__", "__restrict", "register", "struct", "class", "union", "enum", "typename"}
	basicTypes = []string{"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "wchar_t", "auto"}
)

// nameParameters returns the names in the list at open, with "..." after a pack's. It makes up those that are missing.
func (e *editor) nameParameters(open int) (names []string) {
	end := e.tokens[open].partner
	if e.join(open+1, end) == "void" {
		return nil
	}
	for from := open + 1; from < end; {
		at, next := e.findName(from, end)
		name := e.text(at)
		if !e.isName(at) {
			name = fmt.Sprint("__gpunb_parameter_", len(names))
			e.tokens[at].before += " " + name
		}
		if e.text(at-1) == "..." {
			name += "..."
		}
		names, from = append(names, name), next+1
	}
	return names
}

// findName returns the name of the parameter at from, or the token that it would stand before, and the parameter's end.
func (e *editor) findName(from, end int) (at, next int) {
	at, typed, angles := -1, false, 0
	for next = from; next < end && (angles > 0 || e.text(next) != ","); next = e.next(next) {
		switch t := e.text(next); {
		case t == "<" && e.isName(next-1) && (at < 0 || e.opensArguments(next, end)):
			angles++
		case angles > 0:
			angles = max(angles-e.token(next).ClosingAngles(), 0)
		case at >= 0, t == "[" && e.text(next+1) == "[", slices.Contains(qualifiers, t):
		case slices.Contains(attributes, t):
			typed, next = typed || t == "decltype", next+1
		case t == "(": // as in float (*rows)[4]
			for at = next + 1; e.text(at) == "*" || e.text(at) == "&" || slices.Contains(qualifiers, e.text(at)); {
				at++
			}
		case t == "[" || t == "=":
			at = next
		case !e.isName(next):
		case typed && !slices.Contains(basicTypes, t) && e.text(next-1) != "::":
			at = next
		default:
			typed = true
		}
	}
	if next = min(next, end); at < 0 {
		at = next
	}
	return at, next
}

// opensArguments tells a template's "<" from a comparison, by whether it is closed before end.
func (e *editor) opensArguments(i, end int) bool { return e.has(i, end, ">", ">>", ">>>") }

// launches rewrites each kernel<<<configuration>>>(arguments). Some editors save that as << < and >> >.
func (e *editor) launches() {
	for i := 0; i < len(e.tokens) && e.side != Kernels; i++ {
		first := i + 1
		if e.text(i) == "<<" && e.text(i+1) == "<" || e.text(i) == "<" && e.text(i+1) == "<<" {
			first++
		} else if e.text(i) == "<" && e.text(i+1) == "<" && e.text(i+2) == "<" {
			first += 2
		} else if e.text(i) != "<<<" {
			continue
		}
		start := e.callee(i)
		if start == i || e.text(i-1) == "operator" {
			continue
		}
		last, angles := first, 0
		for ; last < len(e.tokens) && e.text(last) != ";" && (angles < 3 || e.text(last) != "("); last = e.next(last) {
			if angles += e.token(last).ClosingAngles(); e.token(last).ClosingAngles() == 0 {
				angles = 0
			}
		}
		if e.text(last) != "(" {
			continue
		}
		if e.tokens[i].onDevice {
			e.refuse(i, "the simulator doesn't support dynamic parallelism, in which a kernel launches another")
		}
		if e.isPlainFunction(start) {
			e.refuse(start, "%s is launched, but it is no kernel: declare it __global__", e.text(start))
		}
		configuration := strings.TrimRight(e.join(first, last), "> ") + strings.Repeat(">", angles-3)
		e.tokens[start].before += "(__gpunb::__configure(" + configuration + "), "
		e.replace(i, last, "")
		e.tokens[e.tokens[last].partner].after = ")" + e.tokens[e.tokens[last].partner].after
		i = last
	}
}

// isPlainFunction reports whether the name at i is of functions alone, and none is a kernel.
func (e *editor) isPlainFunction(i int) bool {
	name := e.text(i)
	if isKernel, declared := e.kernels[name]; isKernel || !declared || !e.isName(i) || !strings.HasPrefix(e.text(i+1), "<") {
		return false
	}
	for j, t := range e.tokens {
		if after := e.text(j + 1); t.Text == name && after != "(" && !strings.HasPrefix(after, "<") {
			return false // a pointer may have the same name
		}
	}
	return true
}

// callee returns where the expression before i starts: a name, with any scope, template arguments, subscripts and members.
func (e *editor) callee(i int) int {
	for i > 0 {
		switch t := e.token(i - 1); {
		case t.Text == "]":
			i = e.tokens[i-1].partner
			continue
		case t.Text == ")":
			if i = e.tokens[i-1].partner; !e.isName(i-1) && e.token(i-1).ClosingAngles() == 0 || e.startsStatement(i-1) {
				return i
			}
			continue
		case t.ClosingAngles() > 0:
			for angles := 0; i > 0; {
				if i--; e.token(i).Closes() {
					i = e.tokens[i].partner
				}
				if angles += e.token(i).ClosingAngles(); e.text(i) == "<" {
					angles--
				}
				if angles == 0 {
					break
				}
			}
			continue
		case !e.isName(i-1) || e.startsStatement(i-1):
			return i
		}
		if i--; e.text(i-1) == "template" {
			i--
		}
		switch before := e.text(i - 1); {
		case before == "::" && e.text(i-2) == ")":
			return i - 1
		case before == "::" || before == "." || before == "->":
			i--
		default:
			return i
		}
	}
	return i
}

func (e *editor) startsStatement(i int) bool {
	return slices.Contains([]string{"else", "do", "return"}, e.text(i))
}

package instrument

import (
	"fmt"
	"slices"
)

// Words that take parentheses without being a function's name.
var attributes = []string{"__attribute__", "alignas", "__launch_bounds__", "decltype", "noexcept", "__declspec", "sizeof", "alignof", "requires"}

// A head is a declaration up to its body or its semicolon.
type head struct {
	from, to    int
	parameters  int  // the parenthesis of a function's parameters, or 0
	initialised bool // it has an initialiser after "="
	members     bool // a constructor's initialisers have begun
}

// readHead finds the "{" or ";" that ends the head at from, or else to.
func (e *editor) readHead(from, to int) head {
	h := head{from: from}
	angles := 0
	for h.to = from; h.to < to; h.to = e.next(h.to) {
		previous := e.text(h.to - 1)
		switch t := e.text(h.to); {
		case t == ";":
			return h
		case t == "operator":
			for h.to++; h.to < to-1 && e.text(e.next(h.to)) != "("; {
				h.to = e.next(h.to)
			}
		case h.initialised:
		case t == "{":
			if !h.members || !e.isName(h.to-1) && e.token(h.to-1).ClosingAngles() == 0 {
				return h
			}
		case t == "<" && e.isName(h.to-1):
			angles++
		case angles > 0 && e.token(h.to).ClosingAngles() > 0:
			angles = max(angles-len(t), 0)
		case angles > 0:
		case t == "=":
			h.initialised = true
		case t == ":" && h.parameters > 0:
			h.members = true
		case t == "(" && h.parameters == 0 && !slices.Contains(attributes, previous):
			h.parameters = h.to
		}
	}
	h.to = to
	return h
}

// declarations rewrites the contents of a file, a namespace or a class.
func (e *editor) declarations(from, to int, inClass bool) {
	if !e.enter(from) {
		return
	}
	for i := from; i < to; {
		h := e.readHead(i, to)
		i = e.next(h.to)
		switch body := h.to < to && e.text(h.to) == "{"; {
		case body && e.has(h.from, h.to, "namespace"):
			if e.text(h.to-1) == "namespace" && e.side != Host {
				// Variables need external linkage to be moved to device memory.
				e.replace(h.to-1, h.to, "inline namespace __gpunb_unnamed")
			}
			e.declarations(h.to+1, i-1, false)
		case body && h.to == h.from+2 && e.text(h.from) == "extern":
			e.declarations(h.to+1, i-1, false)
		case body && h.parameters > 0:
			e.function(h)
			e.guard(h, inClass)
		case h.parameters > 0 && e.side != Kernels:
			e.prototype(h)
		case h.parameters == 0:
			if body && e.has(h.from, h.to, "struct", "class", "union") && !e.has(h.from, h.to, "enum", "[") {
				e.declarations(h.to+1, i-1, true)
			}
			end := e.find(h.to, to, ";")
			i = end + 1
			if !inClass {
				e.variable(h.from, end)
			}
		}
	}
	e.depth--
}

// variable rewrites a declaration outside any function.
func (e *editor) variable(from, to int) {
	if e.has(from, to, "__shared__") {
		e.shared(from, to, false)
		return
	}
	keyword := e.find(from, to, "__device__", "__constant__", "__managed__")
	if keyword == to {
		return
	}
	space := Global
	if e.has(from, to, "__constant__") {
		space = Constant
	} else if e.has(from, to, "__managed__") {
		space = Managed
	}
	for _, name := range e.declared(from, to) {
		e.variables[e.text(name)] = space
	}
	if e.side != Kernels {
		e.programVariable(from, to, keyword)
	}
	if e.side == Host {
		return
	}
	// The variable is reached through the offset table only if it has external
	// linkage, which static takes away, as do an unnamed type and const without inline.
	if i := e.find(from, to, "static"); i < to {
		e.replace(i, i+1, "")
	}
	if i := e.find(from, to, "struct", "class", "union", "enum"); i < to && e.text(i+1) == "{" {
		e.tokens[i].after += fmt.Sprint(" __gpunb_type_", i)
	}
	if e.has(from, to, "const", "constexpr") && !e.has(from, to, "extern", "inline") {
		e.replace(keyword, keyword+1, "inline")
	}
}

// declared returns the name in each comma-separated part of a declaration.
func (e *editor) declared(from, to int) []int {
	var names []int
	for i := from; i < to; i = e.next(i) {
		after := e.text(i + 1)
		if !e.isName(i) || i+1 < to && after != "[" && after != "=" && after != "," && after != "{" && after != "__attribute__" {
			continue
		}
		if names = append(names, i); after == "=" {
			i = e.find(i, to, ",")
		}
	}
	return names
}

// shared makes a __shared__ variable local to the host thread that runs the block.
// The alignment leaves a gap around each one, in which an overrun is caught.
func (e *editor) shared(from, to int, inFunction bool) {
	keyword := e.find(from, to, "__shared__")
	for i := from; i < to; i = e.next(i) {
		if t := e.text(i); t == "alignas" {
			e.replace(i, e.next(i+1), "")
		} else if t == "static" {
			e.replace(i, i+1, "")
		}
	}
	if e.has(from, to, "=") {
		e.refuse(keyword, "a __shared__ variable cannot have an initialiser: let one thread set it, then call __syncthreads()")
	}
	extern := e.find(from, to, "extern")
	if extern == to && e.side == Host {
		e.replace(keyword, keyword+1, "static")
		return
	} else if extern == to {
		e.replace(keyword, keyword+1, "thread_local __attribute__((used, aligned(65536)))")
		return
	}
	// Every extern array is the launch's dynamic shared memory.
	found := false
	for i := from; i < to; i = e.next(i) {
		if !e.isName(i) || e.text(i+1) != "[" {
			continue
		}
		found = true
		name, rest := e.text(i), e.next(i+1)
		end := &e.tokens[e.find(rest, to, ",")-1]
		if inFunction {
			e.replace(i, rest, "(*const "+name+")")
			end.after += " = __gpunb::__dynamic<decltype(" + name + ")>()"
		} else {
			end.after += ` asm("__gpunb_dynamic_shared")`
		}
	}
	if !found {
		e.refuse(keyword, "an extern __shared__ variable must be an array of unknown size, such as extern __shared__ float s[]")
	} else if inFunction {
		e.replace(extern, extern+1, "")
	} else {
		e.replace(keyword, keyword+1, "__thread")
	}
}

// kernelAttributes stand for __global__. Inlining all that a kernel calls matters for the checks:
// the compiler reports no access for a struct that a real call takes or returns by value.
var kernelAttributes = [...]string{
	Kernels: "__attribute__((flatten, noinline))",
	Device:  "__attribute__((used, retain, flatten, noinline))",
	Host:    "__attribute__((noinline, noipa))",
}

// function rewrites a function's definition.
func (e *editor) function(h head) {
	b := &body{editor: e, start: h.to}
	constant, walk := e.has(h.from, h.to, "constexpr", "consteval"), func() { b.block(h.to, "") }
	if e.side == Kernels || e.inDevice || e.isForDevice(h) {
		b.deviceCode(h.to, !constant, walk)
	} else {
		walk()
		e.hostFunction(h, constant)
	}

	global := e.find(h.from, h.to, "__global__")
	if global == h.to {
		return
	}
	if !e.has(h.from, h.to, "void", "auto") && !e.has(h.from, h.parameters, "::", "typename", "<") {
		e.refuse(global, "a __global__ function must return void: pass its results out through a pointer")
	}
	if e.replace(global, global+1, kernelAttributes[e.side]); e.side != Kernels {
		e.programKernel(h)
	}
	if e.side == Host {
		return
	}
	threads, blocks := "0", "0"
	if i := e.find(h.from, h.to, "__launch_bounds__"); i < h.to && e.text(i+1) == "(" {
		end := e.tokens[i+1].partner
		comma := e.find(i+2, end, ",")
		if threads = e.join(i+2, comma); comma < end {
			blocks = e.join(comma+1, e.find(comma+1, end, ","))
		}
	}
	restricted := e.has(h.parameters+1, e.tokens[h.parameters].partner, "__restrict__", "__restrict")
	e.tokens[h.to].after += label(KernelLabel, threads, blocks) + label(LineLabel, fmt.Sprint(e.tokens[global].Line), fmt.Sprint(restricted))
}

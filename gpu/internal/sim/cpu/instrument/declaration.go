package instrument

import (
	"fmt"
	"slices"
)

// Words that take parentheses without being a function's name.
var attributes = []string{"__attribute__", "alignas", "__launch_bounds__", "decltype", "noexcept", "__declspec", "sizeof", "alignof"}

// A head is a declaration up to its body or its semicolon.
type head struct {
	from, to    int
	parameters  int  // the parenthesis of a function's parameters, or 0
	initialised bool // it has an initialiser after "="
	members     bool // a constructor's initialisers have begun
}

// readHead finds the "{" or ";" that ends the head at from, or else to.
func (r *rewriter) readHead(from, to int) head {
	h := head{from: from}
	angles := 0
	for h.to = from; h.to < to; h.to = r.next(h.to) {
		previous := r.text(h.to - 1)
		switch t := r.text(h.to); {
		case t == ";":
			return h
		case t == "operator":
			for h.to++; h.to < to-1 && r.text(r.next(h.to)) != "("; {
				h.to = r.next(h.to)
			}
		case h.initialised:
		case t == "{":
			if !h.members || !r.isName(h.to-1) && r.token(h.to-1).ClosingAngles() == 0 {
				return h
			}
		case t == "<" && r.isName(h.to-1):
			angles++
		case angles > 0 && r.token(h.to).ClosingAngles() > 0:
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
func (r *rewriter) declarations(from, to int, inClass bool) {
	if !r.enter(from) {
		return
	}
	for i := from; i < to; {
		h := r.readHead(i, to)
		i = r.next(h.to)
		switch body := h.to < to && r.text(h.to) == "{"; {
		case body && r.has(h.from, h.to, "namespace"):
			if r.text(h.to-1) == "namespace" {
				// Variables need external linkage to be moved to device memory.
				r.replace(h.to-1, h.to, "inline namespace __gpunb_unnamed")
			}
			r.declarations(h.to+1, i-1, false)
		case body && h.to == h.from+2 && r.text(h.from) == "extern":
			r.declarations(h.to+1, i-1, false)
		case body && h.parameters > 0:
			r.function(h)
		case h.parameters == 0:
			if body && r.has(h.from, h.to, "struct", "class", "union") && !r.has(h.from, h.to, "enum", "[") {
				r.declarations(h.to+1, i-1, true)
			}
			end := r.find(h.to, to, ";")
			i = end + 1
			r.noteDoubles(h.from, end)
			if !inClass {
				r.variable(h.from, end)
			}
		}
	}
	r.depth--
}

// variable rewrites a declaration outside any function.
func (r *rewriter) variable(from, to int) {
	if r.has(from, to, "__shared__") {
		r.shared(from, to, false)
		return
	}
	keyword := r.find(from, to, "__device__", "__constant__")
	if keyword == to {
		return
	}
	// The variable is reached through the offset table only if it has external
	// linkage, which static takes away, as do an unnamed type and const without inline.
	if i := r.find(from, to, "static"); i < to {
		r.replace(i, i+1, "")
	}
	if i := r.find(from, to, "struct", "class", "union", "enum"); i < to && r.text(i+1) == "{" {
		r.tokens[i].after += fmt.Sprint(" __gpunb_type_", i)
	}
	if r.has(from, to, "const", "constexpr") && !r.has(from, to, "extern", "inline") {
		r.replace(keyword, keyword+1, "inline")
	}
	if r.has(from, to, "__constant__") {
		for _, name := range r.declared(from, to) {
			r.constants[r.text(name)] = true
		}
	}
}

// declared returns the name in each comma-separated part of a declaration.
func (r *rewriter) declared(from, to int) []int {
	var names []int
	for i := from; i < to; i = r.next(i) {
		after := r.text(i + 1)
		if !r.isName(i) || i+1 < to && after != "[" && after != "=" && after != "," && after != "{" && after != "__attribute__" {
			continue
		}
		if names = append(names, i); after == "=" {
			i = r.find(i, to, ",")
		}
	}
	return names
}

// shared makes a __shared__ variable local to the host thread that runs the block.
// The alignment leaves a gap around each one, in which an overrun is caught.
func (r *rewriter) shared(from, to int, inFunction bool) {
	keyword := r.find(from, to, "__shared__")
	for i := from; i < to; i = r.next(i) {
		if t := r.text(i); t == "alignas" {
			r.replace(i, r.next(i+1), "")
		} else if t == "static" {
			r.replace(i, i+1, "")
		}
	}
	if r.has(from, to, "=") {
		r.refuse(keyword, "a __shared__ variable cannot have an initialiser: let one thread set it, then call __syncthreads()")
	}
	extern := r.find(from, to, "extern")
	if extern == to {
		r.replace(keyword, keyword+1, "thread_local __attribute__((used, aligned(65536)))")
		return
	}
	// Every extern array is the launch's dynamic shared memory.
	found := false
	for i := from; i < to; i = r.next(i) {
		if !r.isName(i) || r.text(i+1) != "[" {
			continue
		}
		found = true
		name, rest := r.text(i), r.next(i+1)
		end := &r.tokens[r.find(rest, to, ",")-1]
		if inFunction {
			r.replace(i, rest, "(*const "+name+")")
			end.after += " = __gpunb::__dynamic<decltype(" + name + ")>()"
		} else {
			end.after += ` asm("__gpunb_dynamic_shared")`
		}
	}
	if !found {
		r.refuse(keyword, "an extern __shared__ variable must be an array of unknown size, such as extern __shared__ float s[]")
	} else if inFunction {
		r.replace(extern, extern+1, "")
	} else {
		r.replace(keyword, keyword+1, "__thread")
	}
}

// function rewrites a function's definition.
func (r *rewriter) function(h head) {
	outer := r.own
	r.own = map[string]bool{}
	defer func() { r.own = outer }()
	r.noteDoubles(h.parameters+1, r.tokens[h.parameters].partner)

	b := &body{rewriter: r, counting: r.counting && !r.has(h.from, h.to, "constexpr", "consteval"), start: h.to}
	b.block(h.to, cost{})

	global := r.find(h.from, h.to, "__global__")
	if global == h.to {
		return
	}
	if !r.has(h.from, h.to, "void", "auto") && !r.has(h.from, h.parameters, "::", "typename", "<") {
		r.refuse(global, "a __global__ function must return void: pass its results out through a pointer")
	}
	// Inlining all that a kernel calls matters for the checks: the compiler reports
	// no access for a struct that a real call takes or returns by value.
	r.replace(global, global+1, "__attribute__((flatten))")
	bound := "0"
	if i := r.find(h.from, h.to, "__launch_bounds__"); i < h.to && r.text(i+1) == "(" {
		bound = r.join(i+2, r.find(i+2, r.tokens[i+1].partner, ","))
	}
	parameters := len(r.declared(h.parameters+1, r.tokens[h.parameters].partner))
	r.tokens[h.to].after += label(KernelLabel, fmt.Sprint(b.registers(parameters)), bound) + label(LineLabel, fmt.Sprint(r.tokens[global].Line), "0")
}

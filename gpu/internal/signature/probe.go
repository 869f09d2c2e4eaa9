package signature

import (
	"cmp"
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
)

//go:embed probe.h
var probeHeader string

// ProbeFile is the file name that diagnostics give to a probe's own lines.
const ProbeFile = "<gpunb probe>"

// maxMembers is the most members that a struct can have and still be looked into.
const maxMembers = 24

// Probe asks a compiler for the types of some kernels and variables.
//
// Put Source before or after the user's code, get the mangled name of each of Expressions,
// and give those to Parse. Under NVRTC the expressions go to nvrtcAddNameExpression.
// Under g++ (C++17, with __global__, __host__ and __device__ defined), take their
// addresses and pass every symbol for which IsProbe holds.
//
// Looking into a struct with a base class or an anonymous union doesn't compile.
// So when the errors mention ProbeFile, try again with Shallow set.
type Probe struct {
	Kernels, Symbols []string
	Shallow          bool // report every struct as Opaque
}

// Source returns the C++ to add.
func (p Probe) Source() string {
	members, header := 0, probeHeader
	if !p.Shallow {
		members, header = maxMembers, deepHeader()
	}
	return fmt.Sprintf("\n%s#define __GPUNB_MEMBERS %d\n%s", LineDirective(ProbeFile, 1), members, header)
}

// deepHeader adds, for each count of members, a test that a struct takes so many
// initialisers and a structured binding that names their types.
var deepHeader = sync.OnceValue(func() string {
	var b strings.Builder
	var braces, names, types []string
	for n := 1; n <= maxMembers+1; n++ {
		name := "__m" + strconv.Itoa(n)
		braces, names, types = append(braces, "{}"), append(names, name), append(types, "decltype("+name+")")
		count := n % (maxMembers + 1) // too many members count as none
		fmt.Fprintf(&b, "template <class __T, class = decltype(__T{%s})> __count<%d> __members(__rank<%d>);\n", strings.Join(braces, ","), count, n)
		if count != 0 {
			fmt.Fprintf(&b, "template <class __T> __host__ __device__ auto __bind(__T &__t, __count<%d>) { auto &[%s] = __t; return __list<%s>(); }\n",
				n, strings.Join(names, ","), strings.Join(types, ","))
		}
	}
	return strings.Replace(probeHeader, "// MEMBERS\n", b.String(), 1)
})

// Expressions names one empty kernel for each of Kernels, then each of Symbols.
func (p Probe) Expressions() []string {
	var all []string
	add := func(function string, names []string) {
		for _, name := range names {
			all = append(all, fmt.Sprintf("__gpunb_probe<%d, decltype(__gpunb::%s(&%s))>", len(all), function, name))
		}
	}
	add("__kernel", p.Kernels)
	add("__variable", p.Symbols)
	return all
}

// IsProbe reports whether a mangled name is that of one of a probe's expressions.
func IsProbe(mangled string) bool { return strings.HasPrefix(mangled, "_Z13__gpunb_probeI") }

// Parse decodes the mangled names of Expressions, in any order, into each kernel's
// parameters and each symbol's type.
func (p Probe) Parse(mangled []string) (kernels [][]Type, symbols []Type, err error) {
	lists := make([][]Type, len(p.Kernels)+len(p.Symbols))
	for _, name := range mangled {
		index, types, err := parseProbe(name)
		if err != nil {
			return nil, nil, fmt.Errorf("reading the types in %s: %w", name, err)
		}
		if index < 0 || index >= len(lists) {
			return nil, nil, fmt.Errorf("reading the types in %s: no such probe", name)
		}
		lists[index] = types
	}
	for i, types := range lists {
		isSymbol := i >= len(p.Kernels)
		if types == nil || isSymbol && len(types) != 1 {
			return nil, nil, fmt.Errorf("the compiler reported no type for %s", p.Expressions()[i])
		}
		if isSymbol {
			symbols = append(symbols, types[0])
		}
	}
	return lists[:len(p.Kernels)], symbols, nil
}

// Parameters returns the types in the name of __gpunb_probe<0, decltype(__gpunb::__kernel(&k))>, for any kernel k.
func Parameters(mangled string) ([]Type, error) {
	_, types, err := parseProbe(mangled)
	return types, err
}

// LineDirective returns a line that makes the next one the given line of the named file.
func LineDirective(name string, line int) string {
	name = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ", "\r", " ").Replace(name)
	return fmt.Sprintf("#line %d \"%s\"\n", max(line, 1), name)
}

func parseProbe(mangled string) (index int, types []Type, err error) {
	ast, err := demangle.ToAST(mangled)
	if err != nil {
		return 0, nil, err
	}
	if typed, ok := ast.(*demangle.Typed); ok {
		ast = typed.Name
	}
	var d decoder
	args := d.arguments(ast, 2)
	index, types = d.number(args[0]), d.list(args[1])
	return index, types, d.err
}

// A decoder reads probe.h's templates, and remembers the first thing that is not one.
type decoder struct{ err error }

func (d *decoder) fail(want string) {
	d.err = cmp.Or(d.err, fmt.Errorf("expected %s", want))
}

func (d *decoder) arguments(ast demangle.AST, n int) []demangle.AST {
	if t, ok := ast.(*demangle.Template); ok && len(t.Args) == n {
		return t.Args
	}
	d.fail("a template")
	return make([]demangle.AST, n)
}

func (d *decoder) number(ast demangle.AST) int {
	if l, ok := ast.(*demangle.Literal); ok {
		if n, err := strconv.Atoi(l.Val); err == nil {
			return n
		}
	}
	d.fail("a number")
	return 0
}

func (d *decoder) list(ast demangle.AST) []Type {
	types := []Type{}
	pack, ok := d.arguments(ast, 1)[0].(*demangle.ArgumentPack)
	if !ok {
		d.fail("a list")
		return types
	}
	for _, arg := range pack.Args {
		types = append(types, d.describe(arg))
	}
	return types
}

func (d *decoder) describe(ast demangle.AST) Type {
	args := d.arguments(ast, 6)
	t := Type{Kind: Kind(d.number(args[1])), Size: d.number(args[2]), Align: d.number(args[3]), Const: d.number(args[4]) != 0}
	parts := d.list(args[5])
	if d.err != nil {
		return t
	}
	t.Name = demangle.ASTToString(args[0])
	switch {
	case t.Kind == Struct:
		offsets, size := Offsets(parts)
		for i, part := range parts {
			t.Fields = append(t.Fields, Field{Offset: offsets[i], Type: part})
		}
		if roundUp(size, t.Align) != t.Size { // packed, or with bit fields or aligned members
			t.Kind, t.Fields = Opaque, nil
		}
	case len(parts) == 1:
		t.Elem = &parts[0]
	}
	return t
}

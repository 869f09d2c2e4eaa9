package stub

import (
	"bytes"
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Source returns the declarations of pkg as a Go file.
func (s *Set) Source(pkg *types.Package) []byte {
	w := &writer{set: s, pkg: pkg, names: map[string]string{}}
	for _, obj := range s.Objects(pkg) {
		w.declare(obj)
	}
	body := w.String()
	w.Reset()
	w.doc("", "")
	fmt.Fprintf(w, "package %s\n", pkg.Name())
	for _, path := range slices.Sorted(maps.Keys(w.names)) {
		fmt.Fprintf(w, "import %s %q\n", w.names[path], path)
	}
	w.WriteString(body)
	return w.Bytes()
}

// Sections returns the source of each package in a txtar archive of them, by path.
func Sections(archive string) map[string]string {
	sources := map[string]string{}
	for _, section := range strings.Split(archive, "\n-- ")[1:] {
		path, source, _ := strings.Cut(section, " --\n")
		sources[path] = source
	}
	return sources
}

type writer struct {
	bytes.Buffer
	set   *Set
	pkg   *types.Package
	names map[string]string // of the imports, by path
}

func (w *writer) qualify(p *types.Package) string {
	if p == w.pkg {
		return ""
	}
	if name, ok := w.names[p.Path()]; ok {
		return name
	}
	name := p.Name()
	for w.set.objects[w.pkg][w.pkg.Scope().Lookup(name)] || slices.Contains(slices.Collect(maps.Values(w.names)), name) {
		name += "_"
	}
	w.names[p.Path()] = name
	return name
}

func (w *writer) typ(t types.Type) string { return types.TypeString(t, w.qualify) }

// compilerName matches the name that the compiler gives an unnamed result in a
// function that ranges over another.
var compilerName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`#rv\d+ `) })

func (w *writer) signature(f types.Object) string {
	return f.Name() + compilerName().ReplaceAllString(strings.TrimPrefix(w.typ(f.Type()), "func"), "")
}

func (w *writer) doc(indent, key string) {
	if w.set.Doc == nil {
		return
	}
	if indent == "" && key != "" {
		w.WriteByte('\n')
	}
	for line := range strings.Lines(w.set.Doc(w.pkg, key)) {
		fmt.Fprintln(w, strings.TrimRight(indent+"// "+line, " \n"))
	}
}

func (w *writer) declare(obj types.Object) {
	w.doc("", obj.Name())
	switch obj := obj.(type) {
	case *types.Const:
		if b, ok := obj.Type().(*types.Basic); ok && b.Info()&types.IsUntyped != 0 {
			fmt.Fprintf(w, "const %s = %s\n", obj.Name(), Literal(obj.Val(), b))
		} else {
			fmt.Fprintf(w, "const %s %s = %s\n", obj.Name(), w.typ(obj.Type()), Literal(obj.Val(), obj.Type()))
		}
	case *types.Var:
		fmt.Fprintf(w, "var %s %s\n", obj.Name(), w.typ(obj.Type()))
	case *types.Func:
		fmt.Fprintf(w, "func %s%s\n", w.signature(obj), genericBody(obj))
	case *types.TypeName:
		switch t := obj.Type().(type) {
		case *types.Alias:
			fmt.Fprintf(w, "type %s%s = %s\n", obj.Name(), w.params(t.TypeParams()), w.typ(t.Rhs()))
		case *types.Named:
			w.named(t)
		}
	}
}

// genericBody returns the body that go/types demands of a generic function.
func genericBody(f *types.Func) string {
	if f.Signature().TypeParams().Len() > 0 {
		return " {}"
	}
	return ""
}

func (w *writer) params(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var params []string
	for p := range list.TypeParams() {
		params = append(params, p.Obj().Name()+" "+w.typ(p.Constraint()))
	}
	return "[" + strings.Join(params, ", ") + "]"
}

func (w *writer) named(t *types.Named) {
	name := t.Obj().Name()
	fmt.Fprintf(w, "type %s%s ", name, w.params(t.TypeParams()))
	switch u := t.Underlying().(type) {
	case *types.Struct:
		w.structure(t, u)
	case *types.Interface:
		w.WriteString("interface {\n")
		for e := range u.EmbeddedTypes() {
			fmt.Fprintf(w, "\t%s\n", w.typ(e))
		}
		for m := range u.ExplicitMethods() {
			w.doc("\t", name+"."+m.Name())
			fmt.Fprintf(w, "\t%s\n", w.signature(m))
		}
		w.WriteString("}\n")
	default:
		fmt.Fprintln(w, w.typ(u))
	}
	methods := slices.SortedFunc(t.Methods(), func(a, b *types.Func) int { return strings.Compare(a.Name(), b.Name()) })
	for _, m := range methods {
		if w.set.keepsMethod(m) {
			w.doc("", name+"."+m.Name())
			recv := m.Signature().Recv()
			fmt.Fprintf(w, "func (%s) %s%s\n", strings.TrimSpace(recv.Name()+" "+w.typ(recv.Type())), w.signature(m), genericBody(m))
		}
	}
}

// Literal returns a constant expression with exactly the value v, and with the
// kind of t if t is untyped.
func Literal(v constant.Value, t types.Type) string {
	b, _ := t.Underlying().(*types.Basic)
	switch {
	case b.Kind() == types.UntypedRune:
		return `'\x00' + ` + v.ExactString()
	case b.Info()&types.IsComplex != 0:
		float := types.Typ[types.UntypedFloat]
		return "(" + Literal(constant.Real(v), float) + ") + (" + Literal(constant.Imag(v), float) + ")*1i"
	case b.Info()&types.IsFloat != 0:
		exact := constant.ToFloat(v).ExactString()
		if strings.Contains(exact, "p") {
			return exact
		}
		return strings.Replace(exact, "/", ".0 / ", 1) + ".0"
	}
	return v.ExactString()
}

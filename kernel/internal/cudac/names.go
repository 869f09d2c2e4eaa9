package cudac

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// reserved are the words of C++, the macros of its compilers, and what the translation spells with no namespace.
var reserved = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool catch char char8_t char16_t char32_t class compl concept
	consteval constexpr constinit const_cast co_await co_return co_yield decltype delete do double dynamic_cast enum explicit export
	extern false float friend inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected
	public register reinterpret_cast requires short signed sizeof static static_assert static_cast template this thread_local throw
	true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
	assert offsetof linux unix i386 va_arg va_copy va_end va_start
	cell kernel wrap Slice Array int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64 complex128`)

// risky matches the names that a compiler may keep for itself, and those that safe makes.
var risky = regexp.MustCompile(`^(_|cuda|CU)|^[A-Z][A-Z0-9]*(_|[A-Z0-9]{2}$)|__|_$|[^\w]`)

// safe returns a name that C++ takes, and that no other name of Go's is turned into.
func safe(name string) string {
	if !risky.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	var b strings.Builder
	for i, r := range name {
		if r == '_' && i == 0 {
			b.WriteString("u_5f_")
		} else if r == '_' || r >= 0x80 || r == 'u' && i == 0 {
			fmt.Fprintf(&b, "u_%x_", r)
		} else {
			b.WriteRune(r)
		}
	}
	return strings.TrimSuffix(b.String(), "_") + "_"
}

func numbered(name string, taken func(string) bool) string {
	name = safe(name)
	for n, base := 2, strings.TrimSuffix(name, "_"); taken(name); n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// unique returns a name that nothing else in the unit has or will have.
func (u *unit) unique(name string) string {
	name = numbered(name, func(s string) bool { return u.global[s] || u.mentioned[s] })
	u.global[name] = true
	return name
}

// local returns a name that is free until the present scope ends. It hides no other, since
// a name in C++ already means the new variable in that one's initialiser.
func (f *function) local(name string) string {
	if name == "_" {
		name = "unused"
	}
	name = numbered(name, func(s string) bool { return f.global[s] || f.visible[s] })
	f.scopes, f.visible[name], f.mentioned[name] = append(f.scopes, name), true, true
	return name
}

// scope frees the names that are taken while write runs.
func (f *function) scope(write func()) {
	outer := len(f.scopes)
	write()
	for _, name := range f.scopes[outer:] {
		delete(f.visible, name)
	}
	f.scopes = f.scopes[:outer]
}

var notInNames = regexp.MustCompile(`[^\pL\pN]+`)

// identifier makes a name of words such as "sum[[]float32]".
func identifier(words string) string {
	return strings.Trim(notInNames.ReplaceAllString(words, "_"), "_")
}

// noted adds Go's name to a declared one that differs, for the simulator's messages.
func noted(name, inGo string) string {
	if name == inGo {
		return name
	}
	return name + " /*" + inGo + "*/"
}

func declaration(typ, name string) string {
	if strings.HasSuffix(typ, "*") {
		return typ + name
	}
	return typ + " " + name
}

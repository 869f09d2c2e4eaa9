package code

import (
	"slices"
	"strconv"
)

// Subscript is one use of an array, such as tile[y][x], or its declaration.
type Subscript struct {
	Array   string
	Whole   Expr
	Indexes []Expr
	Line    int
	Stored  bool // it is assigned to
}

// Subscripts returns those in e, outer ones first.
func (e Expr) Subscripts() (all []Subscript) {
	for i := range e.len() {
		if !e.isName(i) || e.at(i+1) != "[" || e.at(i-1) == "." {
			continue
		}
		s, end := Subscript{Array: e.at(i), Line: e.line(i)}, i+1
		for ; e.at(end) == "["; end = e.closing(end) + 1 {
			s.Indexes = append(s.Indexes, e.inside(end))
		}
		for e.at(end) == "." {
			end += 2
		}
		s.Whole, s.Stored = e.slice(i, end), assigns(e.at(end))
		all = append(all, s)
	}
	return all
}

// Member reports whether the subscript picks a field of a struct.
func (s Subscript) Member() bool { return s.Whole.at(s.Whole.len()-2) == "." }

// Index returns all that stands between the first and the last square bracket.
func (s Subscript) Index() Expr { return s.Whole.slice(2, s.Whole.len()) }

// Array is an array that a function declares. Its Indexes are its sizes.
type Array struct {
	Subscript
	Shared       bool
	Element      Expr // the word before its name, which in Go is the type
	ElementBytes int  // 0 if the type is not a plain one
}

// Bytes returns the array's size, or 0 if its declaration doesn't show it.
func (a Array) Bytes() int {
	bytes := a.ElementBytes
	for _, size := range a.Indexes {
		n, _ := strconv.Atoi(size.String()) // 0 for a macro
		bytes *= n
	}
	return bytes
}

func elementBytes(declaration Expr) int {
	switch t := declaration.slice(0, declaration.until(0, "=", ",")); {
	case t.Has("float4", "int4", "double2"):
		return 16
	case t.Has("double", "long", "float2", "int2", "size_t", "int64_t", "uint64_t"):
		return 8
	case t.Has("short", "half", "__half", "int16_t", "uint16_t"):
		return 2
	case t.Has("char", "bool", "int8_t", "uint8_t"):
		return 1
	case t.Has("float", "int", "unsigned", "int32_t", "uint32_t"):
		return 4
	}
	return 0
}

// declarations returns the statements that start with two names.
func (fn *Function) declarations() (all []Expr) {
	e := fn.Body
	for from := 0; from < e.len(); from++ {
		if !slices.Contains([]string{"", ";", "{", "}"}, e.at(from-1)) || !e.isName(from) || !e.isName(from+1) ||
			slices.Contains([]string{"else", "return", "do", "case"}, e.at(from)) {
			continue
		}
		all = append(all, e.slice(from, e.until(from, ";")))
	}
	return all
}

// Arrays returns the arrays that the function declares.
func (fn *Function) Arrays() (all []Array) {
	for _, declaration := range fn.declarations() {
		for i := 0; i < declaration.len(); i = declaration.until(i, ",") + 1 {
			one := declaration.slice(i, declaration.until(i, ",", "="))
			if found := one.Subscripts(); len(found) > 0 {
				name := one.until(0, "[") - 1
				all = append(all, Array{found[0], declaration.Has("__shared__"), one.slice(max(name-1, 0), max(name, 0)), elementBytes(declaration)})
			}
		}
	}
	return all
}

// Declared returns the function's own array of that name.
func (fn *Function) Declared(name string) (Array, bool) {
	arrays := fn.Arrays()
	if i := slices.IndexFunc(arrays, func(a Array) bool { return a.Array == name }); i >= 0 {
		return arrays[i], true
	}
	return Array{}, false
}

// Call is a call of a function.
type Call struct {
	Name  string
	First Expr // argument
	Used  bool // its result
}

// Calls returns those in e.
func (e Expr) Calls() (all []Call) {
	for i := range e.len() {
		if e.isName(i) && e.at(i+1) == "(" {
			all = append(all, Call{e.at(i), e.slice(i+2, e.until(i+2, ",")), !slices.Contains([]string{"", ";", "{", "}", ")", "else"}, e.at(i-1))})
		}
	}
	return all
}

// IsShared reports whether e starts with a variable in shared memory.
func (fn *Function) IsShared(e Expr) bool {
	return slices.ContainsFunc(fn.declarations(), func(d Expr) bool { return d.Has("__shared__") && d.Has(e.at(0)) })
}

// IsSharedFloat reports whether e starts with a floating-point variable in shared memory.
func (fn *Function) IsSharedFloat(e Expr) bool {
	return slices.ContainsFunc(fn.declarations(), func(d Expr) bool { return d.Has("__shared__") && d.Has("float", "double") && d.Has(e.at(0)) })
}

// Address returns e without a cast, and without the & that takes its address.
func (e Expr) Address() Expr {
	if end := e.closing(0); e.at(0) == "(" && e.at(end-1) == "*" {
		e = e.slice(end+1, e.len())
	}
	if e.at(0) == "&" {
		return e.slice(1, e.len())
	}
	return e
}

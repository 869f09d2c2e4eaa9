package machine

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"unsafe"
)

type number interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64
}

// numeric is the steps for one type of integer or float.
type numeric interface {
	convert(dst Reg, to reflect.Kind, x Reg) Step
	checkDivisor(x Reg) Step
	checkShift(x Reg) Step
	extreme(dst Reg, xs []Reg, greatest bool) Step
}

type numbers[T number] struct{}

var numerics = map[reflect.Kind]numeric{
	reflect.Int: numbers[int]{}, reflect.Int8: numbers[int8]{}, reflect.Int16: numbers[int16]{},
	reflect.Int32: numbers[int32]{}, reflect.Int64: numbers[int64]{},
	reflect.Uint: numbers[uint]{}, reflect.Uint8: numbers[uint8]{}, reflect.Uint16: numbers[uint16]{},
	reflect.Uint32: numbers[uint32]{}, reflect.Uint64: numbers[uint64]{}, reflect.Uintptr: numbers[uintptr]{},
	reflect.Float32: numbers[float32]{}, reflect.Float64: numbers[float64]{},
}

// Convert converts between numbers. It is not left to yaegi, which goes by way of
// int64 and float64, and so rounds twice and overflows unlike compiled Go.
func Convert(dst Reg, to reflect.Kind, x Reg, from reflect.Kind) Step {
	switch from {
	case reflect.Complex64:
		return func(f *Frame) { *at[complex128](f, dst) = complex128(*at[complex64](f, x)) }
	case reflect.Complex128:
		return func(f *Frame) { *at[complex64](f, dst) = complex64(*at[complex128](f, x)) }
	}
	return numerics[from].convert(dst, to, x)
}

func conversion[To, From number](dst, x Reg) Step {
	return func(f *Frame) { *at[To](f, dst) = To(*at[From](f, x)) }
}

func (numbers[T]) convert(dst Reg, to reflect.Kind, x Reg) Step {
	return [...]func(dst, x Reg) Step{
		reflect.Int: conversion[int, T], reflect.Int8: conversion[int8, T], reflect.Int16: conversion[int16, T],
		reflect.Int32: conversion[int32, T], reflect.Int64: conversion[int64, T],
		reflect.Uint: conversion[uint, T], reflect.Uint8: conversion[uint8, T], reflect.Uint16: conversion[uint16, T],
		reflect.Uint32: conversion[uint32, T], reflect.Uint64: conversion[uint64, T], reflect.Uintptr: conversion[uintptr, T],
		reflect.Float32: conversion[float32, T], reflect.Float64: conversion[float64, T],
	}[to](dst, x)
}

// CheckDivisor panics if an integer is zero, with the line that yaegi would not know.
func CheckDivisor(x Reg, kind reflect.Kind) Step { return numerics[kind].checkDivisor(x) }

// CheckShift panics if an integer is negative, which yaegi would allow.
func CheckShift(x Reg, kind reflect.Kind) Step { return numerics[kind].checkShift(x) }

func (numbers[T]) checkDivisor(x Reg) Step {
	return func(f *Frame) {
		if n := *at[T](f, x); n == 0 {
			f.line /= int(n)
		}
	}
}

func (numbers[T]) checkShift(x Reg) Step {
	return func(f *Frame) {
		if n := *at[T](f, x); n < 0 {
			f.line <<= int(n)
		}
	}
}

// Extreme is the built-in max, or min.
func Extreme(dst Reg, xs []Reg, kind reflect.Kind, greatest bool) Step {
	if kind == reflect.String {
		return extreme[string](dst, xs, greatest)
	}
	return numerics[kind].extreme(dst, xs, greatest)
}

func (numbers[T]) extreme(dst Reg, xs []Reg, greatest bool) Step {
	return extreme[T](dst, xs, greatest)
}

func extreme[T number | string](dst Reg, xs []Reg, greatest bool) Step {
	return func(f *Frame) {
		best := *at[T](f, xs[0])
		for _, x := range xs[1:] {
			if greatest {
				best = max(best, *at[T](f, x))
			} else {
				best = min(best, *at[T](f, x))
			}
		}
		*at[T](f, dst) = best
	}
}

// Complex is the built-in complex, of two parts with the given layout.
func Complex(dst, re, im Reg, part *Layout) Step {
	return func(f *Frame) {
		part.Copy(f.reg[dst], f.reg[re])
		part.Copy(unsafe.Add(f.reg[dst], part.Size), f.reg[im])
	}
}

// Print is the built-in print, or println.
func Print(xs []Operand, line bool) Step {
	return func(f *Frame) {
		parts := make([]string, len(xs))
		for i, x := range xs {
			switch v := x.Layout.At(f.reg[x.Reg]); v.Kind() {
			case reflect.Slice:
				parts[i] = fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
			case reflect.Interface:
				words := at[[2]uintptr](f, x.Reg)
				parts[i] = fmt.Sprintf("(%#x,%#x)", words[0], words[1])
			case reflect.Pointer, reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer:
				parts[i] = fmt.Sprintf("%#x", v.Pointer())
			default:
				parts[i] = fmt.Sprint(v)
			}
		}
		if line {
			fmt.Fprintln(os.Stderr, strings.Join(parts, " "))
		} else {
			fmt.Fprint(os.Stderr, strings.Join(parts, ""))
		}
	}
}

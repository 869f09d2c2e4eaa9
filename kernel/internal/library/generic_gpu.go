package library

import (
	"image"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu"
	"github.com/gpunb/gpunb/gpu/host"
)

// Package gpu's memory for element types that cells declare. A buffer knows its
// element type by value, so one carrier serves them all.
func init() {
	const path = Module + "/gpu"
	type buffer = gpu.Buffer[host.Element]
	carriers[path+".Buffer"] = carrier[buffer]

	hostSlice := func(allocate func(reflect.Type, int) unsafe.Pointer) body {
		return func(c call) []reflect.Value {
			n := int(c.in[0].Int())
			if p := allocate(c.targs[0], n); n > 0 {
				return results(reflect.SliceAt(c.targs[0], p, n))
			}
			return results(reflect.MakeSlice(c.sig.Out(0), 0, 0))
		}
	}
	define(path, map[string]body{
		"Pinned": hostSlice(host.Pinned),
		"Mapped": hostSlice(host.Mapped),
		"Alloc":  func(c call) []reflect.Value { return results(host.Alloc(c.targs[0], int(c.in[0].Int()))) },
		"AllocAsync": func(c call) []reflect.Value {
			return results(host.AllocAsync(c.in[0].Interface().(*gpu.Stream), c.targs[0], int(c.in[1].Int())))
		},
		"Upload": func(c call) []reflect.Value {
			b := host.Alloc(c.targs[0], c.in[0].Len())
			b.Upload(c.in[0].Interface())
			return results(b)
		},
		"Buffer.Download": func(c call) []reflect.Value {
			b := (*buffer)(c.in[0].UnsafePointer())
			xs := reflect.MakeSlice(c.sig.Out(0), b.Len(), b.Len())
			b.DownloadTo(xs.Interface())
			return results(xs)
		},
		"PinnedCopy":   func(c call) []reflect.Value { return results(host.PinnedCopy(c.in[0].Interface())) },
		"Convert":      func(c call) []reflect.Value { return results(host.Convert(c.targs[0], c.in[0].Interface())) },
		"Pipeline":     pipeline,
		"PipelineInto": pipeline,
		"LoadNPY": func(c call) []reflect.Value {
			return results(host.LoadNPY(c.targs[0], c.in[0].String(), c.in[1].Interface().([]int)))
		},
		"Pixels": func(c call) []reflect.Value {
			img, _ := c.in[0].Interface().(image.Image)
			pixels := host.Pixels(c.targs[0], img)
			return results(pixels, img.Bounds().Dx(), img.Bounds().Dy())
		},
		"Fill": func(c call) []reflect.Value {
			xs := c.in[0]
			if fill, ok := index(path)["Fill"+argumentList([]reflect.Type{sameKind(c.targs[0])})]; ok {
				return reinterpret(reflect.ValueOf(fill), c.sig).Call(c.in)
			}
			if xs.Len() > 0 {
				xs.Index(0).Set(c.in[1])
				repeat(xs, 1)
			}
			return nil
		},
	})
}

func pipeline(c call) []reflect.Value {
	host.Pipeline(c.in[0].Interface(), c.in[1].Interface(), int(c.in[2].Int()), c.in[3].Interface().([]*gpu.Stream), c.in[4])
	return nil
}

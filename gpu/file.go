package gpu

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"reflect"
	"unsafe"

	"github.com/gpunb/gpunb/gpu/text/units"
	"github.com/gpunb/gpunb/gpu/text/userfile"
)

// maxFileBytes limits the images and tables that are read whole.
const maxFileBytes = 4 << 30

// checkFile panics if there was an error with a user's file.
func checkFile(op, path string, err error) {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if err != nil {
		panic(newError(op+" "+path, 0, "%v", err))
	}
}

// openFile opens a regular file. Anything else might block, or never end.
func openFile(op, path string) (*os.File, int64) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		dir, _ := os.Getwd()
		err = errors.New("there is no such file; the working directory is " + dir)
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() == 0:
		err = errors.New("the file is empty")
	}
	checkFile(op, path, err)
	f, err := os.Open(path)
	checkFile(op, path, err)
	return f, info.Size()
}

func readFile(op, path string) []byte {
	f, size := openFile(op, path)
	defer f.Close() //nolint:errcheck // it was only read
	if size > maxFileBytes {
		panic(newError(op+" "+path, 0, "the file has %s, and the limit is %s; split it, or use a .npy file", units.Bytes(size), units.Bytes(maxFileBytes)))
	}
	if !hostHasRoom(3 * size) {
		panic(outOfHostMemory(op, 3*size))
	}
	data := newBytes(op, size)
	_, err := io.ReadFull(f, data)
	checkFile(op, path, err)
	return data
}

func writeFile(op, path string, data []byte) { checkFile(op, path, userfile.Write(path, data)) }

func newBytes(op string, n int64) []byte { return unsafe.Slice((*byte)(uncleared(op, n)), n) }

// outgoing is a slice or a buffer whose values are to be saved or shown.
type outgoing struct {
	elem   *element
	n      int
	slice  reflect.Value
	buffer *Buffer[struct{}]
}

func outgoingOf(op string, data any) outgoing {
	if m, ok := data.(deviceMemory); ok {
		v := m.memory()
		if v.mustExist(op); v.elem.typ != nil {
			return outgoing{elem: v.elem, n: v.n, buffer: &Buffer[struct{}]{*v}}
		}
	}
	v := reflect.ValueOf(data)
	switch {
	case v.Kind() != reflect.Slice:
		panic(newError(op, 0, "the data is %s; pass a slice or a *gpu.Buffer", typeName(data)))
	case v.Type().Elem().Kind() == reflect.Slice:
		panic(newError(op, 0, "the data is %s; put the rows end to end, as slices.Concat(rows...) does", typeName(data)))
	}
	return outgoing{elem: storable(op, v.Type().Elem()), n: v.Len(), slice: v}
}

// copyTo fills dst with the values. For a buffer it waits, as Download does.
func (s outgoing) copyTo(op string, dst []byte) {
	switch {
	case s.n == 0:
	case s.buffer != nil:
		s.buffer.DownloadTo(reflect.SliceAt(s.elem.typ, unsafe.Pointer(&dst[0]), s.n).Interface())
	default:
		src := bytesOf(s.slice)
		defer hostWork(op, access(src, false))()
		inParallel(len(src), func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
	}
}

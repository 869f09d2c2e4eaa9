// Package npyfile reads and writes NumPy's .npy files of numbers.
//
// npyio reads the header. The values are moved here as bytes, since it takes them one at a time.
package npyfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// NumPy itself writes a header of a few hundred bytes, with at most 64 dimensions.
const (
	maxHeader     = 1 << 16
	maxDimensions = 64
)

// A Type is a kind of number.
type Type struct {
	Kind byte // NumPy's letter: b, i, u, f or c
	Size int
}

var kindNames = map[byte]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}

// String returns NumPy's name, which but for float16 is Go's too.
func (t Type) String() string {
	if t.Kind == 'b' {
		return "bool"
	}
	return kindNames[t.Kind] + strconv.Itoa(8*t.Size)
}

// Shape is an array's dimensions. It prints as in Python.
type Shape []int

func (s Shape) String() string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", ", ")
	if len(s) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// Count returns the number of values, or -1 if a dimension is negative or no memory could hold them.
func (s Shape) Count() int {
	n := 1
	for _, d := range s {
		if d < 0 || d > math.MaxInt/32/n {
			return -1
		}
		n *= max(d, 1)
	}
	if slices.Contains(s, 0) {
		return 0
	}
	return n
}

// Header describes a file's array.
type Header struct {
	Type  Type
	Shape Shape

	bigEndian, fortran bool
}

// Encode returns the start of a file, which the values follow in C's order, little-endian.
func Encode(t Type, shape Shape) ([]byte, error) {
	if len(shape) > maxDimensions {
		return nil, fmt.Errorf("the shape has %d dimensions, and NumPy takes at most %d", len(shape), maxDimensions)
	}
	order := '<'
	if t.Size == 1 {
		order = '|'
	}
	text := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': %v, }", order, t.Kind, t.Size, shape)
	return frame(text), nil
}

// frame makes a header of version 1, padded so that the values are aligned.
func frame(text string) []byte {
	start := append(npy.Magic[:6:6], 1, 0)
	text += strings.Repeat(" ", -(len(start)+2+len(text)+1)&63) + "\n"
	return append(binary.LittleEndian.AppendUint16(start, uint16(len(text))), text...)
}

var errDamaged = errors.New("its header is damaged; save it again with numpy.save")

// ReadHeader reads up to the values of a file of the given size, and checks that they are all there.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	start := make([]byte, 12)
	if _, err := io.ReadFull(r, start[:10]); err != nil || !bytes.HasPrefix(start, npy.Magic[:]) {
		return Header{}, otherFormat(start)
	}
	switch version := start[6]; version {
	case 1:
		size -= 10
	case 2, 3: // which differ only in the encoding of fields' names
		_, _ = io.ReadFull(r, start[10:]) // a file that ends here fails below
		size -= 12
	default:
		return Header{}, fmt.Errorf("it has version %d of the format, and only 1 to 3 are known; save it again with numpy.save", version)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return Header{}, errDamaged
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return Header{}, errors.New("it ends inside its header; copy or save it again")
	}
	h, err := parse(string(text))
	if err != nil {
		return Header{}, err
	}
	switch have, want := size-int64(length), int64(h.Shape.Count()*h.Type.Size); {
	case have < want:
		return Header{}, fmt.Errorf("it is cut short: %v %v values take %d bytes, and it has %d; copy or save it again", h.Shape, h.Type, want, have)
	case have > want:
		return Header{}, fmt.Errorf("%d bytes follow its %v %v values; save it again, with one array in the file", have-want, h.Shape, h.Type)
	}
	return h, nil
}

func otherFormat(start []byte) error {
	switch {
	case bytes.HasPrefix(start, []byte("PK")):
		return errors.New("it is a zip archive, as from numpy.savez or torch.save; unzip an .npz and load a .npy from it, or save one array with numpy.save")
	case start[0] == 0x80:
		return errors.New("it is a Python pickle; load it in Python, and save the array with numpy.save")
	}
	return errors.New("it is not a .npy file, which numpy.save writes; for a table in text, use gpu.LoadCSV")
}

var (
	entry  = regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*(\([^)]*\)|'[^']*'|"[^"]*"|\w+|\[)`)
	scalar = regexp.MustCompile(`^'([<>|=]?)(b1|[iu][1248]|f[248]|c8|c16)'$`)
)

func parse(text string) (Header, error) {
	// npyio needs NumPy's own spacing and order of keys, which other writers don't keep. Python 2 wrote 3 as 3L.
	values := map[string]string{}
	for _, m := range entry.FindAllStringSubmatch(text, -1) {
		values[m[1]] = strings.ReplaceAll(m[2], `"`, "'")
	}
	descr, order, shape := values["descr"], values["fortran_order"], strings.ReplaceAll(values["shape"], "L", "")
	m := scalar.FindStringSubmatch(descr)
	switch {
	case descr == "[":
		return Header{}, errors.New("it holds a structured array; save each field by itself, as in numpy.save(path, a['x'])")
	case strings.HasSuffix(descr, "O'"):
		return Header{}, errors.New("it holds pickled Python objects; save an array of numbers, as in numpy.save(path, a.astype('float32'))")
	case descr == "" || order != "True" && order != "False" || !strings.HasPrefix(shape, "(") || strings.ContainsAny(shape, "'}") || len(shape) > 2048:
		return Header{}, errDamaged
	case m == nil:
		return Header{}, fmt.Errorf("it holds the type %.40q, which Go has no number for; convert it first, as in numpy.save(path, a.astype('float32'))", strings.Trim(descr, "'"))
	}
	r, err := npy.NewReader(bytes.NewReader(frame(fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, order, shape))))
	if err != nil || len(r.Header.Descr.Shape) > maxDimensions || Shape(r.Header.Descr.Shape).Count() < 0 {
		return Header{}, errDamaged
	}
	size, _ := strconv.Atoi(m[2][1:])
	return Header{Type{m[2][0], size}, r.Header.Descr.Shape, m[1] == ">", r.Header.Descr.Fortran}, nil
}

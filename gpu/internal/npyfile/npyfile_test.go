package npyfile

import (
	"bytes"
	"testing"
)

// Whatever has a header that is accepted holds just the values that it claims.
func FuzzRead(f *testing.F) {
	f.Add(append(frame("{'descr': '>c8', 'fortran_order': True, 'shape': (2, 1, 3), }"), make([]byte, 48)...))
	f.Add(frame("{'descr': '|b1', 'fortran_order': False, 'shape': (0,), }"))
	f.Fuzz(func(t *testing.T, file []byte) {
		r := bytes.NewReader(file)
		h, err := ReadHeader(r, r.Size())
		if err != nil {
			return
		}
		room := func() []byte { return make([]byte, h.Shape.Count()*h.Type.Size) }
		if err := h.Read(r, room(), room); err != nil || r.Len() > 0 {
			t.Errorf("%+v gave %v, and left %d bytes", h, err, r.Len())
		}
	})
}

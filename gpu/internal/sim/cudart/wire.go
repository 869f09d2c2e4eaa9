package cudart

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// The layouts and numbers here are those of client/wire.h.

type request struct {
	Call, Alone uint64
	Spent       int64 // nanoseconds of host work since the last call
	Arguments   [8]uint64
	Frames      [12]uint64
}

// Kinds of order.
const (
	orderDone = iota
	orderGet
	orderPut
	orderPrint
	orderProtect
	orderAlias
	orderShare
	orderUnshare
)

// An address is one in the program.
type address uint64

// errGone is what a call panics with once its program has ended.
var errGone = errors.New("the program has ended")

// A wire is one thread's socket.
type wire struct {
	socket *os.File
	in     *bufio.Reader
	out    *bufio.Writer // keeps its first error for Flush
}

func newWire(socket *os.File) wire {
	return wire{socket, bufio.NewReader(socket), bufio.NewWriter(socket)}
}

func (w *wire) order(kind uint64, words ...uint64) {
	var message [5]uint64
	message[0] = kind
	copy(message[1:], words)
	_ = binary.Write(w.out, binary.LittleEndian, message[:])
}

// getRows fills data from rows of the program's memory.
func (w *wire) getRows(data []byte, from address, rows, pitch uint64) {
	w.order(orderGet, uint64(from), uint64(len(data))/rows, rows, pitch)
	if w.out.Flush() != nil {
		panic(errGone)
	}
	if _, err := io.ReadFull(w.in, data); err != nil {
		panic(errGone)
	}
}

func (w *wire) putRows(to address, data []byte, rows, pitch uint64) {
	w.order(orderPut, uint64(to), uint64(len(data))/rows, rows, pitch)
	_, _ = w.out.Write(data)
}

// get reads a value of fixed size, whose Go type spells out C's padding.
func (t *thread) get(value any, from address) {
	t.need(from)
	data := make([]byte, binary.Size(value))
	t.getRows(data, from, 1, 0)
	_, _ = binary.Decode(data, binary.LittleEndian, value) // the size is right
}

// put writes a result.
func (t *thread) put(to address, value any) {
	t.need(to)
	data, _ := binary.Append(nil, binary.LittleEndian, value) // its size is fixed
	t.putRows(to, data, 1, 0)
}

func (t *thread) need(p address) {
	if p == 0 {
		fail(invalidValue, "a pointer that it needs is null")
	}
}

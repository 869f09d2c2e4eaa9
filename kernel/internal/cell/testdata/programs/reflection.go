// Declared types, as compiled packages see them.
package main

import (
	"bytes"
	"container/heap"
	"container/list"
	"context"
	"encoding/binary"
	"encoding/gob"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"math/big"
	"os"
	"reflect"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"text/tabwriter"
	"text/template"
	"time"
	"unsafe"
)

type Level int

func (l Level) String() string                { return [...]string{"low", "high"}[l] }
func (l Level) MarshalText() ([]byte, error)  { return []byte(l.String()), nil }
func (l *Level) UnmarshalText(b []byte) error { *l = Level(len(b) - 3); return nil }
func (l *Level) Set(s string) error           { return l.UnmarshalText([]byte(s)) }

type base struct {
	ID   int `json:"id" xml:"id,attr"`
	note string
}

func (b base) Describe() string { return fmt.Sprint("base ", b.ID) }

type Run struct {
	base
	Level  Level
	Counts map[Level]int `xml:"-"`
	Next   *Run          `json:",omitempty"`
}

type Tree struct {
	Kids  []Tree
	Index map[string]Tree
	Visit func(Tree) Tree
}

type Nest []Nest
type State func(int) State

type ints []int

func (h ints) Len() int           { return len(h) }
func (h ints) Less(i, j int) bool { return h[i] < h[j] }
func (h ints) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *ints) Push(x any)        { *h = append(*h, x.(int)) }
func (h *ints) Pop() any          { x := (*h)[len(*h)-1]; *h = (*h)[:len(*h)-1]; return x }

type shout struct{ io.Writer }

func (s shout) Write(p []byte) (int, error) { return s.Writer.Write(bytes.ToUpper(p)) }

type counter struct {
	sync.Mutex
	*bytes.Buffer
	time.Duration
	n atomic.Int64
}

func (*counter) String() string { return "counter" }

type codeError struct{ code int }

func (e codeError) Error() string   { return fmt.Sprint("code ", e.code) }
func (e codeError) Is(t error) bool { return t == io.EOF }
func (e codeError) Timeout() bool   { return true }

type many []error

func (m many) Error() string   { return "many" }
func (m many) Unwrap() []error { return m }

type hex uint16

func (h hex) Format(f fmt.State, verb rune) { fmt.Fprintf(f, "%c:%04x", verb, uint16(h)) }

type Handler func(string) string

func (h Handler) String() string { return h("handler") }

type Set[T comparable] map[T]struct{}

func (s Set[T]) String() string { return fmt.Sprint("set of ", len(s)) }

type onePointer struct{ p *int }

func (o onePointer) String() string { return fmt.Sprint(*o.p) }

type wide struct {
	a, b, c, d, e, f, g, h, i, j int
	x, y                         float32
}

func (w wide) Mix(k int8, z float64, s string, rest ...int) (wide, string) {
	w.j += int(k) + len(rest)
	w.y += float32(z)
	return w, s + "!"
}

type Clock time.Time
type key struct{}
type node struct{ next atomic.Pointer[node] }

func main() {
	r := Run{base{1, "x"}, 1, map[Level]int{0: 2}, &Run{}}
	text, err := json.Marshal(r)
	var back Run
	fmt.Println(string(text), err, json.Unmarshal(text, &back), back.Level, back.Counts)
	text, err = xml.Marshal(r)
	fmt.Println(string(text), err)
	r.Next = nil
	fmt.Printf("%v %+v %#v %T\n", r, r, r, &r)
	template.Must(template.New("").Parse("{{.Describe}} {{.Level}} {{.ID}}\n")).Execute(os.Stdout, r)

	type record struct {
		A uint16
		B [2]float32
	}
	var buffer bytes.Buffer
	var got record
	fmt.Println(binary.Write(&buffer, binary.BigEndian, record{1, [2]float32{2, 3}}), buffer.Bytes(), binary.LittleEndian.Uint16(buffer.Bytes()))
	buffer.Reset()
	fmt.Println(gob.NewEncoder(&buffer).Encode(record{A: 7}), gob.NewDecoder(&buffer).Decode(&got), got)

	t := reflect.TypeOf(r)
	fmt.Println(t.Name(), t.PkgPath(), t.NumMethod(), t.Field(0).Anonymous, t.Field(0).Type.Field(0).Tag.Get("json"), t.Size() == unsafe.Sizeof(r))
	fmt.Println(reflect.ValueOf(r).MethodByName("Describe").Call(nil)[0], t.Method(0).Func.Call([]reflect.Value{reflect.ValueOf(r)})[0])
	fmt.Println(reflect.DeepEqual(r, r), reflect.TypeFor[*Level]().Implements(reflect.TypeFor[flag.Value]()))
	out := reflect.ValueOf(wide{j: 1}).Method(0).Call([]reflect.Value{reflect.ValueOf(int8(2)), reflect.ValueOf(0.5), reflect.ValueOf("s"), reflect.ValueOf(9)})
	fmt.Println(out[0], out[1])
	fmt.Printf("%+v %#v %T\n", Tree{Kids: []Tree{{}}, Index: map[string]Tree{"a": {}}}, Nest{{}, nil}, State(nil))
	fmt.Printf("%T %T %T %T\n", struct{ Level }{}, new(interface{ M(int) }), Set[Level]{}, make(chan<- func(...Level)))
	fmt.Println(struct{ Level }{1}, Set[string]{"a": {}}, Handler(strings.ToUpper), onePointer{new(5)}, &onePointer{new(6)}, (*onePointer)(nil))
	fmt.Printf("%v %x %v\n", hex(10), []hex{1}, map[string]any{"k": Level(0)})

	h := &ints{5, 2, 8}
	heap.Init(h)
	heap.Push(h, 1)
	fmt.Println(heap.Pop(h), heap.Pop(h))
	sort.Sort(sort.Reverse(*h))
	fmt.Fprintln(shout{os.Stdout}, "sorted", *h)

	c := &counter{Buffer: new(bytes.Buffer), Duration: time.Second}
	var locker sync.Locker = c
	locker.Lock()
	fmt.Fprint(c, "abc")
	c.Unlock()
	fmt.Println(c, c.Len(), c.Seconds(), c.n.Add(2))

	err = fmt.Errorf("run: %w", many{io.ErrClosedPipe, codeError{4}})
	var timeout interface{ Timeout() bool }
	code, ok := errors.AsType[codeError](err)
	fmt.Println(errors.Is(err, io.EOF), errors.As(err, &timeout), timeout, code, ok, os.IsTimeout(codeError{}))

	var level Level
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.Var(&level, "level", "")
	fmt.Println(flags.Parse([]string{"-level", "high"}), level)

	l := list.New()
	l.PushBack(level)
	var m sync.Map
	m.Store(key{}, level)
	fromMap, _ := m.Load(key{})
	fmt.Println(l.Front().Value.(Level), fromMap, context.WithValue(context.Background(), key{}, 3).Value(key{}))

	var n node
	n.next.Store(&n)
	fmt.Println(n.next.Load() == &n, time.Time(Clock(time.Unix(0, 0).UTC())).Year(), image.Point{1, 2}.Add(image.Pt(1, 1)), new(big.Int).Lsh(big.NewInt(1), 70))
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 1, '.', 0)
	fmt.Fprintln(w, "a\tbb\tc")
	w.Flush()
}

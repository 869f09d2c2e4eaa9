package kineto

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"
)

// event is what is read of an event. Releases spell keys in different cases, which package json overlooks.
type event struct {
	Ph, Cat, Name string
	Pid, Tid      label
	Ts, Dur       micros
	Args          struct {
		Correlation, Device, InDevice, Stream, Bytes number
		Grid, Block                                  [3]int32
		Registers                                    number `json:"registers per thread"`
		Shared                                       number `json:"shared memory"`
		WaitOnStream                                 number `json:"wait_on_stream"`
		WaitOnRecord                                 number `json:"wait_on_cuda_event_record_corr_id"`
	}
}

// properties describes a card.
type properties struct {
	ID, ComputeMajor, ComputeMinor, NumSms, MaxThreadsPerMultiprocessor int
	Name                                                                string
}

// label names a process or a thread, by a number or by text such as "stream 7".
type label string

func (l *label) UnmarshalJSON(data []byte) error {
	*l = label(bytes.Trim(data, `"`))
	return nil
}

// number returns the number that a label ends in.
func (l label) number() (n number) {
	_ = n.UnmarshalJSON([]byte(l[strings.LastIndexByte(string(l), ' ')+1:]))
	return n
}

// number is a count or an id, perhaps in quotes. It is unknown if it is missing, negative or not a number.
type number struct {
	value int64
	known bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(string(bytes.Trim(data, `"`)), 64)
	if n.known = err == nil && value >= 0 && value < 1<<53; n.known {
		n.value = int64(value)
	}
	return nil
}

// id returns the number of a stream or a card, or -1. CUPTI's own mark for an unknown one is 2³²-1.
func (n number) id() int32 {
	if !n.known || n.value > math.MaxInt32 {
		return -1
	}
	return int32(n.value)
}

// micros is a time in microseconds, perhaps since 1970, where a float64 would lose the fraction.
type micros struct {
	time.Duration
	known bool
}

func (m *micros) UnmarshalJSON(data []byte) error {
	text := string(bytes.Trim(data, `"`))
	d, err := time.ParseDuration(text + "us")
	if err != nil { // it may have an exponent
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		d = time.Duration(min(max(f*1e3, -1), 1<<62))
	}
	m.Duration, m.known = d, err == nil && d >= 0 && d < 1<<62
	return nil
}

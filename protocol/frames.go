package protocol

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
)

// MaxMessage is the most bytes that a client's message may have. A client that
// announces more is disconnected before the message is read.
const MaxMessage = 32 << 20

const (
	largeMessage  = 256 << 10
	maxUnverified = 4 * MaxMessage
	maxFrames     = 1024
	maxCommand    = 4 << 10 // the handshake and pings
	readBuffer    = 16 << 10
	greetingSize  = 64

	flagMore    = 1
	flagLong    = 2
	flagCommand = 4
)

// frameReader passes a ZMTP stream through, and checks each frame's header before
// zmq4 sees it, since zmq4 allocates whatever length a peer announces.
type frameReader struct {
	in    *bufio.Reader
	limit uint64 // bytes in a message
	// onCommand is called when a whole command has arrived, before any of it is
	// passed on. Reading the command then cannot block.
	onCommand func()

	// unverified counts, for all of a socket's clients, the bytes of large
	// messages that are still arriving, and so may come from anyone.
	unverified *atomic.Int64
	claimed    int64 // this reader's share of that

	left   int    // bytes to pass before the next header
	size   uint64 // of the message so far
	frames int    // in the message so far
}

func (r *frameReader) Read(p []byte) (int, error) {
	if r.left == 0 {
		if err := r.checkHeader(); err != nil {
			return 0, err
		}
	}
	n, err := r.in.Read(p[:min(len(p), r.left)])
	r.left -= n
	return n, err
}

// release gives back the last message's share of unverified.
func (r *frameReader) release() {
	r.unverified.Add(-r.claimed)
	r.claimed = 0
}

func (r *frameReader) checkHeader() error {
	header, err := r.in.Peek(2)
	if err != nil {
		return err
	}
	flags, size := header[0], uint64(header[1])
	if flags&flagLong != 0 {
		if header, err = r.in.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	switch {
	case size > r.limit-r.size:
		return fmt.Errorf("a message is larger than the limit of %d bytes", r.limit)
	case r.frames == maxFrames:
		return fmt.Errorf("a message has more than %d frames", maxFrames)
	}
	r.left = len(header) + int(size)
	if flags&flagCommand != 0 {
		if r.frames > 0 || flags&flagMore != 0 || size > maxCommand {
			return errors.New("a ZMTP command is malformed")
		}
		if _, err := r.in.Peek(r.left); err != nil {
			return err
		}
		if r.onCommand != nil {
			r.onCommand()
		}
	}
	r.size, r.frames = r.size+size, r.frames+1
	if r.size > largeMessage {
		r.claimed += int64(size)
		if r.unverified.Add(int64(size)) > maxUnverified {
			return errors.New("too many large messages are arriving at once")
		}
	}
	if flags&flagMore == 0 {
		r.size, r.frames = 0, 0
	}
	return nil
}

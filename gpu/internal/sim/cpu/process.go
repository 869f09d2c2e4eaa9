package cpu

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Kinds of message. runner/protocol.h describes them.
const (
	loadMessage = iota + 1
	runMessage
	doneMessage
	failedMessage
	faultedMessage
	fetchMessage
	warnedMessage
	warpsApartMessage
	countedMessage
	touchedMessage
	notedMessage
	blameMessage
)

// maxModules is how many modules one runner can hold.
const maxModules = 256

// maxReply is above the longest reply: a footprint for every granule, and the rest of the counts.
const maxReply = 64 * granules

// A process is a runner. It ends by itself when its request pipe closes.
type process struct {
	cmd               *exec.Cmd
	requests, replies *os.File
	reader            *bufio.Reader
	stderr            bytes.Buffer
	modules           map[*Module]uint64
}

// InMemory returns a file from which an executable can be started, as /proc/self/fd/N.
// That works where the cache is on a file system that forbids running programs.
func InMemory(executable []byte) (*os.File, error) {
	fd, err := unix.MemfdCreate("gpunb-sim", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	writable := os.NewFile(uintptr(fd), "program")
	defer writable.Close() //nolint:errcheck // it is only memory
	if _, err := writable.Write(executable); err != nil {
		return nil, err
	}
	return os.Open(fmt.Sprintf("/proc/self/fd/%d", fd))
}

func startProcess(executable []byte, memory *os.File) (_ *process, err error) {
	var theirs []*os.File
	defer func() {
		for _, f := range theirs {
			_ = f.Close() // the child has its own copies
		}
	}()
	readable, err := InMemory(executable)
	if err != nil {
		return nil, err
	}
	theirs = append(theirs, readable)

	p := &process{modules: map[*Module]uint64{}}
	in, requests, err1 := os.Pipe()
	replies, out, err2 := os.Pipe()
	theirs = append(theirs, in, out)
	p.requests, p.replies, p.reader = requests, replies, bufio.NewReader(replies)
	p.cmd = &exec.Cmd{
		Path: "/proc/self/fd/6", Args: []string{"gpunb-sim"}, Dir: "/", Stderr: &p.stderr,
		ExtraFiles:  []*os.File{in, out, memory, readable},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true}, // out of reach of the terminal's interrupt
	}
	if err = errors.Join(err1, err2); err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		theirs = append(theirs, requests, replies)
		return nil, err
	}
	return p, nil
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // fails only if it has ended

// stop ends the process, and returns how it ended.
func (p *process) stop() string {
	p.kill()
	_ = p.cmd.Wait() // ProcessState says the same
	_, _ = p.requests.Close(), p.replies.Close()
	return strings.TrimSpace(p.cmd.ProcessState.String() + " " + p.stderr.String())
}

// send writes a message of some words followed by some bytes.
func (p *process) send(kind uint64, words []uint64, tail []byte) error {
	message := make([]byte, 0, 16+8*len(words)+len(tail))
	for _, word := range append([]uint64{kind, uint64(8*len(words) + len(tail))}, words...) {
		message = binary.LittleEndian.AppendUint64(message, word)
	}
	_, err := p.requests.Write(append(message, tail...))
	return err
}

func (p *process) receive() (kind uint64, body []byte, err error) {
	var header [16]byte
	if _, err := io.ReadFull(p.reader, header[:]); err != nil {
		return 0, nil, err
	}
	n := binary.LittleEndian.Uint64(header[8:])
	if n > maxReply {
		return 0, nil, io.ErrUnexpectedEOF
	}
	body = make([]byte, n)
	_, err = io.ReadFull(p.reader, body)
	return binary.LittleEndian.Uint64(header[:]), body, err
}

// alive reports whether the process is still there: the system may have killed it for its memory.
func (p *process) alive() bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_PID, p.cmd.Process.Pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil && info.Signo == 0
}

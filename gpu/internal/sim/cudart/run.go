package cudart

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/petermattis/goid"
	"golang.org/x/sys/unix"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/notice"
	"github.com/gpunb/gpunb/gpu/internal/counted"
	"github.com/gpunb/gpunb/gpu/internal/driver"
	"github.com/gpunb/gpunb/gpu/internal/record"
	"github.com/gpunb/gpunb/gpu/internal/sim"
	"github.com/gpunb/gpunb/gpu/internal/sim/clock"
	"github.com/gpunb/gpunb/gpu/internal/sim/cpu"
	"github.com/gpunb/gpunb/gpu/internal/whole"
)

// Program is a whole program, built for one kind of simulated card.
type Program struct {
	source *whole.Source
	x      *cpu.Executable
}

// Build compiles a program, and returns the compiler's warnings. Faults in the source are a *driver.CompileError.
func Build(src *whole.Source, card *driver.Properties, cancel driver.Cancel) (p *Program, log string, err error) {
	defer clock.Hold()()
	x, err := cpu.Build(src, runtimeFiles(), card.Major*100+card.Minor*10, cancel)
	if err != nil {
		return nil, "", err
	}
	return &Program{src, x}, x.Log, nil
}

// Run is one run of a program.
type Run struct {
	whole.Call
	Cancel                   driver.Cancel // kills it
	DeviceMemory, HostMemory int64         // the most that it may allocate, and that the simulator can hold
	Recorder                 Recorder      // nil unless a trace is running
	Counted                  *counted.Run  // gets its launches, unless it is nil
}

// Recorder is a running trace. Its times are those of the device that a program is run on.
type Recorder interface {
	// Issue returns the tag for work that is about to be queued. It may write some pinned memory, or upload some.
	Issue(now time.Duration, stream int, written, uploaded []byte) driver.Tag
	// Waits takes what record.Watch.Sync does.
	Waits(now time.Duration, stream int)
	Add(call record.Call, s *record.Stream, tag driver.Tag, ops []record.Op)
	Range(record.Range)
	Merge(*driver.Recording)
}

// A handle stands for a stream, an event, a graph or the like.
type handle uint64

// A context is the state of one run.
type context struct {
	*Program
	Run
	dev        *sim.Device
	props      *driver.Properties
	origin     time.Duration
	cmd        *exec.Cmd
	door       *os.File // through which new threads' sockets come
	registered *os.File // holds registered memory, at its addresses in the program

	threads       sync.Map // by goroutine
	ended         chan struct{}
	endOnce       sync.Once
	cause         error // of the end, if that was not the program's own doing
	hostFunctions chan hostCall
	impatience    atomic.Int32
	watchable     atomic.Bool // the program has memory that it can see the device write
	output        struct {
		sync.Mutex
		text []byte
	}

	mu                   sync.Mutex // guards the rest
	objects              map[handle]any
	lastHandle           handle
	legacy               *stream
	streams, liveStreams int // made so far, and not destroyed
	memory               memory
	kernels              []*kernel // by address
	variables            []variable
	captures             []*capture
	settings             settings
	fault                code // that every call now returns
	crash                string
	timed                bool // the program has read a clock, or the time between events
	lastFailure          *failure
	lines                map[uint64]cpu.Line // by return address
	warned               map[callsite.Site]bool
	sources              map[int][]counted.File // by unit
}

// Interrupt and Line make a context its device's driver.Program.
func (c *context) Interrupt() driver.Cancel { return c.ended }

func (c *context) Line() string {
	if t, ok := c.threads.Load(goid.Get()); ok {
		return t.(*thread).site.String()
	}
	return ""
}

// Run runs the program to its end on a device like d, and then lets as much time pass on d. The error
// is a *whole.ExitError if the program failed by itself, and driver.ErrCancelled if it was killed.
func (p *Program) Run(d *sim.Device, r Run) (err error) {
	c := &context{
		Program: p, Run: r, origin: d.Now(), ended: make(chan struct{}), hostFunctions: make(chan hostCall),
		legacy: &stream{}, lastHandle: firstHandle, lines: map[uint64]cpu.Line{}, warned: map[callsite.Site]bool{}, sources: map[int][]counted.File{},
	}
	if c.forget(); c.Cancel == nil { // which would leave the matter to Interrupt
		c.Cancel = make(chan struct{})
	}
	if c.dev, err = d.NewGuest(c, r.DeviceMemory, c.print); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, d.Work(c.dev.Now()-d.Now(), nil), c.close()) }()
	if c.props = c.dev.Properties(); c.Recorder != nil {
		err = c.dev.StartTrace()
	}
	if c.Counted != nil {
		err = c.dev.StartCounting()
	}
	if err = cmp.Or(err, c.load()); err != nil {
		return err
	}
	main, err := c.startProcess()
	if err != nil {
		return fmt.Errorf("starting the program: %w", err)
	}

	exited := make(chan struct{})
	var helpers sync.WaitGroup
	helpers.Go(func() { c.admit(&helpers) })
	helpers.Go(func() {
		select {
		case <-r.Cancel:
			c.end(driver.ErrCancelled)
			whole.Kill(c.cmd) // it may have closed its sockets
		case <-exited:
		}
	})
	c.serve(main, clock.Hold())
	_ = c.cmd.Wait() // ProcessState has the outcome
	whole.Kill(c.cmd)
	close(exited)
	c.end(nil)
	helpers.Wait()
	return c.conclude()
}

// socketPair returns our end, which has deadlines, and the program's.
func socketPair() (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return adopt(fds[0]), os.NewFile(uintptr(fds[1]), "socket"), nil
}

func adopt(fd int) *os.File {
	_ = unix.SetNonblock(fd, true) // fails only for a bad descriptor
	return os.NewFile(uintptr(fd), "socket")
}

// startProcess returns the socket of the main thread. The descriptors are those of client/wire.h.
func (c *context) startProcess() (main *os.File, err error) {
	main, theirMain, err1 := socketPair()
	door, theirDoor, err2 := socketPair()
	image, err3 := cpu.InMemory(c.x.Image)
	fd, err4 := unix.MemfdCreate("gpunb-registered", unix.MFD_CLOEXEC)
	if c.door = door; err4 == nil {
		c.registered = os.NewFile(uintptr(fd), "registered memory")
	}
	c.cmd = c.source.Command("/proc/self/fd/7", c.Call)
	c.cmd.ExtraFiles = []*os.File{theirMain, theirDoor, c.dev.MemoryFile(), c.registered, image}
	c.cmd.Env = append([]string{"OMP_WAIT_POLICY=passive"}, c.cmd.Env...) // a thread that spins holds the clock up
	if err = errors.Join(err1, err2, err3, err4); err == nil {
		err = whole.Start(c.cmd, c.Call)
	}
	_, _, _ = theirMain.Close(), theirDoor.Close(), image.Close() // the program has its own copies
	if err != nil {
		_ = main.Close()
	}
	return main, err
}

// admit serves each new thread. The door closes when the program ends, which frees the calls that still wait.
func (c *context) admit(serving *sync.WaitGroup) {
	defer c.end(nil)
	raw, err := c.door.SyscallConn()
	for err == nil {
		var n, controlBytes int
		control := make([]byte, unix.CmsgSpace(4))
		_ = raw.Read(func(fd uintptr) bool { // n shows a failure
			defer clock.Hold()()
			n, controlBytes, _, _, err = unix.Recvmsg(int(fd), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
			messages, _ := unix.ParseSocketControlMessage(control[:max(controlBytes, 0)])
			for i := range messages {
				fds, _ := unix.ParseUnixRights(&messages[i])
				for _, fd := range fds {
					endHold := clock.Hold()
					serving.Go(func() { c.serve(adopt(fd), endHold) })
				}
			}
			return !errors.Is(err, unix.EAGAIN)
		})
		if n <= 0 {
			return
		}
	}
}

// end makes every call give up. With a cause, it kills the program.
func (c *context) end(cause error) {
	c.endOnce.Do(func() {
		if c.cause = cause; cause != nil {
			whole.Kill(c.cmd)
		}
		close(c.ended)
	})
}

// conclude runs what the program left queued, for the sake of the checks, and says how it ended.
func (c *context) conclude() error {
	if c.cause != nil {
		return c.cause
	}
	if c.timed {
		notice.Printf("Any times that the program printed are simulated, not measured.")
	}
	outcome := whole.Outcome(c.cmd.ProcessState)
	if exit, ok := errors.AsType[*whole.ExitError](outcome); ok && exit.Crashed() {
		exit.Story = cmp.Or(c.crash, exit.Story)
		return exit
	}
	if f := c.lastFailure; outcome != nil && f != nil && !f.unread {
		notice.Printf("%s%s failed with %v: %s.", at(f.site), f.call, f.code, f.why)
	}
	if err := c.dev.Sync(c.Cancel); errors.Is(err, driver.ErrCancelled) {
		return err
	} else if e, ok := errors.AsType[*driver.Error](err); ok && e.Sticky {
		notice.Printf("%s. The program ended without waiting, so it never read that error; end it with a checked cudaDeviceSynchronize().", e.Message)
	} else if err != nil {
		return &whole.ExitError{Status: 1, Story: err.Error()}
	}
	if len(c.takeOutput()) > 0 {
		notice.Printf("A kernel called printf, but the program ended without waiting for it, so the text was lost; call cudaDeviceSynchronize() first.")
	}
	return outcome
}

func (c *context) close() error {
	if c.Recorder != nil {
		c.Recorder.Waits(c.dev.Now(), record.AllStreams) // its last look at memory that is about to go
		if recording, _ := c.dev.StopTrace(); recording != nil {
			c.Recorder.Merge(recording)
		}
	}
	_, _ = c.door.Close(), c.registered.Close() // either may never have been opened
	err := errors.Join(c.collectCounts(), c.dev.Close())
	for _, mapping := range c.memory.mappings {
		err = errors.Join(err, unix.Munmap(mapping))
	}
	return err
}

// print keeps what kernels have printed for the next answer. The program writes it to its own standard output.
func (c *context) print(text []byte) {
	c.output.Lock()
	defer c.output.Unlock()
	if len(c.output.text) < mostOutput {
		c.output.text = append(c.output.text, text...)
	}
}

// mostOutput bounds what kernels print between two calls. A card, too, drops what its buffer cannot hold.
const mostOutput = 64 << 20

func (c *context) takeOutput() (text []byte) {
	c.output.Lock()
	defer c.output.Unlock()
	text, c.output.text = c.output.text, nil
	return text
}

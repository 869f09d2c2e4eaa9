package cudart

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/gpunb/gpunb/gpu/hook/callsite"
	"github.com/gpunb/gpunb/gpu/hook/notice"
)

// A code is a cudaError_t. Those of the device's faults are the driver's.
type code uint32

const (
	invalidValue         code = 1
	outOfMemory          code = 2
	invalidPitch         code = 12
	invalidSymbol        code = 13
	invalidDirection     code = 21
	invalidDevice        code = 101
	unsupportedLimit     code = 215
	noPeerAccess         code = 217
	invalidHandle        code = 400
	illegalState         code = 401
	notReady             code = 600
	peerAccessNotEnabled code = 705
	alreadyRegistered    code = 712
	notRegistered        code = 713
	cooperativeTooLarge  code = 720
	notPermitted         code = 800
	captureUnsupported   code = 900
	captureInvalidated   code = 901
	captureMerge         code = 902
	captureUnmatched     code = 903
	captureUnjoined      code = 904
	captureIsolation     code = 905
	captureImplicit      code = 906
	capturedEvent        code = 907
	captureWrongThread   code = 908
	updateFailure        code = 910
)

var codeNames = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, m := range regexp.MustCompile(`\((\d+), (\w+),`).FindAllStringSubmatch(runtimeFiles()["include/gpunb/errors.h"], -1) {
		names[m[1]] = m[2]
	}
	return names
})

func (c code) String() string { return codeNames()[strconv.Itoa(int(c))] }

// ErrorName returns the name of a cudaError_t.
func ErrorName(c int) string { return cmp.Or(code(c).String(), "error "+strconv.Itoa(c)) }

// A failure is an error that a call returns to the program, with the reason that CUDA never gives.
type failure struct {
	code code
	why  string // empty if the user has been told

	call   string
	site   callsite.Site
	unread bool
}

func fail(c code, format string, args ...any) {
	panic(&failure{code: c, why: fmt.Sprintf(format, args...)})
}

// check fails with invalidValue unless ok.
func check(ok bool, format string, args ...any) {
	if !ok {
		fail(invalidValue, format, args...)
	}
}

// A refusal ends the program, where no error that a card would return is true.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

func at(site callsite.Site) string {
	if site.Line == 0 {
		return ""
	}
	return site.String() + ": "
}

// failed makes f the thread's last error. A launch returns none, and so it is unread until the program asks.
func (t *thread) failed(f *failure) {
	t.warnIfUnread()
	f.call, f.site, f.unread = t.name, t.site, t.isLaunch || t.x.Drops(t.line, t.name)
	if t.isLaunch {
		f.call = "the launch"
	}
	if t.last = f; f.why != "" {
		t.lastFailure = f
	}
}

func (t *thread) peekAtLastError() {
	if t.last != nil {
		t.result, t.last.unread = t.last.code, false
	}
}

func (t *thread) getLastError() {
	t.peekAtLastError()
	t.last = nil
}

// mostWarnings bounds the lines that are warned of in one run.
const mostWarnings = 20

// warnIfUnread is called when the last error is about to be lost.
func (t *thread) warnIfUnread() {
	if f := t.last; f != nil && f.unread && f.why != "" {
		t.warn(f)
	}
}

func (t *thread) warn(f *failure) {
	if t.warned[f.site] || len(t.warned) == mostWarnings {
		return
	}
	t.warned[f.site] = true
	how := "Check what it returns"
	if f.call == "the launch" {
		how = "Call cudaGetLastError() after each launch"
	}
	notice.Printf("%swarning: %s failed with %v, and the program never read that error: %s. %s.", at(f.site), f.call, f.code, f.why, how)
}

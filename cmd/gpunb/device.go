package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// deviceName is the --device flag.
type deviceName string

var cardName = regexp.MustCompile(`^(auto|cuda(:\d+)?)$`)

func deviceFlag(cl *commandLine) *deviceName {
	d := new(deviceName)
	cl.Var(d, "device", "auto, cuda[:N] or sim[:PROFILE]; without it, $GPUNB_DEVICE or auto")
	return d
}

func (d *deviceName) String() string { return string(*d) }
func (d *deviceName) Type() string   { return "device" }

// Set checks the name without touching a card, which may be on another machine
// of the cluster. A profile's path is made absolute: kernels run in other directories.
func (d *deviceName) Set(text string) error {
	kind, detail, _ := strings.Cut(text, ":")
	kind, detail = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(detail)
	if _, err := os.Stat(detail); err == nil && kind == "sim" {
		if detail, err = filepath.Abs(detail); err != nil {
			return err
		}
	}
	name := strings.TrimSuffix(kind+":"+detail, ":")
	if kind != "sim" && !cardName.MatchString(name) {
		return errors.New("a device is auto, cuda[:N] or sim[:PROFILE]")
	}
	*d = deviceName(name)
	return nil
}

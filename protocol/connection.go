package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

const maxConnectionFile = 1 << 20

// Connection is a connection file: where a kernel listens, and its key.
type Connection struct {
	Transport       string `json:"transport"` // "tcp" or "ipc"
	IP              string `json:"ip"`        // an address, or for ipc the start of a path
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	data, err := readHead(path, maxConnectionFile+1)
	if err != nil {
		return Connection{}, fmt.Errorf("connection file: %w", err)
	}
	c, err := parseConnection(data)
	if err != nil {
		return Connection{}, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func parseConnection(data []byte) (Connection, error) {
	if len(data) > maxConnectionFile {
		return Connection{}, errors.New("it is larger than 1 MiB, so it is some other file")
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return Connection{}, errors.New("it is UTF-16; save it as UTF-8")
	}
	var file struct {
		Connection
		Key         *string `json:"key"`
		CurveSecret string  `json:"curve_secretkey"`
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file); err != nil {
		return Connection{}, fmt.Errorf("it is not the JSON that Jupyter writes: %w", err)
	}
	if file.CurveSecret != "" {
		return Connection{}, errors.New("it asks for CurveZMQ encryption, which this kernel lacks; turn transport encryption off for it, or use the ipc transport")
	}
	if file.Key == nil {
		return Connection{}, errors.New(`it has no "key" to sign messages with`)
	}
	c := file.Connection
	c.Key = *file.Key
	for _, p := range c.ports() {
		if *p.number < 1 || *p.number > 65535 {
			return Connection{}, fmt.Errorf("%s_port is missing, or not from 1 to 65535", p.name)
		}
	}
	_, _, err := c.address(c.ShellPort)
	return c, err
}

type port struct {
	name   string
	number *int
}

func (c *Connection) ports() [5]port {
	return [5]port{{"shell", &c.ShellPort}, {"control", &c.ControlPort}, {"stdin", &c.StdinPort}, {"iopub", &c.IOPubPort}, {"hb", &c.HeartbeatPort}}
}

// address returns the arguments of net.Listen for one of the ports.
func (c Connection) address(port int) (network, address string, err error) {
	if strings.TrimSpace(c.IP) == "" {
		return "", "", errors.New(`"ip" is empty, which would open the kernel to every network; name an address, such as 127.0.0.1`)
	}
	switch strings.ToLower(c.Transport) {
	case "", "tcp":
		host := strings.Trim(c.IP, "[] ")
		switch host {
		case "":
			return "", "", fmt.Errorf(`"ip" is %q, which is not an address`, c.IP)
		case "*":
			host = "0.0.0.0"
		}
		return "tcp", net.JoinHostPort(host, strconv.Itoa(port)), nil
	case "ipc":
		return "unix", c.IP + "-" + strconv.Itoa(port), nil
	}
	return "", "", fmt.Errorf("transport %q is unknown; use tcp or ipc", c.Transport)
}

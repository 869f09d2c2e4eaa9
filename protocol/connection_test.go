package protocol

import (
	"strings"
	"testing"
)

const connectionFile = `{
  "shell_port": 1, "iopub_port": 2, "stdin_port": 3, "control_port": 4, "hb_port": 5,
  "ip": "127.0.0.1", "key": "k", "transport": "tcp", "signature_scheme": "hmac-sha256", "kernel_name": ""
}`

func TestConnectionFile(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"", "", "tcp 127.0.0.1:1"},
		{"{", "\ufeff{\r\n", "tcp 127.0.0.1:1"},
		{"127.0.0.1", "::1", "tcp [::1]:1"},
		{"127.0.0.1", "*", "tcp 0.0.0.0:1"},
		{`"tcp"`, `"ipc"`, "unix 127.0.0.1-1"},
		{"127.0.0.1", "", "every network"},
		{"127.0.0.1", "[]", "not an address"},
		{`"tcp"`, `"udp"`, "use tcp or ipc"},
		{`"key"`, `"curve_secretkey": "s", "key"`, "CurveZMQ"},
		{`"key": "k",`, "", `no "key"`},
		{`"hb_port": 5`, `"hb_port": 70000`, "hb_port"},
		{`"shell_port": 1,`, "", "shell_port is missing"},
		{"{", "\xff\xfe{", "UTF-16"},
		{"}", "", "not the JSON"},
	} {
		conn, err := parseConnection([]byte(strings.Replace(connectionFile, c.old, c.new, 1)))
		network, address, _ := conn.address(conn.ShellPort)
		got := network + " " + address
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || err == nil && conn.Key != "k" {
			t.Errorf("with %q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

func FuzzConnectionFile(f *testing.F) {
	f.Add([]byte(connectionFile))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parseConnection(data); err == nil {
			if network, address, err := c.address(c.ShellPort); err != nil || network == "tcp" && address[0] == ':' {
				t.Errorf("it would listen on %q: %v", address, err)
			}
		}
	})
}

package magics

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

func envMagic() Magic {
	return Magic{
		Name:    "env",
		Usage:   "%env [NAME | NAME=VALUE | NAME VALUE | -u NAME]",
		Summary: "list, show, set or unset environment variables",
		Doc: `Quotes round the value are dropped. Settings outlast a crash. CUDA reads its
variables, such as CUDA_VISIBLE_DEVICES, when the device is first used, so set
them before that. The list hides values whose names suggest a secret, since
notebooks get shared; %env NAME shows one.`,
	}.asLine(parseEnv)
}

func parseEnv(c Call) (command, error) {
	at := strings.IndexFunc(c.Args, func(r rune) bool { return r == '=' || isBlank(r) })
	if at < 0 {
		return command{run: func(Host) error { return showEnv(c.Args) }}, nil
	}
	name := c.Args[:at]
	value := Unquoted(strings.TrimFunc(strings.TrimPrefix(strings.TrimFunc(c.Args[at:], isBlank), "="), isBlank))
	run, call := func(Host) error { return os.Unsetenv(value) }, "Unsetenv("+literals(value)
	if name != "-u" {
		if name == "" || strings.Contains(c.Args, "\x00") {
			return command{}, usagef("%%env: %q is not of the form NAME=VALUE", c.Args)
		}
		call = "Setenv(" + literals(name, value)
		run = func(Host) error {
			fmt.Printf("%s=%s\n", name, concealed(name, value))
			return os.Setenv(name, value)
		}
	}
	return command{run: run, export: func(p Program) (string, error) { return p.Code("‹must›(‹os›.") + call + "))\n", nil }}, nil
}

// showEnv prints one variable, or all of them if name is empty.
func showEnv(name string) error {
	if name == "" {
		for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
			name, value, _ := strings.Cut(pair, "=")
			fmt.Printf("%s=%s\n", name, concealed(name, value))
		}
		return nil
	}
	value, ok := os.LookupEnv(name)
	if !ok {
		return usagef("%%env: %s is not set", name)
	}
	fmt.Println(value)
	return nil
}

func concealed(name, value string) string {
	upper := strings.ToUpper(name)
	for _, sign := range []string{"KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL"} {
		if strings.Contains(upper, sign) {
			return "(hidden)"
		}
	}
	if strings.Contains(value, "://") && strings.Contains(value, "@") { // a URL with a password
		return "(hidden)"
	}
	return value
}

// Unquoted drops one pair of quotes from round an argument.
func Unquoted(s string) string {
	if len(s) >= 2 && s[0] == s[len(s)-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : len(s)-1]
	}
	return s
}

package host

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
)

// Compiler says which C++ compiler the simulator uses, or why it has none.
func Compiler() Library { return compiler() }

var compiler = sync.OnceValue(func() Library {
	found := Library{Name: "C++ compiler"}
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "g++"))
	cmd := exec.Command(command[0], append(command[1:], "--version")...)
	out, err := cmd.Output()
	if err != nil {
		found.Problem = fmt.Sprintf("%v; install g++, or name another compiler in $CXX", err)
		return found
	}
	found.Path = cmd.Path
	found.Version, _, _ = strings.Cut(string(out), "\n")
	return found
})

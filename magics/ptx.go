package magics

import (
	"fmt"

	"github.com/gpunb/gpunb/gpu"
)

func ptxMagic() Magic {
	return Magic{
		Name:    "ptx",
		Usage:   "%ptx KERNEL",
		Summary: "show the PTX that NVRTC generates for a kernel's cell",
		Doc: `KERNEL is a Go expression, such as scale or sum.Of("float"). On the simulator this
needs NVRTC, but no card.`,
		GoBody: true,
	}.asLine(parsePTX)
}

func parsePTX(c Call) (command, error) {
	if c.Args == "" {
		return command{}, usagef("%%ptx needs a kernel, as in %%ptx scale")
	}
	return command{run: func(h Host) error { return showPTX(h, c) }, export: rerunning("ptx", c, c.Args)}, nil
}

func showPTX(h Host, c Call) error {
	values, err := evaluate(h, c.Args, c.Line)
	if err != nil {
		return err
	}
	if len(values) == 1 {
		if k, ok := values[0].(*gpu.Kernel); ok && k != nil {
			fmt.Print(k.PTX())
			return nil
		}
	}
	return usagef("%%ptx: %s is not a kernel; name one from a %%%%cuda cell", c.Args)
}

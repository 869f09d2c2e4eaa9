package magics

import (
	"cmp"
	"fmt"

	"github.com/gpunb/gpunb/gpu"
)

func calibrateMagic() Magic {
	return Magic{
		Name:    "calibrate",
		Usage:   "%calibrate [FILE]",
		Summary: "measure this card, and write a profile that simulates it anywhere",
		Doc: "Times copies, launches and calls on the real card for a few seconds, and writes FILE, by default\n" +
			"card.profile. On a machine with no GPU, %device sim:FILE then simulates this card. The file is text,\n" +
			"and says of each number whether it was measured. Let nothing else use the card meanwhile.",
	}.asLine(parseCalibrate)
}

func parseCalibrate(c Call) (command, error) {
	file := pathArgument(cmp.Or(c.Args, "card.profile"))
	return command{run: func(Host) error { return calibrateCard(file) }, export: calling("‹magic›", "calibrate", c.Args)}, nil
}

func calibrateCard(file pathArgument) error {
	path, err := file.resolve()
	if err != nil {
		return err
	}
	if err := gpu.Try(func() { gpu.Calibrate(path) }); err != nil {
		return err
	}
	fmt.Printf("Wrote the profile of %s to %s. To simulate this card: %%device sim:%s\n", gpu.Current().Properties().Name, path, path)
	return nil
}

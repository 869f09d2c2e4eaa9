package cell

import "testing"

func TestImports(t *testing.T) {
	testNotebooks(t,
		notebook("by member", "0|0", "rand.IntN(1)", "rand.Intn(1)"),
		notebook("renamed and dotted", "A|2", "import (s \"strings\"; . \"math\"; _ \"os\")", "s.ToUpper(\"a\")", "Sqrt(4)"),
		notebook("unknown", "CompileError 1:2|Unsupported 2:1|Unsupported 3:1", "\nimport \"fmtt\"", "import \"example.com/none\"", "import \"C\""),
		notebook("variable of a package", "true", "old := os.Args\nos.Args = nil\nnone := len(os.Args) == 0\nos.Args = old\nnone"),
	)
}

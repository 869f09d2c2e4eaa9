//go:build !linux || !(amd64 || arm64)

package stdapi

import _ "embed" // for the declarations

// Other packages mention types of runtime and syscall, so they need some
// declarations. Having no tables, the two cannot be imported here.
//
//go:embed amd64.txt
var machine string

func init() { archives["amd64.txt"] = machine }

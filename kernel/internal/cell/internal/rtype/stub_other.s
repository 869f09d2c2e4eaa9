//go:build !amd64 && !arm64

// An assembly file, even an empty one, lets the package declare functions without bodies.

package kernel

import "github.com/gpunb/gpunb/kernel/internal/native"

// NativeAvailable returns nil if %%native cells can be built, or else says what is missing.
func NativeAvailable() error {
	if err := native.Available(); err != nil {
		return err
	}
	_, err := native.Source()
	return err
}

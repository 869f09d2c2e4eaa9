// Package cuda is the back end for real cards.
package cuda

import (
	"errors"

	"github.com/gpunb/gpunb/gpu/internal/driver"
)

// ErrAbsent says that there is no driver or no card.
var ErrAbsent = errors.New("no CUDA device")

// Library says where a part of CUDA was found, or why not.
type Library struct{ Name, Path, Version, Problem string }

// Open opens a card.
func Open(int) (driver.Device, error) { return nil, ErrAbsent }

// Libraries looks for CUDA's parts.
func Libraries() []Library { return nil }

// Cards names the cards.
func Cards() ([]string, error) { return nil, nil }

// PTX compiles without a card.
func PTX(driver.Source, int, int, driver.Cancel) (string, error) { return "", ErrAbsent }

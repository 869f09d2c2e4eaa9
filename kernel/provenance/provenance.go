// Package provenance defines the record that says how a notebook's results were
// made. `gpunb run` stores one in the notebook's metadata, under gpunb.provenance;
// %provenance stores one in its cell's output, under MIME.
package provenance

import (
	"encoding/json"
	"errors"
	"fmt"
)

// Format is the version of the record that this release writes.
const Format = 1

// MIME is the type under which a cell's output holds a Record.
const MIME = "application/vnd.gpunb.provenance+json"

// Record is the environment, the inputs and the raw results of one run.
type Record struct {
	Format     int               `json:"format"`
	Time       string            `json:"time"` // RFC 3339
	Version    string            `json:"version"`
	Go         string            `json:"go"`
	Host       Host              `json:"host"`
	Device     *Device           `json:"device,omitempty"`     // nil if the run used none
	Kernels    map[string]string `json:"kernels,omitempty"`    // name to SHA-256 of source and options
	Parameters map[string]string `json:"parameters,omitempty"` // name to value, as text
	Seeds      []string          `json:"seeds,omitempty"`      // decimal, since JSON readers round 64-bit numbers
	Results    []Result          `json:"results,omitempty"`
}

// Host is the machine that ran the notebook.
type Host struct {
	Name   string `json:"name"`
	System string `json:"system"`
	CPU    string `json:"cpu"`
	Cores  int    `json:"cores"`
}

// Device is the card, or the simulator's profile of one.
type Device struct {
	Name       string `json:"name"`
	Simulated  bool   `json:"simulated"`
	Capability string `json:"capability"`
	Profile    string `json:"profile,omitempty"`
	Driver     string `json:"driver,omitempty"`
	Compiler   string `json:"compiler,omitempty"` // NVRTC, or the simulator's C++ compiler
}

// Result is the raw samples of one named measurement.
type Result struct {
	Name      string    `json:"name"`
	Unit      string    `json:"unit"`
	Simulated bool      `json:"simulated"`
	Samples   []float64 `json:"samples"`
	// Omitted counts samples that weren't kept because the record was full.
	Omitted int `json:"omitted,omitempty"`
}

// Decode reads a record of this or any earlier format.
func Decode(data []byte) (*Record, error) {
	var header struct{ Format int }
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, fmt.Errorf("the provenance record is damaged: %w", err)
	}
	switch {
	case header.Format < 1:
		return nil, errors.New("the provenance record has no format version")
	case header.Format > Format:
		return nil, fmt.Errorf("the provenance record has format %d, and this gpunb reads up to %d; upgrade gpunb", header.Format, Format)
	}
	r := new(Record)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("the provenance record is damaged: %w", err)
	}
	return r, nil
}

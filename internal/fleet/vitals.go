package fleet

import "time"

// Vitals are a machine's own readings.
type Vitals struct{}

// ReadVitals takes them.
func ReadVitals() Vitals { return Vitals{} }

// A History is a machine's latest readings.
type History struct {
	Done int // runs, since it joined
}

// Add appends a reading.
func (h *History) Add(time.Time, Vitals) {}
